import { join } from "node:path";

/** Removes a folder that a command has worked in, if it is there. Links are not followed. */
export async function removeTree(folder: string): Promise<void> {
  try {
    await Deno.remove(folder, { recursive: true });
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return;
    if (!(error instanceof Deno.errors.PermissionDenied)) throw error;
    // Some tools, such as Go's module cache, leave folders that cannot be written.
    await makeWritable(folder);
    await Deno.remove(folder, { recursive: true });
  }
}

async function makeWritable(folder: string): Promise<void> {
  await Deno.chmod(folder, 0o700);
  for await (const { name, isDirectory } of Deno.readDir(folder)) {
    if (isDirectory) await makeWritable(join(folder, name));
  }
}

/** A temporary folder, for `await using`. */
export async function scratch(): Promise<{ path: string } & AsyncDisposable> {
  const path = await Deno.makeTempDir({ prefix: "guildhall-" });
  return { path, [Symbol.asyncDispose]: () => removeTree(path) };
}
