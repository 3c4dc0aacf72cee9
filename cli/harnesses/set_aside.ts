import { join } from "node:path";
import { attempt } from "../files/confined_access.ts";
import { entryAt } from "../files/paths.ts";
import { yieldToTimers } from "../files/list_folder.ts";
import { removeTree } from "../work/scratch.ts";

/**
 * Adds `suffix` to the names that a harness would load, as `Harness.setAside` writes them, and
 * gives their paths. Case is ignored, as some disks ignore it.
 */
export async function setAside(
  root: string,
  names: readonly string[],
  suffix: string,
): Promise<string[]> {
  const wanted = new Set(names.map((name) => name.toLowerCase()));
  const paths = await find(
    root,
    (path, { name, isDirectory }) =>
      wanted.has(`/${path.toLowerCase()}`) || (!isDirectory && wanted.has(name.toLowerCase())),
  );
  for (const path of paths) {
    attempt(path, () => Deno.renameSync(join(root, path), join(root, path + suffix)));
  }
  return paths;
}

/** Undoes `setAside`, also after a crash. What was written under the real name meanwhile wins. */
export async function putBack(root: string, suffix: string): Promise<void> {
  for (const path of await find(root, (_, { name }) => name !== suffix && name.endsWith(suffix))) {
    const [aside, real] = [join(root, path), join(root, path.slice(0, -suffix.length))];
    if (entryAt(real)) await removeTree(aside);
    else attempt(path, () => Deno.renameSync(aside, real));
  }
}

/** Follows no link, and does not enter what it has found. */
async function find(
  root: string,
  isWanted: (path: string, entry: Deno.DirEntry) => boolean,
): Promise<string[]> {
  const [found, folders] = [[] as string[], [""]];
  for (const [visited, folder] of folders.entries()) {
    for (const entry of attempt(folder, () => [...Deno.readDirSync(join(root, folder))])) {
      const path = folder + entry.name;
      if (isWanted(path, entry)) found.push(path);
      else if (entry.isDirectory) folders.push(`${path}/`);
    }
    await yieldToTimers(visited);
  }
  return found;
}
