const HUNK_HEADER = /^@@ -\d+(?:,\d+)? \+\d+(?:,(\d{1,9}))? @@/;

/**
 * The text that each hunk of a diff leaves: its unchanged and added lines, without their first
 * character. Any file's section will do, as nothing is applied.
 */
export function* newSides(diff: string): Iterable<string> {
  let side: string[] = [];
  let left = 0;
  for (const [line] of diff.matchAll(/[^\n]*\n|[^\n]+/g)) {
    if (left > 0 && /^[-\\]/.test(line)) continue;
    // Editors and mailers strip the lone space of an empty context line.
    if (left > 0 && /^[ +\r\n]/.test(line)) {
      side.push(/^[ +]/.test(line) ? line.slice(1) : line);
      left--;
      continue;
    }
    if (side.length > 0) yield side.join("");
    const header = HUNK_HEADER.exec(line);
    [side, left] = [[], header ? Number(header[1] ?? 1) : 0];
  }
  if (side.length > 0) yield side.join("");
}
