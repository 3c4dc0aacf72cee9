import type { Bubblewrap } from "./bubblewrap.ts";
import type { Variables } from "./environment.ts";

export type Sandbox =
  | Bubblewrap
  | { readonly kind: "wrapper"; readonly command: string; readonly env?: Variables }
  | { readonly kind: "none"; readonly env?: Variables };
