import type { HallInstance } from "../../actors/hall.ts";
import type { Desk, Hall } from "../../protocol/manifest/hall.ts";
import { createDefine, type Define } from "../../web/define.ts";

/** What every route finds in `ctx.state`. */
export interface State {
  instance: HallInstance;
  /** The instance's HTTP door, with this request's credentials. */
  hall: Hall & Desk;
  /** How many proxies, which the operator trusts, stand before the hall. */
  proxies: number;
  /** Where others reach this hall, if the operator has said. */
  publicUrl?: URL;
  /** Whether the hall listens on this machine alone. */
  loopback: boolean;
}

export const define: Define<State> = createDefine<State>();
