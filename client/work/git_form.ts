import { unless } from "../../protocol/errors.ts";
import type { ReadFile } from "../../protocol/mission/files.ts";
import { type Delivered, deliveredOf, materialsOf } from "../../protocol/mission/judge.ts";
import { isNamedAsPatch, targetOf } from "../../protocol/mission/patch_stack.ts";
import type { Posting } from "../../protocol/mission/posting_schema.ts";
import { inGitForm } from "../../protocol/rules/patch/git_form.ts";
import { patchTree } from "../../protocol/rules/patch/rule.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { Material } from "../../protocol/rules/rule.ts";
import type { Mirror } from "../mirror.ts";

interface Named {
  readonly name: string;
  readonly bytes: Uint8Array;
}

/**
 * `outputs` as they are to be sent: each patch in the form that plain `git apply` takes. Any other
 * output, and a patch whose bytes a `digest` rule pins, is given back as it is.
 */
export async function withGitForm<Output extends Named>(
  { posting, delivered, read }: { posting: Posting; delivered: Delivered; read: ReadFile },
  outputs: readonly Output[],
): Promise<Output[]> {
  const formed: Output[] = [];
  for (const output of outputs) {
    const isIt = ({ name }: { name: string }): boolean => name === output.name;
    const role = posting.roles.find(({ outputs }) => outputs.some(isIt));
    const posted = role?.outputs.find(isIt);
    const target = posted && !posted.rules.some(({ rule }) => rule === "digest") &&
      targetOf(posting, posted);
    if (!role || !target || output.bytes.length > LIMITS.fileBytes) {
      formed.push(output);
      continue;
    }
    const given = outputs.find(({ name }) => name === target.name);
    const material: Material | undefined = given
      ? { kind: "file", read: () => Promise.resolve(given.bytes) }
      : (await materialsOf(posting, role, delivered, read)).get(target.name);
    const tree = material?.kind === "file" || material?.kind === "folder"
      ? patchTree(target.name, material)
      : undefined;
    const bytes = await inGitForm(output.bytes, tree, posting.rulesVersion);
    formed.push(bytes === output.bytes ? output : { ...output, bytes });
  }
  return formed;
}

/** The same, in the mission that `mirror` follows. A patch whose target was removed stays as it is. */
export async function withGitFormIn<Output extends Named>(
  mirror: Mirror,
  outputs: readonly Output[],
): Promise<readonly Output[]> {
  const { mission, read } = mirror;
  // The terms tell this much, which spares other work the reading of the posting.
  const mayHavePatch = mission.terms.roles.flatMap((role) => role.outputs).some(({ name, rules }) =>
    isNamedAsPatch(name) || rules.some(({ rule }) => rule === "patch")
  );
  if (!mayHavePatch) return outputs;
  const formed = await mirror.posting()
    .then((posting) => withGitForm({ posting, delivered: deliveredOf(mission), read }, outputs))
    .catch(unless("missing_file"));
  return formed ?? outputs;
}
