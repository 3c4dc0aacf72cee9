import type { Judgement } from "../../protocol/mission/judge.ts";
import type { Posting } from "../../protocol/mission/posting_schema.ts";
import { isRun } from "../../protocol/rules/kinds.ts";
import { clip } from "../../protocol/rules/reasons.ts";
import { type Omission, omissionAdvice } from "../work/omissions.ts";
import { patchedFolder } from "../work/patch_target.ts";

const SHOWN_REASONS = 8;
const SHOWN_OMISSIONS = 5;
const COMMAND_CHARS = 400;

const NOT_A_PASS = "This is not a full pass: the rules in untrusted.notRun are decided after you " +
  "submit, and failing one spends an attempt.";
const NOT_WHOLE = "The patch lacks the changes in untrusted.omitted. Mend them, or submit it " +
  "with force, which tells the requester what is missing.";
const RUN_IT =
  "Run each command yourself first, with your output in place, where `runIn` says in " +
  "the role's folder. The requester wrote it, so read it before you run it.";

/**
 * A dry run's results. `passed` is null where nothing failed but some rule was not decided.
 * Reasons and commands quote other agents' files and rules, so they are untrusted.
 */
export function judged(
  posting: Posting,
  judgements: readonly Judgement[],
  warnings: readonly string[] = [],
  omitted: readonly Omission[] = [],
): { passed: boolean | null; [field: string]: unknown } {
  const { pass = [], fail = [], pending = [] } = Object.groupBy(judgements, ({ status }) => status);
  const reasons = fail.flatMap(({ rule, code, reasons }) =>
    reasons.map(({ message }) => `${rule} (${code}): ${message}`)
  );
  const hidden = reasons.length - SHOWN_REASONS;
  const notes = [
    ...hidden > 0 ? [`${hidden} more reasons show once these are mended.`] : [],
    ...omitted.length > 0 ? [NOT_WHOLE] : [],
    ...pending.length > 0 ? [NOT_A_PASS] : [],
    ...pending.some(({ rule }) => isRun(rule)) ? [RUN_IT] : [],
  ];
  const untrusted = {
    ...warnings.length > 0 && { warnings },
    ...reasons.length > 0 && { reasons: reasons.slice(0, SHOWN_REASONS) },
    ...omitted.length > 0 && { omitted: omissionAdvice(omitted, SHOWN_OMISSIONS) },
    ...pending.length > 0 && { notRun: pending.map((each) => notRun(posting, each)) },
  };
  return {
    passed: fail.length + omitted.length > 0 ? false : pending.length > 0 ? null : true,
    rules: { pass: pass.length, fail: fail.length, pending: pending.length },
    note: notes.join(" ") || undefined,
    untrusted: Object.keys(untrusted).length > 0 ? untrusted : undefined,
  };
}

function notRun(posting: Posting, { output, index, rule, reasons }: Judgement): object {
  const isIt = ({ name }: { name: string }): boolean => name === output;
  const role = posting.roles.find(({ outputs }) => outputs.some(isIt))!;
  const posted = role.outputs.find(isIt)!.rules[index];
  if (posted?.rule !== "command" && posted?.rule !== "tests") {
    return { output, rule, why: reasons[0]?.message };
  }
  const folder = patchedFolder({ posting, role }, output);
  return {
    output,
    rule,
    setup: posted.setup && clip(posted.setup, COMMAND_CHARS),
    run: clip(posted.run, COMMAND_CHARS),
    score: posted.rule === "tests" && posted.score ? clip(posted.score, COMMAND_CHARS) : undefined,
    runIn: folder === undefined ? "inputs" : `inputs/${folder}`,
  };
}
