import { join } from "node:path";
import { GuildError } from "../../protocol/errors.ts";
import { linkFaults, linksAmong } from "../../protocol/text/links.ts";
import { pathFault } from "../../protocol/text/path.ts";
import { IgnoreRules, MAX_IGNORE_FILE_BYTES } from "./ignore_rules.ts";
import { attempt, kindOf, readLink, readPlainFile } from "./confined_access.ts";
import { entryAt, isExecutable, realPath } from "./paths.ts";

export interface FolderFile {
  readonly path: string;
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly executable: boolean;
  /** It is a link, and `bytes` is its target. */
  readonly link?: true;
}

export interface Skipped {
  readonly path: string;
  /** A clause that can follow the path: "it is a link". */
  readonly why: string;
}

export interface FolderLimits {
  readonly maxFiles: number;
  readonly maxFileBytes: number;
  readonly maxBytes: number;
}

export interface ReadOptions extends FolderLimits {
  /** Patterns as in a .gitignore at the root, except that no .gitignore can take them back. */
  readonly exclude?: readonly string[];
  /** Which .gitignore files count: also the enclosing repository's (the default), or fewer. */
  readonly gitignore?: "repository" | "folder" | "none";
  /** Files to read even if ignored or excluded, as git does with those that it tracks. */
  readonly tracked?: readonly string[];
  /** Gives the links that stay inside the folder as files. Otherwise all links are `skipped`. */
  readonly links?: boolean;
}

interface Listed {
  readonly path: string;
  readonly size: number;
  readonly executable: boolean;
  readonly link?: true;
}

/** How far to look past a limit, so that the refusal blames the right folders. */
const LOOK_FURTHER_FILES = 20_000;
const OFFENDERS = 5;

/**
 * The plain files under `root`, sorted by path. Ignored files and `.git` are left out in silence;
 * links, special files and unusable names are `skipped`. Throws `too_large` before reading any.
 * `root` itself may be a link, so get it from `folderInside` if a command could have replaced it.
 */
export async function readFolder(
  root: string,
  options: ReadOptions,
): Promise<{ files: FolderFile[]; skipped: Skipped[] }> {
  const real = realPath(root);
  if (!entryAt(real)?.isDirectory) {
    throw new GuildError("invalid_input", `there is no folder ${root}`, {
      where: root,
      next: "Name a folder that exists.",
    });
  }
  const { listed, skipped, complete } = await listFolder(real, options);
  vetSizes(root, listed, complete, options);
  const files = listed.sort(byPath).map(({ path, executable, link }): FolderFile =>
    link
      ? { path, bytes: readLink(real, path), executable, link }
      : { path, bytes: readPlainFile(real, path, options.maxFileBytes), executable }
  );
  const faults = linkFaults(linksAmong(files));
  for (const [path, why] of faults) skipped.push({ path, why });
  return { files: files.filter(({ path }) => !faults.has(path)), skipped: skipped.sort(byPath) };
}

/** By code unit, so that the order is the same in every locale. */
export function byPath(a: { path: string }, b: { path: string }): number {
  return a.path < b.path ? -1 : a.path > b.path ? 1 : 0;
}

/** Each folder on the way to `path`, outermost first, ending in "/". */
export function parentsOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));
}

async function listFolder(
  root: string,
  options: ReadOptions,
): Promise<{ listed: Listed[]; skipped: Skipped[]; complete: boolean }> {
  const { gitignore = "repository" } = options;
  const excluded = new IgnoreRules(options.exclude?.map((line) => line.replace(/^\.\//, "/")));
  const tracked = new Set(options.tracked?.flatMap((path) => [...parentsOf(path), path]));
  const listed: Listed[] = [];
  const skipped: Skipped[] = [];
  const outer = gitignore === "repository" ? IgnoreRules.above(root) : new IgnoreRules();
  const queue = [{ folder: "", rules: outer }];
  let visited = 0;

  for (let { folder, rules } of queue) {
    const entries = attempt(folder || root, () => [...Deno.readDirSync(join(root, folder))]);
    if (gitignore !== "none" && entries.some((it) => it.name === ".gitignore" && it.isFile)) {
      rules = rules.with(folder, readPlainFile(root, `${folder}.gitignore`, MAX_IGNORE_FILE_BYTES));
    }
    for (const entry of entries) {
      const path = folder + entry.name;
      const asRule = entry.isDirectory ? `${path}/` : path;
      if (entry.name === ".git") continue;
      if (!tracked.has(asRule) && (rules.ignores(asRule) || excluded.ignores(asRule))) continue;
      const fault = pathFault(path);
      const info = fault === undefined ? entryAt(join(root, path)) : undefined;
      if (info === undefined) skipped.push({ path, why: fault ?? "its name cannot be read" });
      else if (info.isDirectory) queue.push({ folder: `${path}/`, rules });
      else if (info.isFile) listed.push({ path, size: info.size, executable: isExecutable(info) });
      else if (info.isSymlink && options.links) {
        listed.push({ path, size: info.size, executable: false, link: true });
      } else skipped.push({ path, why: `it is ${kindOf(info)}` });
      if (listed.length > options.maxFiles + LOOK_FURTHER_FILES) {
        return { listed, skipped, complete: false };
      }
    }
    await yieldToTimers(visited++);
  }
  return { listed, skipped, complete: true };
}

/** Blocking calls are several times faster on small files; this lets timers run between them. */
export async function yieldToTimers(step: number): Promise<void> {
  if (step % 256 === 255) await new Promise((resolve) => setTimeout(resolve));
}

function vetSizes(root: string, listed: Listed[], complete: boolean, limits: FolderLimits): void {
  const refuse = (what: string, sizes: Iterable<[string, number]>, unit: Unit): never => {
    const worst = [...sizes].sort((a, b) => b[1] - a[1]).slice(0, OFFENDERS)
      .map(([path, size]) => `${path} (${unit(size)})`);
    throw new GuildError("too_large", `${root} ${what}. The biggest: ${worst.join(", ")}`, {
      where: root,
      next: "Leave out what is not needed, with `exclude` or a .gitignore.",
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
function totals(listed: Listed[], weigh: (file: Listed) => number): Map<string, number> {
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
