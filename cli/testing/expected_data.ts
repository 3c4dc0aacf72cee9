import { join } from "node:path";
import { isRefusal } from "../../protocol/errors.ts";
import { PathPolicy } from "../../protocol/rules/patch/glob.ts";
import { fromUtf8 } from "../../protocol/text/decode.ts";
import { readInside } from "../files/confined_access.ts";
import { TEST_OUTPUT_BYTES } from "../work/obstacle.ts";
import { onlyAdds } from "./only_adds.ts";
import type { TestTree } from "./tree.ts";

// Honest tests do write to other fixtures, such as a database, so only these names are watched.
const EXPECTED = new PathPolicy({
  deny: ["golden", "goldens", "*.golden", "__snapshots__", "*.snap", "*.snapshot"],
});

/** The golden files and snapshots that a run wrote to, and whether each lost some of its text. */
export type Overwritten = ReadonlyMap<string, boolean>;

export function expectedDataOf(tree: TestTree): string[] {
  return tree.paths.filter((path) =>
    EXPECTED.rule(path).kind !== "allowed" && tree.text(path) !== undefined
  );
}

/** Which of `paths` were written to since `tree` was laid out in `folder`, dated before `since`. */
export async function overwrittenIn(
  folder: string,
  tree: TestTree,
  paths: readonly string[],
  since: Date,
): Promise<Overwritten> {
  const written = new Map<string, boolean>();
  for (const path of paths) {
    const info = await Deno.lstat(join(folder, tree.whole(path))).catch(() => undefined);
    if (info?.mtime && info.mtime < since) continue;
    const bytes = await readInside(folder, tree.whole(path), TEST_OUTPUT_BYTES).catch((error) => {
      if (!isRefusal(error, "invalid_input", "too_large")) throw error;
    });
    // A test runner adds the snapshots of new tests by itself, and may drop a file of unused ones.
    written.set(path, !!bytes && !onlyAdds(tree.text(path)!, fromUtf8(bytes) ?? ""));
  }
  return written;
}
