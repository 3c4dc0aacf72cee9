import { GuildError } from "../../protocol/errors.ts";
import { linkFaults, linksAmong } from "../../protocol/text/links.ts";
import { readLink, readPlainFile } from "./confined_access.ts";
import { type Listed, listFolder, type ListOptions, type Skipped } from "./list_folder.ts";
import { entryAt, parentsOf, realPath } from "./paths.ts";

export interface FolderFile {
  readonly path: string;
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly executable: boolean;
  /** It is a link, and `bytes` is its target. */
  readonly link?: true;
}

export interface FolderLimits {
  readonly maxFiles: number;
  readonly maxFileBytes: number;
  readonly maxBytes: number;
}

export interface ReadOptions extends FolderLimits, ListOptions {}

export interface Folder {
  readonly files: FolderFile[];
  /** What belongs to the folder and cannot be carried: special files, unusable names, some links. */
  readonly skipped: Skipped[];
  /** What is ignored or excluded. A whole folder is one entry, ending in "/". */
  readonly ignored: Skipped[];
  /** Where git should have been asked, and could not be. */
  readonly warnings: string[];
}

const OFFENDERS = 5;

/**
 * The files under `root`, and all else there but `.git`, each sorted by path. Throws `too_large`
 * before reading any.
 * `root` itself may be a link, so get it from `folderInside` if a command could have replaced it.
 */
export async function readFolder(
  root: string,
  options: ReadOptions,
): Promise<Folder> {
  const real = realPath(root);
  if (!entryAt(real)?.isDirectory) {
    throw new GuildError("invalid_input", `there is no folder ${root}`, {
      where: root,
      next: "Name a folder that exists.",
    });
  }
  const { listed, skipped, ignored, warnings, complete } = await listFolder(real, options);
  vetSizes(root, listed, complete, options);
  const files = listed.sort(byPath).map(({ path, executable, link, isSymlink }): FolderFile => {
    const bytes = isSymlink
      ? readLink(real, path)
      : readPlainFile(real, path, options.maxFileBytes);
    return { path, bytes, executable, ...link && { link } };
  });
  const faults = linkFaults(linksAmong(files));
  for (const [path, why] of faults) skipped.push({ path, why });
  return {
    files: files.filter(({ path }) => !faults.has(path)),
    skipped: skipped.sort(byPath),
    ignored: ignored.sort(byPath),
    warnings,
  };
}

/** By code unit, so that the order is the same in every locale. */
export function byPath(a: { path: string }, b: { path: string }): number {
  return a.path < b.path ? -1 : a.path > b.path ? 1 : 0;
}

type Sized = Pick<Listed, "path" | "size">;

/** Throws `too_large`, naming the biggest. `complete` is false if there are more than are listed. */
export function vetSizes(
  root: string,
  listed: readonly Sized[],
  complete: boolean,
  limits: FolderLimits,
  next = "Leave out what is not needed, with `exclude` or a .gitignore.",
): void {
  const refuse = (what: string, sizes: Iterable<[string, number]>, unit: Unit): never => {
    const worst = [...sizes].sort((a, b) => b[1] - a[1]).slice(0, OFFENDERS)
      .map(([path, size]) => `${path} (${unit(size)})`);
    throw new GuildError("too_large", `${root} ${what}. The biggest: ${worst.join(", ")}`, {
      where: root,
      next,
    });
  };
  if (listed.length > limits.maxFiles) {
    const count = `${complete ? "" : "at least "}${inFiles(listed.length)}`;
    refuse(`has ${count}, and the limit is ${limits.maxFiles}`, totals(listed, () => 1), inFiles);
  }
  const large = listed.filter((file) => file.size > limits.maxFileBytes);
  if (large.length > 0) {
    const what = `has ${inFiles(large.length)} over the limit of ${inBytes(limits.maxFileBytes)}`;
    refuse(what, large.map((file) => [file.path, file.size]), inBytes);
  }
  const total = listed.reduce((sum, file) => sum + file.size, 0);
  if (total > limits.maxBytes) {
    const what = `holds ${inBytes(total)}, and the limit is ${inBytes(limits.maxBytes)}`;
    refuse(what, totals(listed, (file) => file.size), inBytes);
  }
}

/** Sums by entry of the root. */
function totals(listed: readonly Sized[], weigh: (file: Sized) => number): Map<string, number> {
  const sums = new Map<string, number>();
  for (const file of listed) {
    const top = parentsOf(file.path)[0] ?? file.path;
    sums.set(top, (sums.get(top) ?? 0) + weigh(file));
  }
  return sums;
}

type Unit = (amount: number) => string;

function inFiles(count: number): string {
  return count === 1 ? "1 file" : `${count} files`;
}

function inBytes(count: number): string {
  if (count < 1024) return `${count} B`;
  const [size, unit] = count < 1024 ** 2 ? [1024, "KiB"] : [1024 ** 2, "MiB"];
  return `${Number((count / size).toFixed(1))} ${unit}`;
}
