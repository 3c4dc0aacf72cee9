import { basename, join } from "node:path";
import { GuildError } from "../../protocol/errors.ts";
import { pathFault } from "../../protocol/text/path.ts";
import { attempt, readPlainFile } from "./confined_access.ts";
import { IgnoreRules, MAX_IGNORE_FILE_BYTES } from "./ignore_rules.ts";
import { A_PRODUCT, isMarkedAsCache, type Leftovers } from "./leftovers.ts";
import { entryAt, isExecutable, parentsOf } from "./paths.ts";
import { type Skipped, yieldToTimers } from "./list_folder.ts";

// Git is not asked: a command has written this folder, and git runs what its settings there name.

/** What a command left in a folder, sorted by whether it belongs in a patch. */
export interface EditedFolder {
  /** All that was there before and still is, and all new work. */
  readonly paths: string[];
  /** New files that a .gitignore matches and that may be work, by the file or folder it matches. */
  readonly ignored: Map<string, string[]>;
  /** New files and folders that tools left. `why` is their kind. */
  readonly leftovers: Skipped[];
}

interface Visit {
  readonly folder: string;
  readonly rules: IgnoreRules;
  /** The outermost new folder around this one that a .gitignore matches. */
  readonly ignoredAs?: string;
}

const LARGEST_SCRIPT_BYTES = 2 ** 20;

/** Lists `root`, which held the paths `before`. It follows no link, and enters no leftover. */
export async function listEdited(
  root: string,
  before: readonly string[],
  known: Leftovers,
  maxFiles: number,
): Promise<EditedFolder> {
  const old = new Set(before.flatMap((path) => [...parentsOf(path), path]));
  const { paths, ignored, leftovers }: EditedFolder = {
    paths: [],
    ignored: new Map(),
    leftovers: [],
  };
  const queue: Visit[] = [{ folder: "", rules: new IgnoreRules() }];
  let [visited, seen] = [0, 0];

  for (let { folder, rules, ignoredAs } of queue) {
    const entries = attempt(folder || root, () => [...Deno.readDirSync(join(root, folder))]);
    const names = entries.map(({ name }) => name);
    if (folder !== "" && !old.has(folder) && isMarkedAsCache(names)) {
      leftovers.push({ path: folder, why: A_PRODUCT });
      continue;
    }
    if (entries.some(({ name, isFile }) => name === ".gitignore" && isFile)) {
      rules = rules.with(folder, readPlainFile(root, `${folder}.gitignore`, MAX_IGNORE_FILE_BYTES));
    }
    // The limit on what is read comes later, and names the biggest folders. This one ends the walk.
    if ((seen += entries.length) > 4 * maxFiles) throw tooMany(folder, maxFiles);
    for (const entry of entries) {
      if (entry.name === ".git") continue;
      const name = entry.isDirectory ? `${entry.name}/` : entry.name;
      const path = folder + name;
      const isNew = !old.has(path);
      const isIgnored = isNew && rules.ignores(path);
      const isProduct = isIgnored &&
        (known.isProduct(folder, name, names) || (entry.isFile && isProgram(root, path)));
      const kind = isNew ? known.kindOf(path) ?? (isProduct ? A_PRODUCT : undefined) : undefined;
      const group = isIgnored ? ignoredAs ?? path : undefined;
      if (kind !== undefined) leftovers.push({ path, why: kind });
      else if (entry.isDirectory && pathFault(folder + entry.name) === undefined) {
        queue.push({ folder: path, rules, ignoredAs: group });
      } else if (group === undefined) paths.push(path);
      else if (ignored.has(group)) ignored.get(group)!.push(path);
      else ignored.set(group, [path]);
    }
    await yieldToTimers(visited++);
  }
  return { paths, ignored, leftovers };
}

/** Whether `path` is a compiled program, as opposed to a script. */
function isProgram(root: string, path: string): boolean {
  const info = basename(path).includes(".") ? undefined : entryAt(join(root, path));
  return info !== undefined && isExecutable(info) &&
    (info.size > LARGEST_SCRIPT_BYTES ||
      readPlainFile(root, path, LARGEST_SCRIPT_BYTES).includes(0));
}

function tooMany(folder: string, maxFiles: number): GuildError {
  return new GuildError("too_large", `the edited folder has far more than ${maxFiles} files`, {
    where: folder,
    next: "Delete what is no part of the work.",
  });
}
