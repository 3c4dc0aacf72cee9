import { applyPatch } from "../rules/patch/apply.ts";
import type { Change } from "../rules/patch/changes.ts";
import { patchTree } from "../rules/patch/rule.ts";
import type { Material, Materials } from "../rules/rule.ts";
import type { RulesVersion } from "../versions.ts";
import type { RolePatch } from "./patch_stack.ts";

type Patchable = Extract<Material, { kind: "file" | "folder" }>;

/**
 * The material `name`, with those of `patches` that change it applied. It stops at a patch that is
 * not delivered, or that only a runner has seen apply and the rule does not, and `lacks` names it.
 */
export async function stackedMaterial(
  name: string,
  patches: readonly RolePatch[],
  materials: Materials,
  version: RulesVersion,
): Promise<Material> {
  const posted = materials.get(name)!;
  if (posted.kind !== "file" && posted.kind !== "folder") return posted;
  let material: Patchable = posted;
  for (const { output } of patches.filter(({ target }) => target.name === name)) {
    const patch = materials.get(output);
    const applied = patch?.kind === "file" &&
      await applyPatch(await patch.read(), patchTree(name, material), version);
    if (!applied || !applied.ok) return { ...material, lacks: output };
    material = changed(name, material, applied.changes);
  }
  return material;
}

function changed(name: string, base: Patchable, changes: ReadonlyMap<string, Change>): Patchable {
  const read = (path: string): Promise<Uint8Array> => {
    const change = changes.get(path);
    if (!change) return base.read(path);
    return Promise.resolve(change.kind === "written" ? change.bytes : new Uint8Array());
  };
  if (base.kind === "file") return { kind: "file", read: () => read(name) };
  const [paths, links, executables] = [
    new Set(base.paths),
    new Set(base.links),
    new Set(base.executables),
  ];
  for (const [path, change] of changes) {
    for (const set of [paths, links, executables]) set.delete(path);
    if (change.kind === "deleted") continue;
    paths.add(path);
    if (change.link) links.add(path);
    else if (change.executable ?? base.executables.has(change.origin!)) executables.add(path);
  }
  return { kind: "folder", paths, links, executables, read };
}
