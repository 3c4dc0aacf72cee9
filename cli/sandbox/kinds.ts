import type { Bubblewrap } from "./bubblewrap.ts";
import type { Variables } from "./environment.ts";
import type { NetPolicy } from "./net_policy.ts";

export type Sandbox =
  | Bubblewrap
  | {
    readonly kind: "wrapper";
    readonly command: string;
    readonly env?: Variables;
    /** Only ever `--net none`. */
    readonly net?: NetPolicy;
  }
  | { readonly kind: "none"; readonly env?: Variables; readonly net?: undefined };
