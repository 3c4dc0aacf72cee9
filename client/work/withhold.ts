import { LIMITS } from "../../protocol/limits.ts";
import { clip } from "../../protocol/rules/reasons.ts";
import { scanText } from "../../protocol/safety/scan.ts";
import type { ScanMode } from "../../protocol/safety/mode.ts";

/** The scanner lists only so many hits at a time. */
const ROUNDS = 20;

/** Text that a program wrote, such as a log, made fit to send: lines that must not go are blanked. */
export function withhold(text: string, scan: ScanMode = "full"): string {
  const lines = clip(text, LIMITS.messageChars / 2).split(/\r\n?|\n/);
  for (let round = 0; round < ROUNDS; round++) {
    const hits = scanText(lines.join("\n"), scan);
    if (hits.length === 0) return clip(lines.join("\n"), LIMITS.messageChars);
    // A key spans lines, and only its first one would be blanked.
    if (hits.some(({ kind }) => kind === "credential") && /PRIVATE KEY/.test(text)) break;
    for (const { line, kind } of hits) lines[line - 1] = `(a line is withheld: ${kind})`;
  }
  return "(withheld: it holds text that must not go public)";
}
