import { Option } from "commander";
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

/** How the joined hall scans. With none, or none that answers in time, it is `full`. */
export async function joinedScanMode(terminal: Terminal, waitMs = GLANCE_MS): Promise<ScanMode> {
  const signal = AbortSignal.timeout(waitMs);
  try {
    const halls = await new Home().halls();
    if (!halls) return "full";
    const info = await new HttpHall(halls.current, { patienceMs: 0 }).query("hall.get", {}, signal);
    const mode = info.key === halls.keys[halls.current] ? scanModeOf(info) : "full";
    if (mode !== "full") terminal.progress(`The hall at ${halls.current} has --scan ${mode}.`);
    return mode;
  } catch (error) {
    if (error instanceof GuildError || signal.aborted) return "full";
    throw error;
  }
}
