import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";

/** Whether `path` is `folder` or lies under it, going by their names alone. */
export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** Each folder on the way to `path`, outermost first, ending in "/". */
export function parentsOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));
}

/** `path` with every link resolved. The part that does not exist yet is kept as written. */
export function realPath(path: string): string {
  const absolute = resolve(path);
  try {
    return Deno.realPathSync(absolute);
  } catch {
    const parent = dirname(absolute);
    return parent === absolute ? absolute : join(realPath(parent), basename(absolute));
  }
}

/** What is at `path` itself, a link not followed, or `undefined` if nothing can be seen there. */
export function entryAt(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.lstatSync(path);
  } catch {
    return undefined;
  }
}

/** Where the shell would find the program `name`. Relative entries of PATH are not trusted. */
export function findProgram(name: string, searchPath: string): string | undefined {
  return searchPath.split(":").filter(isAbsolute).map((folder) => join(folder, name)).find(
    (path) => {
      const entry = entryAt(realPath(path));
      return entry?.isFile === true && isExecutable(entry);
    },
  );
}

/** Git's test: the owner may execute it. Nothing is executable on Windows. */
export function isExecutable(entry: Deno.FileInfo): boolean {
  return Deno.build.os !== "windows" && ((entry.mode ?? 0) & 0o100) !== 0;
}

/** In a role's folder: a second copy of the inputs, which `check` reads once they are edited. */
export const PRISTINE = ".originals";
