import { targetOf } from "../../../protocol/mission/patch_stack.ts";
import type { Posting } from "../../../protocol/mission/posting_schema.ts";
import { RULE_KINDS } from "../../../protocol/rules/kinds.ts";
import type { Rule } from "../../../protocol/rules/mod.ts";
import { listed } from "../../../protocol/rules/reasons.ts";
import { keyColumns, sameColumn } from "../../../protocol/rules/records/keys.ts";
import { sourceOf } from "../encoding_warnings.ts";

/** A warning if some input is read by no rule. A runner or a reviewer has every input. */
export function unreadInputWarnings(posting: Posting): string[] {
  const outputs = posting.roles.flatMap(({ outputs }) => outputs);
  const rules = outputs.flatMap(({ rules }) => rules);
  if (rules.length === 0 || rules.some(({ rule }) => RULE_KINDS[rule].by === "party")) return [];
  const patches = outputs.filter(({ rules }) => rules.some(({ rule }) => rule === "patch"));
  const read = new Set([
    ...rules.map(sourceOf),
    ...patches.map((output) => targetOf(posting, output)?.name),
  ]);
  const unread = posting.inputs.map(({ name }) => name).filter((name) => !read.has(name));
  if (unread.length === 0) return [];
  const [inputs, them] = unread.length === 1 ? ["input", "it"] : ["inputs", "them"];
  return [
    `No rule reads the ${inputs} ${listed(unread)}, so work that ignores ${them} can pass. ` +
    "Unless that is meant, add a covers, quotes or translation rule with that source, or a review.",
  ];
}

/** A warning for each column that one role must keep, and that an earlier one need not deliver. */
export function unpromisedColumnWarnings({ roles }: Posting): string[] {
  const outputs = roles.flatMap(({ name: role, outputs }) => outputs.map((o) => ({ ...o, role })));
  return outputs.flatMap(({ name, role, rules }) =>
    rules.flatMap((rule) => {
      if (rule.rule !== "covers" || !rule.keep) return [];
      const source = outputs.find((other) => other.name === rule.source && other.role !== role);
      // What a schema requires cannot be told without running it.
      if (!source || source.rules.some(({ rule }) => rule === "schema")) return [];
      const promised = source.rules.flatMap(columnsOf);
      const open = rule.keep.filter((column) => !promised.some((has) => sameColumn(has, column)));
      if (open.length === 0) return [];
      return [
        `${name} must keep ${listed(open)} of ${source.name}, whose own rules ask for no such ` +
        `column, so ${role} could fail for what ${source.role} left out. Add it to a table rule there.`,
      ];
    })
  );
}

/** The columns that `rule` names in its output. */
export function columnsOf(rule: Rule): readonly string[] {
  switch (rule.rule) {
    case "table":
      return [...keyColumns(rule.key), ...Object.keys(rule.columns ?? {})];
    case "covers":
      return [...keyColumns(rule.key), ...rule.keep ?? []];
    case "answers":
      return [...keyColumns(rule.key), rule.field];
    case "quotes":
      return rule.file === undefined ? [rule.field] : [rule.field, rule.file];
    default:
      return [];
  }
}
