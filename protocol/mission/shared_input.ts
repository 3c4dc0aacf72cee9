import type { ScanMode } from "../safety/mode.ts";
import { type Digest, digestOfJson } from "../trust/digest.ts";
import type { Posting } from "./posting_schema.ts";
import type { Input } from "./terms.ts";

/**
 * What two missions of a batch must agree on to share one stored input: its content, and all that
 * decides whether a hall admits it. So what was admitted for the first needs no second look.
 */
export function fingerprintOf(input: Input, posting: Posting, scan: ScanMode): Digest {
  return digestOfJson({ input, allow: posting.scan?.allow ?? [], scan });
}
