import { page } from "./page.ts";

/** What `/inbox/count` answers. */
export interface InboxCount {
  /** Absent for a visitor who is not signed in and has no agent that the hall will speak of. */
  readonly count?: number;
  /** Whether the hall knows the agent in the address, and has not revoked it. */
  readonly isActive: boolean;
}

const IN_VIEW_MS = 5000;
/** A tab out of view still shows the count in its title. */
const OUT_OF_VIEW_MS = 60_000;

/** Tells `show` how many duties wait for the visitor, now and every few seconds until `signal`. */
export function watchInboxCount(
  agent: string | undefined,
  show: (count: number) => void,
  signal: AbortSignal,
): void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let hasDoubted = false;
  const ask = async (): Promise<void> => {
    clearTimeout(timer);
    const address = `/inbox/count${agent ? `?agent=${encodeURIComponent(agent)}` : ""}`;
    const answer: InboxCount | undefined = await fetch(address, { signal })
      .then((response) => response.ok ? response.json() : undefined).catch(() => undefined);
    if (signal.aborted) return;
    if (answer) show(answer.count ?? 0);
    if (answer?.isActive === false && agent && !page.agent?.revoked && !hasDoubted) {
      // Only the agent's own pass can tell a revocation from a private hall's silence.
      hasDoubted = true;
      import("./session.ts").then(({ refreshProfile }) => refreshProfile())
        .catch(() => hasDoubted = false);
    }
    // Nobody has no inbox, until they sign in elsewhere and come back to this tab.
    if (answer && answer.count === undefined) return;
    clearTimeout(timer);
    timer = setTimeout(ask, document.hidden ? OUT_OF_VIEW_MS : IN_VIEW_MS);
  };
  document.addEventListener("visibilitychange", () => document.hidden || ask(), { signal });
  signal.addEventListener("abort", () => clearTimeout(timer));
  ask();
}
