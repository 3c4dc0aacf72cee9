import type { Input } from "../../protocol/mission/terms.ts";
import type { Job } from "./job.ts";

/** What a patch changes: an input, or another output. */
export type Target = Pick<Input, "name" | "kind">;

/** What `output` is a patch of: by its `patch` rule or, with none, by its file name. */
export function patchTarget(
  { posting, role }: Pick<Job, "posting" | "role">,
  output: string,
): Target | undefined {
  const { rules } = role.outputs.find(({ name }) => name === output)!;
  const rule = rules.find((rule) => rule.rule === "patch");
  if (rule?.target) {
    return posting.inputs.find(({ name }) => name === rule.target) ??
      { name: rule.target, kind: "file" };
  }
  const trees = posting.inputs.filter(({ kind }) => kind !== "file");
  return (rule || /\.(patch|diff)$/i.test(output)) && trees.length === 1 ? trees[0] : undefined;
}
