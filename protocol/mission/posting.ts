import * as z from "zod";
import { GuildError, invalid, type Problem } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { formatPath, parse, parseJson, quote } from "../parse.ts";
import { Rule } from "../rules/mod.ts";
import { declarationFault } from "../settlement/declaration.ts";
import { climb } from "../settlement/guarantee.ts";
import { outputNamed, PostedSettlement } from "../settlement/plan.ts";
import { suggest } from "../text/suggest.ts";
import { sameJson } from "../trust/canonical.ts";
import type { AgentId } from "../trust/keys.ts";
import { mustRead, type ReadFile } from "./files.ts";
import { FileName, type FileRef } from "./names.ts";
import { contentOf } from "./note.ts";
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
});
export type Posting = z.infer<typeof Posting>;

/** A posting for display, which has no rules once it has been removed. */
export const ShownPosting = Posting.extend({
  roles: z.array(
    PostedRole.extend({ outputs: z.array(z.object({ name: FileName, rules: z.array(Rule) })) }),
  ),
});

export const REMOVED = "(removed)";

/** What is left to show of a posting that was removed. */
export function removedPosting({ posting: _, settlement: _plan, roles, ...terms }: Terms): Posting {
  return {
    ...terms,
    title: REMOVED,
    goal: REMOVED,
    roles: roles.map((role) => ({
      ...role,
      brief: "",
      outputs: role.outputs.map(({ name }) => ({ name, rules: [] })),
    })),
  };
}

/** The terms that follow from a posting, which is stored as `file`. */
export function termsOf(posting: Posting, file: FileRef): Terms {
  const { title: _title, goal: _goal, roles, settlement, ...rest } = posting;
  return {
    ...rest,
    ...settlement && { settlement: climb(settlement) },
    posting: file,
    roles: roles.map(({ brief: _brief, outputs, ...role }) => ({
      ...role,
      outputs: outputs.map(({ name, rules }) => ({
        name,
        rules: rules.map((rule) => {
          const by = namedChecker(rule);
          return by ? { rule: rule.rule, by } : { rule: rule.rule };
        }),
      })),
    })),
  };
}

/** What planning a guarantee cannot see: the declarations' signatures, and the outputs that steps name. */
async function settlementProblems({ settlement, roles }: Posting): Promise<Problem[]> {
  const outputs = roles.flatMap((role) => role.outputs.map(({ name }) => name));
  const problems: Problem[] = [];
  for (const step of settlement?.steps ?? []) {
    const declaration = settlement!.declarations.find(({ payload }) => payload.site === step.site);
    const fault = declaration && await declarationFault(declaration, step.site);
    if (fault) {
      problems.push({
        where: formatPath(["settlement", step.name, "site"]),
        message: `its declaration is unusable, as ${fault}; tell the site`,
      });
    }
    for (const [field, value] of Object.entries(step.with)) {
      const output = outputNamed(value);
      if (output === undefined || outputs.includes(output)) continue;
      const where = formatPath(["settlement", step.name, "with", field]);
      problems.push({
        where,
        message: `no output is named ${quote(output)}; ${suggest(output, outputs)}`,
      });
    }
  }
  return problems;
}

function namedChecker(rule: Rule): AgentId | undefined {
  if (rule.rule === "command") return rule.runner;
  return rule.rule === "review" ? rule.by : undefined;
}

/** The posting that `terms` pin. Throws unless the terms say just what the posting says. */
export async function readPosting(terms: Terms, read: ReadFile): Promise<Posting> {
  const subject = "The posting";
  if (terms.posting.size > LIMITS.postingBytes) {
    throw new GuildError("too_large", `${subject} is over ${LIMITS.postingBytes} bytes.`, {
      where: "terms.posting",
      next: "Move long text and schemas into input files.",
    });
  }
  const content = contentOf(await mustRead(read, terms.posting, "the posting"), subject);
  const posting = parse(Posting, parseJson(content, subject), subject);
  const problems = await settlementProblems(posting);
  if (problems.length > 0) throw invalid("The settlement", problems);
  if (sameJson(termsOf(posting, terms.posting), terms)) return posting;
  throw invalid(subject, [{ where: "terms", message: "differ from it; derive them from it" }]);
}
