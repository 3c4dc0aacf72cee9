import { invalid } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { Outage } from "../../protocol/mission/commands/outage.ts";
import { formatDuration } from "../../protocol/text/duration.ts";
import type { Context } from "../context.ts";
import type { Write } from "../runtime/commits.ts";
import { type Store, unchanged } from "../runtime/store.ts";
import { timer } from "../runtime/timers.ts";

export const HEARTBEAT_MS = 1000;
/** A silence of the heartbeat that counts as an outage. */
const GAP_MS = 3 * HEARTBEAT_MS;
const HEARTBEAT_KEY = ["heartbeat"];

/** The times when the hall was away: derived from its heartbeat, or declared by its operator. */
export class Outages {
  #beatAt = -Infinity;

  /** Without a `heartbeat`, as where idle instances stop, a silence means nothing. */
  constructor(private readonly context: Context, private readonly heartbeat: boolean) {}

  /** Shows that some instance is up, and records the gap if none was. */
  async beat(): Promise<void> {
    const { store, now } = this.context;
    if (!this.heartbeat || now() - this.#beatAt < HEARTBEAT_MS / 2) return;
    this.#beatAt = await store.transact(async () => {
      const last = await store.get<number>(HEARTBEAT_KEY);
      const [from, to] = [last.value ?? now(), now()];
      const writes = to < from ? [] : [
        { key: HEARTBEAT_KEY, value: to },
        ...(to - from > GAP_MS ? recorded({ from, to }) : []),
      ];
      return { checks: [unchanged(last)], writes, result: to };
    });
  }

  async declare(outage: Outage): Promise<Outage> {
    const lengthMs = outage.to - outage.from;
    if (lengthMs <= 0 || lengthMs > LIMITS.outageMs) {
      const message = `must be after "from", by ${formatDuration(LIMITS.outageMs)} at most`;
      throw invalid("The outage", [{ where: "to", message }]);
    }
    await this.context.store.commit({ writes: recorded(outage) });
    return outage;
  }

  /** The outages that end after `time`, in order. A gap that has just ended is among them. */
  async after(time: number): Promise<Outage[]> {
    await this.beat();
    const entries = this.context.store.list<Outage>({
      prefix: ["outage"],
      start: ["outage", time],
    });
    return (await Array.fromAsync(entries)).map(({ value }) => value).sort((a, b) =>
      a.from - b.from
    );
  }
}

/**
 * Records that the hall of a copied store has been away since its last heartbeat, or else since
 * `copiedAt`, and says for how long. A gap in the heartbeat would count as one outage, with its cap.
 */
export async function recordAbsence(store: Store, copiedAt: number, now: number): Promise<number> {
  const since = (await store.get<number>(HEARTBEAT_KEY)).value ?? copiedAt;
  const end = Math.min(now, since + LIMITS.missionOutageMs);
  const writes: Write[] = [{ key: HEARTBEAT_KEY, value: now }];
  for (let from = since; from < end; from += LIMITS.outageMs) {
    writes.push(...recorded({ from, to: Math.min(from + LIMITS.outageMs, end) }));
  }
  await store.commit({ writes });
  return Math.max(0, now - since);
}

function recorded(outage: Outage): Write[] {
  const { from, to } = outage;
  return [{ key: ["outage", to, from], value: outage }, timer(from, "outage", String(to))];
}
