import { posix } from "node:path";
import { GuildError } from "../../protocol/errors.ts";
import { listed } from "../../protocol/rules/reasons.ts";
import { type Digest, digestOf } from "../../protocol/trust/digest.ts";
import type { GitTree } from "../files/git_tree.ts";
import { parentsOf } from "../files/paths.ts";

/** A folder input, or a file input as a folder of one. */
export interface InputFiles {
  readonly name: string;
  readonly files: readonly { readonly path: string; readonly digest: Digest }[];
}

export interface InputPlace {
  /** The input's folder in the repository: empty, or ending in "/". */
  readonly within: string;
  /** The input's files that the tree lacks there, or has with other content. */
  readonly differing: readonly string[];
}

/**
 * Finds where in `tree` an input lies: in the folder that has most of its paths, and half at least.
 * A tie goes to `named`, which is the folder that the user named or is in, then to the most equal
 * content, and then to the input's own name. Throws `invalid_input` if that leaves no one folder.
 */
export async function placeOf(
  input: InputFiles,
  tree: GitTree,
  named: string,
): Promise<InputPlace> {
  const paths = new Set(input.files.map(({ path }) => path));
  const found = new Map<string, number>(paths.size === 0 ? [[named, 0]] : []);
  for (const path of tree.entries.keys()) {
    for (const within of ["", ...parentsOf(path)]) {
      if (paths.has(path.slice(within.length))) found.set(within, (found.get(within) ?? 0) + 1);
    }
  }
  let folders = best([...found].filter(([, count]) => count >= paths.size / 2), ([, n]) => n)
    .map(([within]) => within);
  // To be at the top is to name the repository, and no folder in it.
  if (named !== "" && folders.includes(named)) folders = [named];
  let places: InputPlace[] = [];
  for (const within of folders) {
    const there = await tree.read(
      [...paths].flatMap((path) => tree.entries.get(within + path) ?? []),
    );
    const digests = new Map(there.map(({ path, bytes }) => [path, digestOf(bytes)]));
    const differing = input.files.filter(({ path, digest }) =>
      digests.get(within + path) !== digest
    );
    places.push({ within, differing: differing.map(({ path }) => within + path) });
  }
  places = best(places, ({ differing }) => -differing.length);
  places = best(places, ({ within }) => Number(posix.basename(within) === input.name));
  if (places.length === 1) return places[0]!;
  const top = places.find(({ within }) => within === named);
  if (top) return top;
  const where = listed(places.map(({ within }) => within));
  throw places.length === 0
    ? new GuildError("invalid_input", `The repository does not hold the input ${input.name}.`, {
      next: "Commit its files, or name the repository that has them with --repo DIR.",
    })
    : new GuildError("invalid_input", `The input ${input.name} could be any of ${where}.`, {
      next: "Name that folder with --repo DIR.",
    });
}

function best<T>(items: readonly T[], worthOf: (item: T) => number): T[] {
  const most = items.reduce((most, item) => Math.max(most, worthOf(item)), -Infinity);
  return items.filter((item) => worthOf(item) === most);
}
