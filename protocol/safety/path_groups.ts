import { groupBy } from "../group_by.ts";
import { GLOB_LIMITS } from "../rules/patch/glob.ts";

/** Some paths, and a glob that covers them and as little else as one glob easily can. */
export interface PathGroup {
  readonly glob: string;
  readonly paths: readonly string[];
}

const MOST_EXTENSIONS = 3;

/**
 * Parts distinct `paths` into about `wanted` groups or fewer, by folder, and never over `most`. The
 * folder that splits into the fewest parts is split first, so that lone files are named exactly.
 */
export function groupPaths(paths: readonly string[], wanted: number, most: number): PathGroup[] {
  let groups: (readonly string[])[] = paths.length > 0 ? [paths] : [];
  for (;;) {
    // One glob for a whole input is worth more lines than usual to avoid.
    const limit = groups.length === 1 && commonFolder(paths) === "" ? most : Math.min(wanted, most);
    const [best] = groups
      .map((group) => ({ group, parts: split(group, wanted - groups.length + 1) }))
      .filter(({ parts }) => parts.length > 1 && groups.length - 1 + parts.length <= limit)
      .sort((a, b) => a.parts.length - b.parts.length);
    if (!best) return groups.map((group) => ({ glob: globOf(group), paths: group }));
    groups = groups.flatMap((group) => group === best.group ? best.parts : [group]);
  }
}

/** A part for each folder and file in the common folder or, past `room`, one for all its files. */
function split(paths: readonly string[], room: number): string[][] {
  const start = commonFolder(paths).length;
  const folderOf = (path: string): string => path.slice(0, path.indexOf("/", start) + 1);
  const each = groupBy(paths, (path) => folderOf(path) || path);
  return [...(each.size <= room ? each : groupBy(paths, folderOf)).values()];
}

/** With its last slash, or empty. */
function commonFolder(paths: readonly string[]): string {
  let folder = parentOf(paths[0]!);
  for (const path of paths) while (!path.startsWith(folder)) folder = parentOf(folder);
  return folder;
}

function parentOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/", path.length - 2) + 1);
}

function globOf(paths: readonly string[]): string {
  let folder = commonFolder(paths);
  let glob = paths.length === 1 ? literal(paths[0]!) : literal(folder) + wildcard(paths, folder);
  for (; glob.length > GLOB_LIMITS.length; folder = parentOf(folder)) glob = `${literal(folder)}**`;
  return glob;
}

function wildcard(paths: readonly string[], folder: string): string {
  const isDeep = paths.some((path) => path.includes("/", folder.length));
  const extensions = [...new Set(paths.map((path) => /\.(\w{1,12})$/.exec(path)?.[1]))].sort();
  if (extensions.includes(undefined) || extensions.length > MOST_EXTENSIONS) {
    return isDeep ? "**" : "*";
  }
  const ending = extensions.length === 1 ? extensions[0] : `{${extensions.join(",")}}`;
  return `${isDeep ? "**/" : ""}*.${ending}`;
}

/** A glob cannot begin with "!", nor can a class hold it alone. */
function literal(path: string): string {
  return path.replace(/[*?[{}(]/g, "[$&]").replace(/^!/, "?");
}
