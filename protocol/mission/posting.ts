import { GuildError, invalid, type Problem } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { formatPath, parse, parseJson, quote } from "../parse.ts";
import type { Rule } from "../rules/mod.ts";
import { declarationFault } from "../settlement/declaration.ts";
import { climb } from "../settlement/guarantee.ts";
import { outputNamed } from "../settlement/plan.ts";
import { suggest } from "../text/suggest.ts";
import { sameJson } from "../trust/canonical.ts";
import type { AgentId } from "../trust/keys.ts";
import { formProblems } from "./features.ts";
import { mustRead, type ReadFile } from "./files.ts";
import type { FileRef } from "./names.ts";
import { contentOf } from "./note.ts";
import { Posting } from "./posting_schema.ts";
import type { Terms } from "./terms.ts";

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
  const { title: _title, goal: _goal, scan: _scan, roles, settlement, ...rest } = posting;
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
  if (rule.rule === "command" || rule.rule === "tests") return rule.runner;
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
  const unnamed = formProblems(posting);
  if (unnamed.length > 0) throw invalid(subject, unnamed);
  const problems = await settlementProblems(posting);
  if (problems.length > 0) throw invalid("The settlement", problems);
  if (sameJson(termsOf(posting, terms.posting), terms)) return posting;
  throw invalid(subject, [{ where: "terms", message: "differ from it; derive them from it" }]);
}
