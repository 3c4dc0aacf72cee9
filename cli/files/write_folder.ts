import { join } from "node:path";
import { GuildError } from "../../protocol/errors.ts";
import { linkFaults } from "../../protocol/text/links.ts";
import {
  attempt,
  entryInside,
  plainFileAt,
  vetPath,
  writeLink,
  writePlainFile,
} from "./confined_access.ts";
import { yieldToTimers } from "./list_folder.ts";
import { parentsOf } from "./paths.ts";

export interface Content {
  readonly bytes: Uint8Array;
  /** If absent, a new file is not executable, and a replaced one stays as it was. */
  readonly executable?: boolean;
  /** It is a link, and `bytes` is its target. */
  readonly link?: true;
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
 * any change for a path or a link that leaves the tree, and on meeting a special file or a link on
 * the way to a path. A link at the path itself is replaced, and never followed. Only the new links
 * are judged: a caller who keeps others there asks `linkFaults` about them all.
 */
export async function applyChanges(
  root: string,
  changes: ReadonlyMap<string, Content | null>,
): Promise<void> {
  for (const path of changes.keys()) vetPath(path);
  vetLinks(changes);
  attempt(root, () => Deno.mkdirSync(root, { recursive: true }));
  // Deletions go first, so that a file can take the place of a folder, and the reverse.
  for (const [path, content] of changes) if (content === null) remove(root, path);
  let written = 0;
  for (const [path, content] of changes) {
    if (content !== null) write(root, path, content);
    await yieldToTimers(written++);
  }
}

function vetLinks(changes: ReadonlyMap<string, Content | null>): void {
  const links = new Map<string, Uint8Array>();
  for (const [path, content] of changes) if (content?.link) links.set(path, content.bytes);
  for (const [path, why] of linkFaults(links)) {
    throw new GuildError("invalid_input", `cannot use ${path}: ${why}`, {
      where: path,
      next: "Use a relative link that stays inside the folder.",
    });
  }
}

function write(root: string, path: string, { bytes, executable, link }: Content): void {
  const old = entryInside(root, path);
  if (old?.isSymlink || (link && old?.isFile)) {
    attempt(path, () => Deno.removeSync(join(root, path)));
  }
  if (link) writeLink(root, path, bytes);
  else writePlainFile(root, path, bytes, executable);
}

/** Like git, takes away the folders that this leaves empty. */
function remove(root: string, path: string): void {
  if (!entryInside(root, path)?.isSymlink && plainFileAt(root, path) === undefined) return;
  attempt(path, () => Deno.removeSync(join(root, path)));
  try {
    for (const parent of parentsOf(path).reverse()) Deno.removeSync(join(root, parent));
  } catch { /* This one holds more, and so do those above it. */ }
}
