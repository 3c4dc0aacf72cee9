import { join } from "node:path";
import { attempt, plainFileAt, vetPath, writePlainFile } from "./confined_access.ts";
import { parentsOf, yieldToTimers } from "./read_folder.ts";

export { folderInside, readInside, writeInside } from "./confined_access.ts";
export { readFolder } from "./read_folder.ts";
export type { FolderFile, FolderLimits, ReadOptions, Skipped } from "./read_folder.ts";

export interface Content {
  readonly bytes: Uint8Array;
  /** If absent, a new file is not executable, and a replaced one stays as it was. */
  readonly executable?: boolean;
}

/** Writes `files` under `root`, which is made if need be. Refuses what `applyChanges` does. */
export function writeFolder(
  root: string,
  files: Iterable<Content & { readonly path: string }>,
): Promise<void> {
  return applyChanges(root, new Map(Array.from(files, (file) => [file.path, file])));
}

/**
 * Writes files under `root`, and deletes those that map to `null`. Throws `invalid_input` before
 * any change for a path that leaves the tree, and on meeting a link or a special file.
 */
export async function applyChanges(
  root: string,
  changes: ReadonlyMap<string, Content | null>,
): Promise<void> {
  for (const path of changes.keys()) vetPath(path);
  attempt(root, () => Deno.mkdirSync(root, { recursive: true }));
  // Deletions go first, so that a file can take the place of a folder, and the reverse.
  for (const [path, content] of changes) if (content === null) remove(root, path);
  let written = 0;
  for (const [path, content] of changes) {
    if (content !== null) writePlainFile(root, path, content.bytes, content.executable);
    await yieldToTimers(written++);
  }
}

/** Like git, takes away the folders that this leaves empty. */
function remove(root: string, path: string): void {
  if (plainFileAt(root, path) === undefined) return;
  attempt(path, () => Deno.removeSync(join(root, path)));
  try {
    for (const parent of parentsOf(path).reverse()) Deno.removeSync(join(root, parent));
  } catch { /* This one holds more, and so do those above it. */ }
}
