import type { Prepared } from "../../client/hire/prepare.ts";
import type { RoleFiles } from "../../client/work/job.ts";
import { GuildError, type Problem } from "../../protocol/errors.ts";
import { formatPath } from "../../protocol/parse.ts";
import type { Rule } from "../../protocol/rules/mod.ts";
import { counted, listed } from "../../protocol/rules/reasons.ts";
import type { Survey } from "../testing/examination.ts";
import { runUnpatched } from "./command_rule.ts";
import { lackingResource } from "./log_reading.ts";
import { Obstacle } from "./obstacle.ts";
import type { LocalRunner } from "./runner.ts";

/** What a mission's runner finds before anyone is hired. */
export interface BaselineReport {
  readonly rules: readonly (Omit<Survey, "faults"> & { role: string; output: string })[];
  /** Why the mission is unsound. */
  readonly problems: readonly Problem[];
  readonly lines: readonly string[];
}

export interface BaselineOptions {
  readonly signal: AbortSignal;
  /** Whether to run the tests even if their baseline is cached. */
  readonly fresh: boolean;
  /** The kinds of rule to run. */
  readonly kinds: readonly Rule["rule"][];
}

/** Runs a mission's tests and commands on the unpatched tree. */
export async function checkBaseline(
  { posting, parcel }: Pick<Prepared, "posting" | "parcel">,
  runner: LocalRunner,
  { signal, fresh, kinds }: BaselineOptions,
): Promise<BaselineReport> {
  const rules: BaselineReport["rules"][number][] = [];
  const problems: Problem[] = [];
  const lines: string[] = [];
  for (const role of posting.roles) {
    const none = new Map();
    const job: RoleFiles = { posting, role, read: parcel.read, earlier: none, delivered: none };
    for (const { name: output, rules: posted } of role.outputs) {
      for (const [index, rule] of posted.entries()) {
        if (!kinds.includes(rule.rule)) continue;
        const refuse = (message: string, path: readonly PropertyKey[] = []): number =>
          problems.push({
            where: formatPath(["roles", role.name, "outputs", output, index, ...path]),
            message,
          });
        try {
          if (role.after.length > 0) {
            lines.push(
              `${output}: its ${rule.rule} rule has no baseline until earlier roles are done.`,
            );
          } else if (rule.rule === "tests") {
            const { faults, ...survey } = await runner.tester.survey(
              { job, output, rule },
              signal,
              fresh,
            );
            for (const { path, message } of faults) refuse(message, path);
            rules.push({ role: role.name, output, ...survey });
            lines.push(...surveyLines(output, survey));
          } else if (rule.rule === "command") {
            const confinement = runner.options;
            const run = await runUnpatched({ job, output, index, rule, confinement, signal });
            const lacking = lackingResource(run);
            if (lacking) throw new Obstacle(`the command lacks ${lacking}.`, run);
            lines.push(`${output}: before any work, its command exits with ${run.code}.`);
            const isAlone = role.outputs.flatMap(({ rules }) => rules)
              .every((other) => other === rule || other.rule === "patch");
            if (run.code === 0 && isAlone) refuse(COMMAND_PASSES);
          }
        } catch (error) {
          if (!(error instanceof Obstacle)) throw error;
          signal.throwIfAborted();
          const log = error.details.join("\n").split("\n").slice(-SHOWN_LINES);
          refuse([`cannot run: ${error.message}`, ...log].join("\n    "));
        }
      }
    }
  }
  return { rules, problems, lines };
}

const SHOWN_LINES = 15;
const COMMAND_PASSES = "exits 0 before any work, so doing nothing would pass; make it fail " +
  "first, or use a tests rule with fix: [] for a task that only keeps the suite green";

/** The refusal of a mission that the baseline shows to be unsound. */
export function unsound(problems: readonly Problem[], next: string): GuildError {
  return new GuildError("invalid_input", "The mission is unsound, so nobody was hired.", {
    where: problems[0]?.where,
    problems: [...problems],
    next,
  });
}

function surveyLines(output: string, survey: Omit<Survey, "faults">): string[] {
  const { toFix, toKeep, hidden, mutants, flaky } = survey;
  const parts = [
    `${toFix.length} to fix`,
    `${toKeep} to keep`,
    ...hidden > 0 ? [`${hidden} hidden`] : [],
    ...mutants > 0 ? [counted(mutants, "mutant")] : [],
  ];
  return [
    `${output}: before any work, its tests show ${parts.join(", ")}.`,
    ...toFix.length > 0 ? [`  To fix: ${listed(toFix, 5)}`] : [],
    ...flaky.length > 0 ? [`  Flaky, and so counting for nothing: ${listed(flaky)}`] : [],
  ];
}
