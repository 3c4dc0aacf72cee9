import type { Event } from "../../protocol/mission/chain.ts";
import { refreshRegions } from "../../web/live_regions.ts";

const POLL_MS = 3000;
const RETRY_MS = 2000;
/** Events come in bursts, and each refresh costs the hall a whole page. */
const REST_MS = 250;

export type Connection = "live" | "reconnecting" | "closed";
type Report = (connection: Connection) => void;

/** A mission's stream, and the first event that the page does not show. */
export interface Stream {
  /** It has a query already. */
  readonly address: string;
  from: number;
}

/** Refreshes the page every few seconds, until `signal`. */
export async function poll(report: Report, signal: AbortSignal): Promise<void> {
  report("live");
  for (await pause(POLL_MS); !signal.aborted; await pause(POLL_MS)) await refresh(report, signal);
}

/** Refreshes the page after each event, until the mission closes or `signal`. Advances `from`. */
export function follow(stream: Stream, report: Report, signal: AbortSignal): void {
  if (signal.aborted) return;
  const source = new EventSource(`${stream.address}&from=${stream.from}`);
  let [heard, closed, busy] = [stream.from, false, false];
  const hangUp = (): void => source.close();
  signal.addEventListener("abort", hangUp);
  source.onopen = () => report("live");
  source.onerror = () => {
    report("reconnecting");
    // A browser retries a dropped connection itself, but gives up on an error such as a proxy's 502.
    if (source.readyState !== EventSource.CLOSED) return;
    signal.removeEventListener("abort", hangUp);
    setTimeout(() => follow(stream, report, signal), RETRY_MS);
  };
  source.onmessage = async ({ data }) => {
    const { seq, facts }: Event = JSON.parse(data);
    heard = seq + 1;
    closed = facts.some(({ type }) => type === "closed");
    if (closed) hangUp();
    if (busy) return;
    busy = true;
    while (stream.from < heard && !signal.aborted) {
      const reached = heard;
      const done = await refresh(report, signal);
      if (done) stream.from = Math.max(stream.from, reached);
      if (closed && stream.from >= heard) return report("closed");
      await pause(done ? REST_MS : RETRY_MS);
    }
    busy = false;
  };
}

async function refresh(report: Report, signal: AbortSignal): Promise<boolean> {
  const done = await refreshRegions(signal);
  if (!signal.aborted) report(done ? "live" : "reconnecting");
  return done;
}

function pause(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
