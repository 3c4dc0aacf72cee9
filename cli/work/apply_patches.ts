import type { Job } from "../../client/work/job.ts";
import { patchTarget, type Target } from "../../client/work/patch_target.ts";
import { isRefusal } from "../../protocol/errors.ts";
import { applyPatch } from "../../protocol/rules/patch/apply.ts";
import { patchTree } from "../../protocol/rules/patch/rule.ts";
import type { Reason } from "../../protocol/rules/rule.ts";
import { applyChanges, type Content, folderInside } from "../files/write_folder.ts";
import type { Tree } from "./inputs.ts";

type Contents = Map<string, Content>;

/**
 * Applies the role's patches in order, with the code that the hall checked them with. `trees` is
 * what was laid out in `folder`, outputs included. Gives reasons if a patch cannot be applied.
 */
export async function applyPatches(
  job: Job,
  trees: ReadonlyMap<string, Tree>,
  folder: string,
): Promise<readonly Reason[] | undefined> {
  const contents = new Map<string, Contents>();
  for (const [name, { files }] of trees) {
    contents.set(name, new Map(files.map((file) => [file.path, file])));
  }
  for (const { name } of job.role.outputs) {
    const target = patchTarget(job, name);
    if (!target) continue;
    const patch = trees.get(name)!.files[0]!.bytes;
    const reasons = await apply(patch, target, contents.get(target.name)!, folder);
    if (reasons) {
      return reasons.map((reason) => ({ ...reason, message: `${name}: ${reason.message}` }));
    }
  }
  return undefined;
}

/** Changes both `files` and the disk, so that a second patch does not undo the first. */
async function apply(
  patch: Uint8Array,
  { name, kind }: Target,
  files: Contents,
  folder: string,
): Promise<readonly Reason[] | undefined> {
  if (kind === "file" && !files.has(name)) return [{ message: `another patch deleted ${name}.` }];
  const read = (path: string = name): Promise<Uint8Array> =>
    Promise.resolve(files.get(path)!.bytes);
  const tree = patchTree(
    name,
    kind === "file" ? { kind, read } : {
      kind: "folder",
      paths: new Set(files.keys()),
      links: new Set([...files.keys()].filter((path) => files.get(path)!.link)),
      executables: new Set([...files.keys()].filter((path) => files.get(path)!.executable)),
      read,
    },
  );
  const applied = await applyPatch(patch, tree);
  if (!applied.ok) return applied.reasons;
  const changes = new Map<string, Content | null>();
  for (const [path, change] of applied.changes) {
    changes.set(
      path,
      change.kind === "deleted" ? null : {
        bytes: change.bytes,
        executable: change.executable ?? files.get(change.origin ?? "")?.executable,
      },
    );
  }
  for (const [path, content] of changes) {
    if (content) files.set(path, content);
    else files.delete(path);
  }
  try {
    await applyChanges(kind === "file" ? folder : folderInside(folder, name), changes);
    return undefined;
  } catch (error) {
    if (!isRefusal(error, "invalid_input")) throw error;
    return [{ message: `The patch cannot be applied: ${error.message.replaceAll(folder, "")}` }];
  }
}
