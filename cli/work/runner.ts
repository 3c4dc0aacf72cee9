import type { Run, Runner } from "../../client/hire/follow.ts";
import type { Job } from "../../client/work/job.ts";
import { patchTarget } from "../../client/work/patch_target.ts";
import type { DueRule } from "../../protocol/mission/checks.ts";
import { type CommandRule, DEFAULT_COMMAND_TIMEOUT } from "../../protocol/rules/command.ts";
import type { Reason } from "../../protocol/rules/rule.ts";
import { durationMs } from "../../protocol/text/duration.ts";
import { type Digest, digestOf } from "../../protocol/trust/digest.ts";
import type { Confinement } from "../commands/sandbox_flags.ts";
import { blockedNotices } from "../sandbox/blocked.ts";
import { runCommand, type RunResult } from "../sandbox/run.ts";
import { isAboutFiles, layOutInputs } from "./inputs.ts";
import { lackingProgram, tailToSend } from "./log_reading.ts";
import { layOutEarlierWork, layOutOwnWork } from "./apply_patches.ts";
import { scratch } from "./scratch.ts";

const LOG_BYTES = 8 * 2 ** 20;

/** Runs `command` rules on this machine, each in a fresh folder. */
export function commandRunner(confinement: Confinement, report: (line: string) => void): Runner {
  return async (job, check, signal) => {
    report(`Running the command rule of ${check.output}.`);
    try {
      await using folder = await scratch();
      return await runRule(job, check, folder.path, confinement, report, signal);
    } catch (error) {
      if (!isAboutFiles(error)) throw error;
      report(`${error.message} ${error.next}`);
      return { obstacle: "its inputs could not be laid out." };
    }
  };
}

async function runRule(
  job: Job,
  { output, index }: DueRule,
  folder: string,
  confinement: Confinement,
  report: (line: string) => void,
  signal: AbortSignal,
): Promise<Run> {
  const rule = job.role.outputs.find(({ name }) => name === output)!.rules[index] as CommandRule;
  const timeout = rule.timeout ?? DEFAULT_COMMAND_TIMEOUT;
  const target = patchTarget(job, output);
  const cwd = target && target.kind !== "file" ? target.name : undefined;
  const run = (command: string, network: boolean): Promise<RunResult> =>
    runCommand(confinement.sandbox, {
      command,
      folder,
      cwd,
      network,
      signal,
      timeoutMs: durationMs(timeout),
      maxOutputBytes: LOG_BYTES,
      onBlocked: blockedNotices(report),
    });
  const obstacle = (what: string, { tail, hint }: RunResult): Run => {
    if (!signal.aborted) {
      report([`The runner is held up: ${what}`, tail.trimEnd(), hint ?? []].flat().join("\n"));
    }
    return { obstacle: what };
  };
  const verdict = (code: string, exit: number, log: string, reasons: readonly Reason[]): Run => ({
    result: {
      output,
      index,
      status: exit === 0 ? "pass" : "fail",
      code,
      ran: { exit, log: log as Digest },
    },
    reasons,
  });

  // No helper's file is there yet while the network is.
  const trees = await layOutInputs(job, folder, confinement, signal);
  const setup = rule.setup === undefined ? undefined : await run(rule.setup, true);
  if (setup && setup.code !== 0) {
    return obstacle(`setup ${howItEnded(setup, timeout)}.`, setup);
  }

  const earlier = await layOutEarlierWork(job, trees, folder);
  const own = await layOutOwnWork(job, earlier.trees, folder);
  if (!own.ok) return verdict("patch_does_not_apply", -1, digestOf(new Uint8Array()), own.reasons);

  const result = await run(rule.run, false);
  const { ended, code, logDigest } = result;
  if (ended === "exit" && code === 0) return verdict("ok", 0, logDigest, []);
  if (ended === "not_started" || ended === "aborted") {
    return obstacle("its sandbox cannot run the command.", result);
  }
  const lacking = await lackingProgram(result, rule.run, trees, (probe) => run(probe, false));
  if (lacking) return obstacle(`it lacks the program ${lacking}.`, result);
  const tail = tailToSend(result.tail, confinement.sandbox.env);
  const what = howItEnded(result, timeout);
  const reasons = [{
    file: output,
    message: `${output}: the command ${what}. ${
      tail ? `Its log ends:\n${tail}` : "It wrote nothing."
    }`,
  }];
  return ended === "exit"
    ? verdict("nonzero_exit", code, logDigest, reasons)
    : verdict(ended, -1, logDigest, reasons);
}

function howItEnded({ ended, code }: RunResult, timeout: string): string {
  return {
    exit: `exited with ${code}`,
    timeout: `ran past ${timeout}`,
    output_limit: `wrote over ${LOG_BYTES} bytes`,
    aborted: "was stopped",
    not_started: "could not be started",
  }[ended];
}
