import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** Files' contents, by name. */
export type Files = ReadonlyMap<string, Uint8Array<ArrayBuffer>>;

/** The files that lie directly in `folder`. */
export async function readFolder(folder: string | URL): Promise<Files> {
  const path = folder instanceof URL ? fileURLToPath(folder) : folder;
  const files = new Map<string, Uint8Array<ArrayBuffer>>();
  for await (const { name, isFile } of Deno.readDir(path)) {
    if (isFile) files.set(name, await Deno.readFile(join(path, name)));
  }
  return files;
}
