import { utf8 } from "./decode.ts";

const LONGEST_PATH = 1024;
/** Linux counts a name in bytes, where other systems count characters. */
const LONGEST_SEGMENT_BYTES = 255;

/**
 * Why `path` cannot name a file inside a tree, or `undefined` if it can. A path that passes is
 * relative, uses `/`, stays inside its tree on every system, and keeps out of git's own folder.
 */
export function pathFault(path: string): string | undefined {
  if (path === "") return "it is empty";
  if (path.length > LONGEST_PATH) return `it is longer than ${LONGEST_PATH} characters`;
  if (path.startsWith("/") || /^[A-Za-z]:/.test(path)) return "it is absolute";
  if (path.includes("\\")) return "it holds a backslash";
  // deno-lint-ignore no-control-regex
  if (/[\u0000-\u001f\u007f]/.test(path)) return "it holds a control character";
  for (const segment of path.split("/")) {
    if (segment === "..") return "it leaves the tree";
    if (segment === "" || segment === ".") return 'it has an empty or "." part';
    if (
      3 * segment.length > LONGEST_SEGMENT_BYTES && utf8(segment).length > LONGEST_SEGMENT_BYTES
    ) {
      return `a part is over ${LONGEST_SEGMENT_BYTES} bytes`;
    }
    // Windows drops trailing dots and spaces, and macOS ignores these joiners and marks.
    const folded = segment.replace(/[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g, "");
    if (/^(\.git|git~1)[. ]*(:.*)?$/i.test(folded)) return "it lies in git's own folder";
  }
  return undefined;
}
