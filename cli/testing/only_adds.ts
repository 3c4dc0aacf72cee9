/** A test that is added often needs one of these to grow. */
const IMPORT_LINE = /^\s*(import\b|from \S+ import\b|use\b|(const|let|var) .*= require\()/;

/** Whether every line of `old`, imports aside, is in `text` still, in order. */
export function onlyAdds(old: string, text: string): boolean {
  const lines = text.split(/\r?\n/);
  let at = 0;
  return old.split(/\r?\n/).filter((line) => line.trim() !== "" && !IMPORT_LINE.test(line))
    .every((line) => (at = lines.indexOf(line, at) + 1) > 0);
}
