import type { Downloads, HallInstance } from "../../actors/hall.ts";
import type { Hall, OwnerApi } from "../../protocol/manifest/hall.ts";
import type { Signer } from "../../protocol/trust/keys.ts";
import { createDefine, type Define } from "../../web/define.ts";
import type { Hold, MemoryBudget } from "./memory_budget.ts";

/** A reference agent, as its card and endpoint need it. */
export interface Member {
  readonly name: string;
  readonly skills: readonly ("a11y.audit" | "a11y.plan")[];
  readonly signer: Signer;
}

/** What every route finds in `ctx.state`. */
export interface State {
  instance: HallInstance;
  /** The instance's HTTP door, with this request's credentials. */
  hall: Hall & OwnerApi & Downloads;
  /** The memory that requests share, and this request's part of it. */
  readonly memory: MemoryBudget;
  hold: Hold;
  /** How many proxies, which the operator trusts, stand before the hall. */
  proxies: number;
  /** Where others reach this hall, if the operator has said. */
  publicUrl?: URL;
  /** Whether the hall listens on this machine alone. */
  loopback: boolean;
  /** The bearer that opens `/metrics`. */
  metricsToken?: string;
  /** Whether pages offer no tools, and the origin-trial token that they carry if they do. */
  webmcp?: { readonly off?: boolean; readonly trialToken?: string };
  a2a: {
    /** The hall's key, for its card. */
    readonly signer: Signer;
    readonly members: readonly Member[];
    /** Whether requests come from the hall's own process, and so from no address. */
    readonly inProcess: boolean;
    /** Tells the operator of an error that the caller is not shown. */
    report(error: unknown): void;
  };
}

export const define: Define<State> = createDefine<State>();
