import type { Run, Runner } from "../../client/follow.ts";
import type { Job } from "../../client/job.ts";
import { isRefusal } from "../../protocol/errors.ts";
import type { Check } from "../../protocol/mission/checks.ts";
import { mustRead } from "../../protocol/mission/files.ts";
import type { Input } from "../../protocol/mission/terms.ts";
import { type CommandRule, DEFAULT_COMMAND_TIMEOUT } from "../../protocol/rules/command.ts";
import { applyPatch } from "../../protocol/rules/diff/apply.ts";
import { patchTree } from "../../protocol/rules/patch.ts";
import type { Reason } from "../../protocol/rules/rule.ts";
import { durationMs } from "../../protocol/text/duration.ts";
import { type Digest, digestOf } from "../../protocol/trust/digest.ts";
import type { Confinement } from "../sandbox_flags.ts";
import { applyChanges, type Content, folderInside } from "../system/folder.ts";
import { runCommand, type RunResult } from "../system/run.ts";
import { layOutInputs, layOutOutputs, patchedInput, type Tree } from "./inputs.ts";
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
      if (!isRefusal(error, "invalid_input", "too_large")) throw error;
      report(`${error.message} ${error.next}`);
      return { obstacle: "its inputs could not be laid out." };
    }
  };
}

async function runRule(
  job: Job,
  { output, index }: Check,
  folder: string,
  confinement: Confinement,
  report: (line: string) => void,
  signal: AbortSignal,
): Promise<Run> {
  const rule = job.role.outputs.find(({ name }) => name === output)!.rules[index] as CommandRule;
  const timeout = rule.timeout ?? DEFAULT_COMMAND_TIMEOUT;
  const target = patchedInput(job, output);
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
    return obstacle(`setup ended with ${setup.ended} ${setup.code}.`, setup);
  }

  const own = job.role.outputs.map(({ name }) => [name, job.delivered.get(name)!] as const);
  await layOutOutputs(job, folder, new Map([...job.earlier, ...own]));
  for (const [name, file] of own) {
    const input = patchedInput(job, name);
    const reasons = input &&
      await apply(await mustRead(job.read, file, name), input, trees.get(input.name)!, folder);
    if (reasons) return verdict("patch_does_not_apply", -1, digestOf(new Uint8Array()), reasons);
  }

  const result = await run(rule.run, false);
  const { ended, code, logDigest, tail, hint } = result;
  if (ended === "exit" && code === 0) return verdict("ok", 0, logDigest, []);
  // A program that the sandbox hides is the runner's own trouble.
  if (ended === "not_started" || ended === "aborted" || hint) {
    return obstacle("its sandbox cannot run the command.", result);
  }
  const what = {
    exit: `exited with ${code}`,
    timeout: `ran past ${timeout}`,
    output_limit: `wrote over ${LOG_BYTES} bytes`,
  }[ended];
  const reasons = [{
    file: output,
    message: `${output}: the command ${what}. Its log ends:\n${tail.slice(-3000).toWellFormed()}`,
  }];
  return ended === "exit"
    ? verdict("nonzero_exit", code, logDigest, reasons)
    : verdict(ended, -1, logDigest, reasons);
}

/** Applies a patch with the code that the hall checked it with. Gives reasons if it cannot. */
async function apply(
  patch: Uint8Array,
  input: Input,
  tree: Tree,
  folder: string,
): Promise<readonly Reason[] | undefined> {
  const files = new Map(tree.files.map((file) => [file.path, file]));
  const read = (path: string = input.name): Promise<Uint8Array> =>
    Promise.resolve(files.get(path)!.bytes);
  const applied = await applyPatch(
    patch,
    patchTree(
      input.name,
      input.kind === "file"
        ? { kind: "file", read }
        : { kind: "folder", paths: new Set(files.keys()), read },
    ),
  );
  if (!applied.ok) return applied.reasons;
  const changes = new Map<string, Content | null>();
  for (const [path, change] of applied.changes) {
    changes.set(
      path,
      change.kind === "deleted" ? null : {
        bytes: change.bytes,
        executable: change.executable ?? files.get(change.origin ?? "")?.executable,
      },
    );
  }
  try {
    await applyChanges(input.kind === "file" ? folder : folderInside(folder, input.name), changes);
    return undefined;
  } catch (error) {
    if (!isRefusal(error, "invalid_input")) throw error;
    return [{ message: `The patch cannot be applied: ${error.message.replaceAll(folder, "")}` }];
  }
}
