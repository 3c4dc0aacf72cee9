import type { Run, Runner } from "../../client/hire/follow.ts";
import type { Job, RoleFiles } from "../../client/work/job.ts";
import type { DueRule } from "../../protocol/mission/checks.ts";
import type { Rule } from "../../protocol/rules/mod.ts";
import { listed } from "../../protocol/rules/reasons.ts";
import { shortfallUnder } from "../../protocol/rules/tests/counts.ts";
import type { TestsRule } from "../../protocol/rules/tests/rule.ts";
import type { RunLogs } from "../logs/run_logs.ts";
import { blockedNotices } from "../sandbox/blocked.ts";
import { type Parts, Tester, type TesterOptions } from "../testing/tester.ts";
import { runCommandRule } from "./command_rule.ts";
import { isAboutFiles } from "./inputs.ts";
import { tailToSend } from "./log_reading.ts";
import { Obstacle } from "./obstacle.ts";

type RuleAt = Pick<DueRule, "output" | "index">;

export function ruleAt({ role }: Pick<RoleFiles, "role">, { output, index }: RuleAt): Rule {
  return role.outputs.find(({ name }) => name === output)!.rules[index]!;
}

export interface RunnerOptions extends TesterOptions {
  /** Whether to report trouble alone, and not each run. */
  readonly isQuiet?: boolean;
}

/** Runs `command` and `tests` rules on this machine, in the sandbox. */
export class LocalRunner implements AsyncDisposable {
  readonly options: RunnerOptions;
  readonly tester: Tester;

  constructor(
    options: RunnerOptions,
    private readonly report: (line: string) => void,
    private readonly logs?: RunLogs,
  ) {
    this.options = { ...options, onBlocked: blockedNotices(report) };
    this.tester = new Tester(this.options);
  }

  readonly run = (async (
    job: RoleFiles | Job,
    at: RuleAt,
    signal: AbortSignal,
    parts: Parts = "all",
  ): Promise<Run> => {
    const { output, index } = at;
    const rule = ruleAt(job, at);
    if (!this.options.isQuiet) this.report(`Running the ${rule.rule} rule of ${output}.`);
    try {
      if (rule.rule === "tests") return await this.#runTests(job, at, rule, { signal, parts });
      if (rule.rule !== "command") throw new Error(`Cannot run a ${rule.rule} rule`);
      return await runCommandRule({
        job,
        output,
        index,
        rule,
        confinement: this.options,
        signal,
        // A job's attempt is the next one, and this is a check of the last.
        log: this.logs && "mission" in job
          ? {
            logs: this.logs,
            subject: { mission: job.mission, role: job.role.name, attempt: job.attempt - 1 },
          }
          : undefined,
      });
    } catch (error) {
      if (error instanceof Obstacle) {
        const lines = [`The runner is held up: ${error.message}`, ...error.details];
        if (!signal.aborted) this.report(lines.join("\n"));
        return { obstacle: error.message };
      }
      if (!isAboutFiles(error)) throw error;
      this.report(`${error.message} ${error.next}`);
      return { obstacle: "its inputs could not be laid out." };
    }
  }) satisfies Runner;

  [Symbol.asyncDispose](): Promise<void> {
    return this.tester[Symbol.asyncDispose]();
  }

  async #runTests(
    job: RoleFiles,
    { output, index }: RuleAt,
    rule: TestsRule,
    { signal, parts }: { signal: AbortSignal; parts: Parts },
  ): Promise<Run> {
    const { finding, counts, score, flaky } = await this.tester.judge(
      { job, output, rule },
      parts,
      signal,
    );
    // Such as when the one test to fix has turned out to be flaky.
    const shortfall = !finding && parts === "all" && shortfallUnder(rule, counts!, score);
    if (shortfall) throw new Obstacle(`its tests cannot show that the work is done: ${shortfall}.`);
    const reasons = finding?.messages.map((message) => (
      { file: output, message: `${output}: ${tailToSend(message, this.options.sandbox.env)}` }
    ));
    return {
      result: {
        output,
        index,
        status: finding ? "fail" : "pass",
        code: finding?.code ?? "ok",
        counts,
        ...score && { score },
      },
      reasons: reasons ?? [],
      remark: flaky.length > 0
        ? `These tests are flaky, and count for nothing: ${listed(flaky)}.`
        : undefined,
    };
  }
}
