import { Option } from "commander";
import type { KnownHall } from "../../client/agent.ts";
import { HallClock } from "../../client/hall_clock.ts";
import { HttpHall } from "../../client/transport/http_hall.ts";
import { GuildError } from "../../protocol/errors.ts";
import { SCAN_MODES, type ScanMode, scanModeOf } from "../../protocol/safety/mode.ts";
import { Home } from "../home/home.ts";
import type { Terminal } from "../output/terminal.ts";

/** How long a command that needs no hall waits to hear how the joined one scans. */
const GLANCE_MS = 1000;

export function scanOption(): Option {
  return new Option("--scan <mode>", "what to scan for (default: as the joined hall, else full)")
    .choices(SCAN_MODES);
}

/**
 * How the joined hall scans, and its answer, so that it need not be asked again. With no hall, or
 * none that answers in time, the scan is `full`.
 */
export async function askJoinedHall(
  terminal: Terminal,
  waitMs = GLANCE_MS,
): Promise<{ scan: ScanMode; known?: KnownHall }> {
  const signal = AbortSignal.timeout(waitMs);
  try {
    const halls = await new Home().halls();
    if (!halls) return { scan: "full" };
    const hall = new HttpHall(halls.current, { patienceMs: 0 });
    const info = await hall.query("hall.get", {}, signal);
    if (info.key !== halls.keys[halls.current]) return { scan: "full" };
    const scan = scanModeOf(info);
    if (scan !== "full") terminal.progress(`The hall at ${halls.current} has --scan ${scan}.`);
    return { scan, known: { info, clock: new HallClock(hall, info.now) } };
  } catch (error) {
    if (error instanceof GuildError || signal.aborted) return { scan: "full" };
    throw error;
  }
}
