import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { Rule } from "../rules/mod.ts";
import { Scan } from "../safety/waivers.ts";
import { PostedSettlement } from "../settlement/plan.ts";
import { FileName } from "./names.ts";
import { RoleTerms, Terms } from "./terms.ts";

export const Title = z.string().min(1).max(LIMITS.titleChars)
  .regex(/^[^\n\r]*$/, "must be one line; move the rest to the goal");
export const Prose = z.string().max(LIMITS.proseChars);
export const Rules = z.array(Rule)
  .min(1, "has no rule, so nothing could check it; add one, such as { rule: review }")
  .max(LIMITS.outputRules);

const PostedRole = RoleTerms.extend({
  brief: Prose,
  outputs: z.array(z.strictObject({ name: FileName, rules: Rules })).min(1).max(LIMITS.roleOutputs),
});
export type PostedRole = z.infer<typeof PostedRole>;

/** A mission in full, with every default filled in and every file named by its digest. */
export const Posting = Terms.omit({ posting: true }).extend({
  title: Title,
  goal: Prose.min(1),
  roles: z.array(PostedRole).max(LIMITS.roles),
  settlement: PostedSettlement.optional(),
  scan: Scan.optional(),
});
export type Posting = z.infer<typeof Posting>;

/** A posting for display, which has no rules once it has been removed. */
export const ShownPosting = Posting.extend({
  roles: z.array(
    PostedRole.extend({ outputs: z.array(z.object({ name: FileName, rules: z.array(Rule) })) }),
  ),
});
