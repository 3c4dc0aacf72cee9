import { join } from "node:path";
import { pathFault } from "../../protocol/text/path.ts";
import { attempt, kindOf, readPlainFile } from "./confined_access.ts";
import { GitView, globalIgnoreFile, repositoryAround, ROLES_FOLDER } from "./git_view.ts";
import { IgnoreRules, MAX_IGNORE_FILE_BYTES } from "./ignore_rules.ts";
import { entryAt, isExecutable, parentsOf } from "./paths.ts";

export interface Skipped {
  readonly path: string;
  /** A clause that can follow the path: "it is a link". */
  readonly why: string;
}

export interface ListOptions {
  readonly maxFiles: number;
  /** Patterns as in a .gitignore at the root, except that no .gitignore can take them back. */
  readonly exclude?: readonly string[];
  /**
   * Who says what is ignored: git, wherever there is a repository (the default); the folder's own
   * .gitignore files; or nobody. Only the first runs git, so it is not for a stranger's folder.
   */
  readonly gitignore?: "repository" | "folder" | "none";
  /** Files to read even if ignored or excluded, as git does with those that it tracks. */
  readonly tracked?: readonly string[];
  /** Gives the links that stay inside the folder as files. Otherwise all links are `skipped`. */
  readonly links?: boolean;
}

export interface Listed {
  readonly path: string;
  readonly size: number;
  readonly executable: boolean;
  readonly link?: true;
  /** Whether it is a link on the disk too. Where there are none, git keeps the target in a file. */
  readonly isSymlink: boolean;
}

export interface FolderListing {
  readonly listed: Listed[];
  /** What belongs to the folder, and cannot be carried. */
  readonly skipped: Skipped[];
  /** What is left out by somebody's choice. A whole folder is one entry, ending in "/". */
  readonly ignored: Skipped[];
  readonly warnings: string[];
  /** False if it stopped, far past `maxFiles`. */
  complete: boolean;
}

/** A folder to look into, and who judges its entries: git, from the folder `base`, or rules. */
interface Place {
  readonly folder: string;
  readonly judge: { readonly git: GitView; readonly base: string } | IgnoreRules;
}

/** How far to look past a limit, so that the refusal blames the right folders. */
const LOOK_FURTHER_FILES = 20_000;

/** Sorts all that lies under `root`, a real path, into what goes in and what does not. */
export async function listFolder(root: string, options: ListOptions): Promise<FolderListing> {
  const { gitignore = "repository" } = options;
  const asksGit = gitignore === "repository";
  const excluded = new IgnoreRules(options.exclude?.map((line) => line.replace(/^\.\//, "/")));
  const tracked = new Set(options.tracked?.flatMap((path) => [...parentsOf(path), path]));
  const isExcluded = (path: string): boolean => !!options.exclude?.length && excluded.ignores(path);
  const all: FolderListing = { listed: [], skipped: [], ignored: [], warnings: [], complete: true };
  const { listed, skipped, ignored } = all;
  const queue: Place[] = [{ folder: "", judge: new IgnoreRules() }];
  let visited = 0;

  for (let { folder, judge } of queue) {
    const entries = attempt(folder || root, () => [...Deno.readDirSync(join(root, folder))]);
    const isTop = entries.some(({ name }) => name === ".git") &&
      (judge instanceof IgnoreRules || judge.git.isRepository(folder.slice(judge.base.length)));
    if (asksGit && (folder === "" || isTop)) judge = await judgeOf(root, folder, all, isExcluded);
    const hasRules = entries.some(({ name, isFile }) => name === ".gitignore" && isFile);
    if (judge instanceof IgnoreRules && gitignore !== "none" && hasRules) {
      judge = judge.with(folder, readPlainFile(root, `${folder}.gitignore`, MAX_IGNORE_FILE_BYTES));
    }
    for (const entry of entries) {
      if (entry.name === ".git") continue;
      const path = folder + entry.name;
      const asRule = entry.isDirectory ? `${path}/` : path;
      const why = tracked.has(asRule)
        ? undefined
        : isExcluded(asRule)
        ? "it is excluded"
        : asksGit && entry.isDirectory && entry.name === ROLES_FOLDER
        ? "it holds the work of other missions"
        : whyIgnored(judge, root, asRule, entry);
      if (why !== undefined) {
        ignored.push({ path: asRule, why });
        continue;
      }
      const fault = pathFault(path);
      const info = fault === undefined ? entryAt(join(root, path)) : undefined;
      if (info === undefined) skipped.push({ path, why: fault ?? "its name cannot be read" });
      else if (info.isDirectory) queue.push({ folder: `${path}/`, judge });
      else if (info.isFile) {
        const kind = judge instanceof IgnoreRules
          ? { executable: isExecutable(info) }
          : judge.git.kindOf(path.slice(judge.base.length), isExecutable(info));
        if (kind.link && !options.links) skipped.push({ path, why: "it is a link" });
        else listed.push({ path, size: info.size, ...kind, isSymlink: false });
      } else if (info.isSymlink && options.links) {
        listed.push({ path, size: info.size, executable: false, link: true, isSymlink: true });
      } else skipped.push({ path, why: `it is ${kindOf(info)}` });
      if (listed.length > options.maxFiles + LOOK_FURTHER_FILES) return { ...all, complete: false };
    }
    await yieldToTimers(visited++);
  }
  return all;
}

/** Blocking calls are several times faster on small files; this lets timers run between them. */
export async function yieldToTimers(step: number): Promise<void> {
  if (step % 256 === 255) await new Promise((resolve) => setTimeout(resolve));
}

function whyIgnored(
  judge: Place["judge"],
  root: string,
  path: string,
  entry: Deno.DirEntry,
): string | undefined {
  if (judge instanceof IgnoreRules) return judge.ignores(path) ? "it is ignored" : undefined;
  if (judge.git.has(path.slice(judge.base.length))) return undefined;
  if (entry.isDirectory) return isEmpty(join(root, path)) ? "it is empty" : "it is ignored";
  return entry.isFile || entry.isSymlink ? "it is ignored" : `it is ${kindOf(entry)}`;
}

/** The judge of the root, or of a repository in it. Notes in `all` what git has and the disk lacks. */
async function judgeOf(
  root: string,
  base: string,
  all: FolderListing,
  isExcluded: (path: string) => boolean,
): Promise<Place["judge"]> {
  const folder = join(root, base.slice(0, -1));
  const around = repositoryAround(folder);
  if (!around) return new IgnoreRules();
  const git = await GitView.of(around.top, folder).catch((error: Error) => {
    all.warnings.push(
      `Git was not asked which files belong to ${folder}, as ${error.message}. The ignore files ` +
        "alone decide, so a committed file that they match is left out.",
    );
  });
  // Git has nothing to say of a folder that it wholly ignores, and whoever names one wants it.
  if (!git || (git.isEmpty && around.way !== "")) {
    return IgnoreRules.above(around, await globalIgnoreFile(), base);
  }
  const absent = (paths: string[], why: string, isAbsent: (path: string) => boolean): void => {
    for (const path of paths.map((each) => base + each)) {
      if (isAbsent(join(root, path)) && !isExcluded(path)) all.skipped.push({ path, why });
    }
  };
  absent(git.sparse, "it is outside the sparse checkout", (path) => !entryAt(path));
  absent(git.submodules, "it is a submodule that is not checked out", isEmpty);
  return { git, base };
}

/** False too for what cannot be read, which an ignored folder need not allow. */
function isEmpty(folder: string): boolean {
  try {
    return [...Deno.readDirSync(folder)].length === 0;
  } catch {
    return false;
  }
}
