import type { Run } from "../../client/hire/follow.ts";
import type { RoleFiles } from "../../client/work/job.ts";
import { patchedFolder } from "../../client/work/patch_target.ts";
import type { DueRule } from "../../protocol/mission/checks.ts";
import { type CommandRule, DEFAULT_COMMAND_TIMEOUT } from "../../protocol/rules/command.ts";
import type { Reason } from "../../protocol/rules/rule.ts";
import { durationMs } from "../../protocol/text/duration.ts";
import { type Digest, digestOf } from "../../protocol/trust/digest.ts";
import type { Confinement } from "../commands/sandbox_flags.ts";
import type { RunLogs, RunSubject } from "../logs/run_logs.ts";
import { runCommand, type RunOptions, type RunResult } from "../sandbox/run.ts";
import { layOutEarlierWork, layOutOwnWork } from "./apply_patches.ts";
import { layOutInputs, type Tree } from "./inputs.ts";
import { lackingProgram, lackingResource, tailToSend } from "./log_reading.ts";
import { expectRan, howItEnded, Obstacle } from "./obstacle.ts";
import { scratch } from "./scratch.ts";

const LOG_BYTES = 8 * 2 ** 20;

/** One `command` rule of one role, and where it runs. */
export interface CommandCase extends Pick<DueRule, "output" | "index"> {
  readonly job: RoleFiles;
  readonly rule: CommandRule;
  readonly confinement: Confinement & Pick<RunOptions, "onBlocked">;
  readonly signal: AbortSignal;
  /** Where to keep the output of its setup and its command, for a mission that is posted. */
  readonly log?: { readonly logs: RunLogs; readonly subject: Omit<RunSubject, "kind"> };
}

/** Runs the rule on the role's outputs, in a fresh folder. Throws an `Obstacle` if it cannot. */
export async function runCommandRule(given: CommandCase): Promise<Run> {
  const { job, output, index, confinement } = given;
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

  await using folder = await scratch();
  const trees = await setUp(given, folder.path);
  const own = await layOutOwnWork(job, trees, folder.path);
  if (!own.ok) return verdict("patch_does_not_apply", -1, digestOf(new Uint8Array()), own.reasons);

  const result = await runIn(given, folder.path, trees);
  const { ended, code, logDigest } = result;
  if (ended === "exit" && code === 0) return verdict("ok", 0, logDigest, []);
  const lacking = lackingResource(result);
  if (lacking && lacking === lackingResource(await runUnpatched({ ...given, log: undefined }))) {
    throw new Obstacle(`the command lacks ${lacking}, with the work and without it.`, result);
  }
  const tail = tailToSend(result.tail, confinement.sandbox.env);
  const reasons = [{
    file: output,
    message: `${output}: the command ${howItEnded(result, timeoutOf(given), LOG_BYTES)}. ${
      tail ? `Its log ends:\n${tail}` : "It wrote nothing."
    }`,
  }];
  return ended === "exit"
    ? verdict("nonzero_exit", code, logDigest, reasons)
    : verdict(ended, -1, logDigest, reasons);
}

/** Runs the rule on the tree that the role starts from. Throws an `Obstacle` if it cannot. */
export async function runUnpatched(given: CommandCase): Promise<RunResult> {
  await using folder = await scratch();
  return await runIn(given, folder.path, await setUp(given, folder.path));
}

/** No helper's file is there yet while the network is. */
async function setUp(given: CommandCase, folder: string): Promise<ReadonlyMap<string, Tree>> {
  const { job, rule, confinement, signal } = given;
  const trees = await layOutInputs(job, folder, confinement, signal);
  const setup = rule.setup === undefined
    ? undefined
    : await run(given, folder, rule.setup, "setup");
  if (setup && setup.code !== 0) {
    throw new Obstacle(`setup ${howItEnded(setup, timeoutOf(given), LOG_BYTES)}.`, setup);
  }
  return (await layOutEarlierWork(job, trees, folder)).trees;
}

async function runIn(
  given: CommandCase,
  folder: string,
  trees: ReadonlyMap<string, Tree>,
): Promise<RunResult> {
  const { job: { posting }, rule } = given;
  const result = await run(given, folder, rule.run, "rule");
  expectRan(result);
  const inputs = new Map(posting.inputs.map(({ name }) => [name, trees.get(name)!]));
  const probe = (command: string): Promise<RunResult> =>
    run({ ...given, log: undefined }, folder, command, "rule");
  const lacking = await lackingProgram(result, rule.run, inputs, probe);
  if (lacking) throw new Obstacle(`it lacks the program ${lacking}.`, result);
  return result;
}

function run(
  given: CommandCase,
  folder: string,
  command: string,
  kind: "setup" | "rule",
): Promise<RunResult> {
  const { job, output, confinement, signal, log } = given;
  const options = {
    command,
    folder,
    cwd: patchedFolder(job, output),
    network: kind === "setup",
    signal,
    timeoutMs: timeoutOf(given),
    maxOutputBytes: LOG_BYTES,
    onBlocked: confinement.onBlocked,
  };
  const { sandbox } = confinement;
  return log
    ? log.logs.run({ ...log.subject, kind }, sandbox, options)
    : runCommand(sandbox, options);
}

function timeoutOf({ rule }: CommandCase): number {
  return durationMs(rule.timeout ?? DEFAULT_COMMAND_TIMEOUT)!;
}
