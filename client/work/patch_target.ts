import { type Target, targetOf } from "../../protocol/mission/patch_stack.ts";
import type { Job } from "./job.ts";

/** What the role's `output` is a patch of, if it is one. */
export function patchTarget(
  { posting, role }: Pick<Job, "posting" | "role">,
  output: string,
): Target | undefined {
  return targetOf(posting, role.outputs.find(({ name }) => name === output)!);
}
