import type { TreeFile } from "../../client/hire/input_sources.ts";
import type { RoleFiles } from "../../client/work/job.ts";
import { patchTarget } from "../../client/work/patch_target.ts";
import { GuildError, isRefusal } from "../../protocol/errors.ts";
import { earlierPatches, type Target } from "../../protocol/mission/patch_stack.ts";
import { applyPatch } from "../../protocol/rules/patch/apply.ts";
import { patchTree } from "../../protocol/rules/patch/rule.ts";
import type { Reason } from "../../protocol/rules/rule.ts";
import type { RulesVersion } from "../../protocol/versions.ts";
import { folderInside } from "../files/confined_access.ts";
import { applyChanges } from "../files/write_folder.ts";
import { layOutOutputs, type Tree, type Trees } from "./inputs.ts";

// A role's tree is made in three steps: `layOutInputs`, `layOutEarlierWork` and `layOutOwnWork`.
// Each takes the trees that the one before gave. Patches apply with the code that checked them.

export interface Patched {
  readonly ok: true;
  /** What the folder holds after this step, outputs included. */
  readonly trees: Trees;
  /** The paths that this step wrote or deleted, by target. */
  readonly changed: ReadonlyMap<string, readonly string[]>;
}

export interface Unpatched {
  readonly ok: false;
  readonly reasons: readonly Reason[];
}

/**
 * Adds the earlier roles' outputs to `folder`, and applies those that this role builds on. Throws
 * `invalid_input` if one does not apply, which is no fault of this role's holder.
 */
export async function layOutEarlierWork(
  job: RoleFiles,
  trees: Trees,
  folder: string,
): Promise<Patched> {
  const outputs = await layOutOutputs(job, folder, job.earlier);
  const patches = earlierPatches(job.posting, job.role);
  const result = await applyInOrder(job, patches, new Map([...trees, ...outputs]), folder);
  if (result.ok) return result;
  throw new GuildError(
    "invalid_input",
    `An earlier role's patch does not apply. ${result.reasons[0]!.message}`,
    {
      next: "The requester can cancel the mission, and post it with a command rule on that patch.",
    },
  );
}

/** Adds this role's delivered outputs to `folder`, and applies those that are patches. */
export async function layOutOwnWork(
  job: RoleFiles,
  trees: Trees,
  folder: string,
): Promise<Patched | Unpatched> {
  const own = job.role.outputs.map(({ name }) => [name, job.delivered.get(name)!] as const);
  const outputs = await layOutOutputs(job, folder, new Map(own));
  const patches = own.flatMap(([output]) => {
    const target = patchTarget(job, output);
    return target ? [{ output, target }] : [];
  });
  return await applyInOrder(job, patches, new Map([...trees, ...outputs]), folder);
}

async function applyInOrder(
  { posting }: RoleFiles,
  patches: readonly { readonly output: string; readonly target: Target }[],
  before: Trees,
  folder: string,
): Promise<Patched | Unpatched> {
  const trees = new Map(before);
  const changed = new Map<string, string[]>();
  for (const { output, target } of patches) {
    const tree = trees.get(target.name)!;
    const files = new Map(tree.files.map((file) => [file.path, file]));
    const patch = before.get(output)!.files[0]!.bytes;
    const result = await apply(patch, posting.rulesVersion, target, files, tree.skipped, folder);
    if (!result.ok) {
      const named = result.reasons.map((each) => ({
        ...each,
        message: `${output}: ${each.message}`,
      }));
      return { ok: false, reasons: named };
    }
    trees.set(target.name, { ...tree, files: [...files.values()] });
    const paths = new Set([...changed.get(target.name) ?? [], ...result.paths]);
    changed.set(target.name, [...paths].sort());
  }
  return { ok: true, trees, changed };
}

/** What a patch would do to a target's `files`. `null` is a deletion. */
export async function patchChanges(
  patch: Uint8Array,
  version: RulesVersion,
  { name, kind }: Target,
  files: ReadonlyMap<string, TreeFile>,
  skipped: Tree["skipped"] = [],
): Promise<{ readonly ok: true; readonly changes: Map<string, TreeFile | null> } | Unpatched> {
  if (kind === "file" && !files.has(name)) return refused(`another patch deleted ${name}.`);
  const read = (path: string = name): Promise<Uint8Array> =>
    Promise.resolve(files.get(path)!.bytes);
  // In version 1 a clone's links are no part of the tree, so no patch can reach them.
  const seen = [...files.values()].filter(({ link }) => !link || version > 1);
  const pathsOf = (some: TreeFile[]): Set<string> => new Set(some.map(({ path }) => path));
  const tree = patchTree(
    name,
    kind === "file" ? { kind, read } : {
      kind: "folder",
      paths: pathsOf(seen),
      links: pathsOf(seen.filter(({ link }) => link)),
      executables: pathsOf(seen.filter(({ executable }) => executable)),
      read,
    },
  );
  const applied = await applyPatch(patch, tree, version);
  if (!applied.ok) return applied;
  const unread = new Map(skipped.map(({ path, why }) => [path, why]));
  const changes = new Map<string, TreeFile | null>();
  for (const [path, change] of applied.changes) {
    const why = version === 1 && files.get(path)?.link ? "it is a link" : unread.get(path);
    if (why) return refused(`The patch cannot be applied: cannot use ${path}: ${why}`);
    changes.set(
      path,
      change.kind === "deleted" ? null : {
        path,
        bytes: change.bytes,
        executable: change.executable ?? files.get(change.origin ?? "")?.executable ?? false,
        ...change.link && { link: true },
      },
    );
  }
  return { ok: true, changes };
}

/** Changes both `files` and the disk, so that a second patch does not undo the first. */
async function apply(
  patch: Uint8Array,
  version: RulesVersion,
  { name, kind }: Target,
  files: Map<string, TreeFile>,
  skipped: Tree["skipped"],
  folder: string,
): Promise<{ readonly ok: true; readonly paths: string[] } | Unpatched> {
  const applied = await patchChanges(patch, version, { name, kind }, files, skipped);
  if (!applied.ok) return applied;
  const { changes } = applied;
  for (const [path, file] of changes) {
    if (file) files.set(path, file);
    else files.delete(path);
  }
  try {
    await applyChanges(kind === "file" ? folder : folderInside(folder, name), changes);
    return { ok: true, paths: [...changes.keys()] };
  } catch (error) {
    if (!isRefusal(error, "invalid_input")) throw error;
    return refused(`The patch cannot be applied: ${error.message.replaceAll(folder, "")}`);
  }
}

function refused(message: string): Unpatched {
  return { ok: false, reasons: [{ message }] };
}
