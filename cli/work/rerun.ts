import type { RoleFiles } from "../../client/work/job.ts";
import { deliveredOf } from "../../protocol/mission/judge.ts";
import type { Posting } from "../../protocol/mission/posting_schema.ts";
import { shownBy } from "../../protocol/mission/shown.ts";
import { rolesBefore } from "../../protocol/mission/terms.ts";
import type { Evidence } from "../../protocol/receipt/dossier.ts";
import { openDossier } from "../../protocol/receipt/open_dossier.ts";
import { isRun } from "../../protocol/rules/kinds.ts";
import { pinOf } from "../../protocol/rules/tests/rule.ts";
import { type LocalRunner, ruleAt } from "./runner.ts";

/** A runner's pass of accepted work, and what the same rule gives on this machine. */
export interface Rerun {
  readonly role: string;
  readonly output: string;
  readonly rule: string;
  readonly status: "pass" | "fail" | "not_run";
  readonly shown?: string;
  /** Why it failed, or could not run. */
  readonly reasons: readonly string[];
  /** What was left out, as this machine does not have it. It stays the runner's word. */
  readonly without: readonly string[];
}

/** Runs again the `command` and `tests` rules of each accepted role, in a dossier that has passed its audit. */
export async function rerun(
  evidence: Evidence,
  openRunner: (posting: Posting) => Promise<LocalRunner>,
  signal: AbortSignal,
): Promise<Rerun[]> {
  const { mission, posting, read } = await openDossier(evidence);
  const delivered = deliveredOf(mission);
  const due = posting.roles.filter((_, at) => mission.roles[at]?.state.status === "accepted")
    .flatMap((role) =>
      role.outputs.flatMap(({ name: output, rules }) =>
        rules.flatMap(({ rule }, index) => isRun(rule) ? [{ role, output, index, rule }] : [])
      )
    );
  if (due.length === 0) return [];

  await using runner = await openRunner(posting);
  const reruns: Rerun[] = [];
  for (const { role, output, index, rule } of due) {
    const before = rolesBefore(posting.roles, role).flatMap(({ outputs }) => outputs);
    const earlier = new Map(before.map(({ name }) => [name, delivered.get(name)!]));
    const job: RoleFiles = { posting, role, read, earlier, delivered };
    const posted = ruleAt(job, { output, index });
    const without: string[] = [];
    for (const field of posted.rule === "tests" ? ["hidden", "mutants"] as const : []) {
      const pin = posted.rule === "tests" && pinOf(posted[field]);
      if (!pin || await runner.options.withheld?.(pin)) continue;
      without.push(field === "hidden" ? "hidden tests" : "mutants");
    }
    const run = await runner.run(
      job,
      { output, index },
      signal,
      without.length > 0 ? "visible" : "all",
    );
    signal.throwIfAborted();
    reruns.push({
      ...{ role: role.name, output, rule, without },
      ..."result" in run
        ? {
          status: run.result.status,
          shown: shownBy({ rule, ...run.result }),
          reasons: run.reasons.map(({ message }) => message),
        }
        : { status: "not_run", reasons: [run.obstacle] },
    });
  }
  return reruns;
}
