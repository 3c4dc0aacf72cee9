import { Buffer } from "node:buffer";
import { type Budget, hunks } from "./write_hunks.ts";
import { IgnoreRules } from "./ignore_rules.ts";
import { folderInside } from "./confined_access.ts";
import { byPath, type FolderLimits, parentsOf, readFolder, type Skipped } from "./read_folder.ts";

export interface DiffFile {
  readonly path: string;
  readonly bytes: Uint8Array;
  readonly executable?: boolean;
}

export interface FolderDiff {
  /** As `git diff` writes it. Empty if `changed` is. */
  readonly patch: Uint8Array<ArrayBuffer>;
  /** The paths in the patch. */
  readonly changed: string[];
  /** Changes that a patch cannot carry. Whoever sends the patch should say so. */
  readonly omitted: Skipped[];
}

/** What tools leave behind. A folder cut from a repository often has no .gitignore to say so. */
const LITTER = [
  "node_modules/",
  "__pycache__/",
  ".venv/",
  ".pytest_cache/",
  ".mypy_cache/",
  ".ruff_cache/",
  ".DS_Store",
];
const COMPARISONS_FOR_A_PATCH = 20_000_000;

/**
 * The patch that turns `before` into `after`, leaving out new files that are litter or that the
 * .gitignore files of `after` ignore. A file missing from `after` is deleted, so read that side
 * with `tracked`, or use `diffInside`.
 */
export function diffFolder(before: readonly DiffFile[], after: readonly DiffFile[]): FolderDiff {
  const old = new Map(before.map((file) => [file.path, file]));
  const fresh = new Map(after.map((file) => [file.path, file]));
  const isIgnored = ignoredAmong(fresh);
  const budget: Budget = { steps: COMPARISONS_FOR_A_PATCH };
  const sections: string[] = [];
  const changed: string[] = [];
  const omitted: Skipped[] = [];

  for (const path of [...new Set([...old.keys(), ...fresh.keys()])].sort()) {
    const [from, to] = [old.get(path), fresh.get(path)];
    const sameBytes = from && to && Buffer.compare(from.bytes, to.bytes) === 0;
    if (from ? sameBytes && modeOf(from) === modeOf(to) : isIgnored(path)) continue;
    if (!sameBytes && (from?.bytes.includes(0) || to?.bytes.includes(0))) {
      const what = !from ? "added" : !to ? "deleted" : "changed";
      omitted.push({ path, why: `it is a binary file that was ${what}` });
      continue;
    }
    const body = sameBytes ? "" : hunks(byteText(from?.bytes), byteText(to?.bytes), budget);
    sections.push(header(path, from, to, body !== "") + body);
    changed.push(path);
  }
  return { patch: new Uint8Array(Buffer.from(sections.join(""), "latin1")), changed, omitted };
}

/**
 * The changes that a command, run in `root`, made to the folder `path`, which held `before`.
 * Throws if the command put a link in that folder's place, or left more than `limits` allow.
 */
export async function diffInside(
  root: string,
  path: string,
  before: { readonly files: readonly DiffFile[]; readonly skipped?: readonly Skipped[] },
  limits: FolderLimits,
): Promise<FolderDiff> {
  const tracked = before.files.map((file) => file.path);
  const options = { ...limits, exclude: LITTER, tracked, gitignore: "folder" } as const;
  const after = await readFolder(folderInside(root, path), options);
  const known = new Set(before.skipped?.map((entry) => entry.path));
  const strange = after.skipped.filter((entry) => !known.has(entry.path));
  // A file that became a link was not deleted, and the patch must not say that it was.
  const unread = new Set(strange.flatMap((entry) => [entry.path, `${entry.path}/`]));
  const comparable = before.files.filter((file) =>
    ![file.path, ...parentsOf(file.path)].some((part) => unread.has(part))
  );
  const diff = diffFolder(comparable, after.files);
  return { ...diff, omitted: [...diff.omitted, ...strange].sort(byPath) };
}

function ignoredAmong(files: ReadonlyMap<string, DiffFile>): (path: string) => boolean {
  const litter = new IgnoreRules(LITTER);
  const known = new Map<string, IgnoreRules>();
  return (path) => {
    let rules = litter;
    for (const folder of ["", ...parentsOf(path)]) {
      const file = files.get(`${folder}.gitignore`);
      rules = known.get(folder) ?? (file ? rules.with(folder, file.bytes) : rules);
      known.set(folder, rules);
    }
    return rules.ignores(path);
  };
}

/** One character a byte, so that any encoding comes through unchanged. */
function byteText(bytes: Uint8Array = new Uint8Array()): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");
}

function modeOf(file: DiffFile): string {
  return file.executable ? "100755" : "100644";
}

function header(
  path: string,
  from: DiffFile | undefined,
  to: DiffFile | undefined,
  hasHunks: boolean,
): string {
  const [a, b] = [quoted(`a/${path}`), quoted(`b/${path}`)];
  const lines = [`diff --git ${a} ${b}`];
  if (to && !from) lines.push(`new file mode ${modeOf(to)}`);
  if (from && !to) lines.push(`deleted file mode ${modeOf(from)}`);
  if (from && to && modeOf(from) !== modeOf(to)) {
    lines.push(`old mode ${modeOf(from)}`, `new mode ${modeOf(to)}`);
  }
  // Git ends a name that has a space with a tab, so that readers can tell where it stops.
  const stop = path.includes(" ") ? "\t" : "";
  if (hasHunks) {
    lines.push(`--- ${from ? a + stop : "/dev/null"}`, `+++ ${to ? b + stop : "/dev/null"}`);
  }
  return `${lines.join("\n")}\n`;
}

/** Git's quoting: as a C string, where a name has anything but plain ASCII. */
function quoted(name: string): string {
  const escaped = byteText(Buffer.from(name)).replace(/["\\]/g, "\\$&")
    .replace(/[^ -~]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`);
  return escaped === name ? name : `"${escaped}"`;
}
