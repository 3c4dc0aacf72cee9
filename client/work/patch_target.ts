import { type Target, targetOf } from "../../protocol/mission/patch_stack.ts";
import type { Job } from "./job.ts";

/** What the role's `output` is a patch of, if it is one. */
export function patchTarget(
  { posting, role }: Pick<Job, "posting" | "role">,
  output: string,
): Target | undefined {
  return targetOf(posting, role.outputs.find(({ name }) => name === output)!);
}

/** The input in which the rules of `output` run: the folder or repository that it patches, if any. */
export function patchedFolder(
  job: Pick<Job, "posting" | "role">,
  output: string,
): string | undefined {
  const target = patchTarget(job, output);
  return target?.kind === "file" ? undefined : target?.name;
}
