import type { Signer } from "../protocol/trust/keys.ts";
import type { Checker } from "./checker/pool.ts";
import type { GitHub } from "./github/api.ts";
import type { SteadyClock } from "./runtime/clock.ts";
import type { Signals } from "./runtime/signals.ts";
import type { Store } from "./runtime/store.ts";
import type { ScanMode } from "../protocol/safety/mode.ts";

/** What the hall's actors share. The clock and the store are passed in, so that tests own them. */
export interface Context {
  readonly store: Store;
  readonly signals: Signals;
  readonly checker: Checker;
  readonly github: GitHub;
  readonly private: boolean;
  readonly scan: ScanMode;
  /** The hall's own key. */
  readonly signer: Signer;
  readonly clock: SteadyClock;
  /** The time by `clock`. */
  readonly now: () => number;
  /** Tells the operator of a failure that no caller can act on. */
  readonly report: (error: unknown, what: string) => void;
}
