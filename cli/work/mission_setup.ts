import * as z from "zod";
import type { Job } from "../../client/work/job.ts";
import { patchedFolder } from "../../client/work/patch_target.ts";
import { DEFAULT_COMMAND_TIMEOUT } from "../../protocol/rules/command.ts";
import { durationMs } from "../../protocol/text/duration.ts";
import { folderInside } from "../files/confined_access.ts";
import { entryAt } from "../files/paths.ts";
import { SetupChanges } from "../files/setup_changes.ts";
import { readStored, store } from "../home/stored.ts";
import { runLogged, type RunLogs } from "../logs/run_logs.ts";
import { blockedNotices } from "../sandbox/blocked.ts";
import type { Sandbox } from "../sandbox/kinds.ts";
import type { RunOptions, RunResult } from "../sandbox/run.ts";
import { forMissionCommands } from "../sandbox/sandbox.ts";
import { blockQuote } from "./brief.ts";
import type { RoleFolders } from "./role_folders.ts";

/** Kept beside the role's folder, where no command can change it. Empty until the setup ends. */
const SetupRecord = z.object({
  done: z.object({
    passed: z.boolean(),
    changes: z.array(z.tuple([z.string(), SetupChanges])),
  }).optional(),
});

/** A `command` or `tests` rule, and the folder under `inputs/` where it runs. */
interface Check {
  readonly run: string;
  readonly setup?: string;
  readonly timeout?: string;
  readonly cwd?: string;
}

/**
 * Lays out a role's folder and, if it is new, runs the mission's setups there. Gives what they did
 * to each input. They never run where a model has worked, since they have more of the network.
 */
export async function layOutAndSetUp(
  job: Job,
  folder: string,
  options: { folders: RoleFolders; sandbox: Sandbox; logs?: RunLogs; report(line: string): void },
  signal: AbortSignal,
): Promise<Map<string, SetupChanges>> {
  const { folders, sandbox, logs, report } = options;
  const checks = checksOf(job);
  const path = `${folder}.setup.json`;
  let record = await readStored(path, SetupRecord);
  if (record && !record.done) await folders.clear(folder);
  if (checks.some(({ setup }) => setup !== undefined) && !entryAt(folder)) {
    await store(path, {});
    await folders.layOut(job, folder, signal);
    const subject = {
      mission: job.mission,
      role: job.role.name,
      attempt: job.attempt,
      kind: "setup",
    } as const;
    const run = (how: RunOptions): Promise<RunResult> =>
      runLogged(logs, subject, forMissionCommands(sandbox), how);
    const passed = await runSetups(checks, folder, run, report, signal);
    if (signal.aborted) return new Map();
    record = { done: { passed, changes: [...await folders.changesSoFar(job, folder)] } };
    await store(path, record);
  }
  await folders.layOut(job, folder, signal, adviceOn(checks, record?.done?.passed));
  return new Map(record?.done?.changes);
}

function checksOf(job: Job): Check[] {
  return job.role.outputs.flatMap(({ name, rules }) => {
    const cwd = patchedFolder(job, name);
    return rules.flatMap((rule) => "run" in rule ? [{ ...rule, cwd }] : []);
  });
}

async function runSetups(
  checks: readonly Check[],
  folder: string,
  run: (options: RunOptions) => Promise<RunResult>,
  report: (line: string) => void,
  signal: AbortSignal,
): Promise<boolean> {
  const distinct = new Map(checks.map((check) => [`${check.cwd}/${check.setup}`, check]));
  let passed = true;
  for (const { setup, cwd, timeout = DEFAULT_COMMAND_TIMEOUT } of distinct.values()) {
    if (setup === undefined) continue;
    report("Running the mission's setup.");
    const { ended, code, tail, hint } = await run({
      command: setup,
      // As for a runner, it sees the inputs alone, and so cannot rewrite the brief.
      folder: folderInside(folder, "inputs"),
      cwd,
      network: true,
      timeoutMs: durationMs(timeout),
      signal,
      onBlocked: blockedNotices(report),
    });
    if (code === 0 || signal.aborted) continue;
    passed = false;
    const what = `The setup ended with ${ended} ${code}, so the work goes on without it:`;
    report([what, tail.trimEnd(), hint ?? []].flat().join("\n"));
  }
  return passed;
}

/** For the brief. `passed` is absent if no setup was run. */
function adviceOn(checks: readonly Check[], passed: boolean | undefined): string[] {
  if (checks.length === 0) return [];
  const outcome = passed
    ? "The mission's `setup` has been run here. Do not run it again: you may not be able to reach " +
      "a registry. What it made is left out of a patch that is made from your changes."
    : "The mission's `setup` failed on this machine, so the tests may not run here.";
  return [
    "## Running the tests",
    ...passed === undefined ? [] : [outcome],
    ...checks.map(({ run, cwd }) => `In \`inputs/${cwd ?? ""}\`, run:\n${blockQuote(run)}`),
    "They are run for the verdict with your patches applied, and your other outputs beside the " +
    "inputs.",
  ];
}
