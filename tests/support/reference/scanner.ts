// The reference's section on the scanner, from the comments in its tables.
import { HIT_KINDS } from "../../../protocol/safety/hit.ts";
import { SAFETY_LIMITS } from "../../../protocol/safety/limits.ts";
import { commentOn } from "./comments.ts";
import { code, table } from "./markdown.ts";

export function scannerSections() {
  return [
    "## Scanner",
    "See [the scanner](trust.md#the-scanner).",
    table(
      ["Kind", "Finds"],
      HIT_KINDS.map((kind) => [code(kind), commentOn("protocol/safety/hit.ts", kind)]),
    ),
    table(
      ["Limit", "Value", "Meaning"],
      Object.entries(SAFETY_LIMITS).map((
        [name, value],
      ) => [code(name), value, commentOn("protocol/safety/limits.ts", name)]),
    ),
  ];
}
