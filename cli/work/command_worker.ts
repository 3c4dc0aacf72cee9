import { join } from "node:path";
import type { Job } from "../../client/work/job.ts";
import { omissionAdvice } from "../../client/work/omissions.ts";
import type { Performance } from "../../client/work/role_work.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { Usage } from "../../protocol/mission/usage.ts";
import { decodeText } from "../../protocol/text/decode.ts";
import { encodingNotice } from "../../protocol/text/encoding_notice.ts";
import type { Confinement } from "../commands/sandbox_flags.ts";
import { readInside } from "../files/confined_access.ts";
import type { CommandRun, HarnessRuns, Start } from "../harnesses/harness_runs.ts";
import type { Show } from "../logs/readable_lines.ts";
import { runLogged, type RunLogs } from "../logs/run_logs.ts";
import { blockedNotices } from "../sandbox/blocked.ts";
import { isAboutFiles } from "./inputs.ts";
import { layOutAndSetUp } from "./mission_setup.ts";
import { RoleFolders } from "./role_folders.ts";
import { takeUsage } from "./usage_file.ts";

const QUESTION = "QUESTION.md";

export interface CommandWorkerOptions extends Confinement {
  /** Holds a folder for each role. A retry, also after a restart, finds it as it was left. */
  readonly root: string;
  readonly command: string;
  /** Present if the command is a harness's. */
  readonly harness?: HarnessRuns;
  /** Whether a mission's `setup` is run before the command. */
  readonly runsSetup?: boolean;
  readonly logs?: RunLogs;
  readonly show?: Show;
  report(line: string): void;
}

/** Does roles by running the user's command in a folder. */
export class CommandWorker {
  readonly #folders: RoleFolders;

  constructor(private readonly options: CommandWorkerOptions) {
    this.#folders = new RoleFolders(options);
  }

  readonly perform = async (job: Job, signal: AbortSignal): Promise<Performance> => {
    const { root, runsSetup, report } = this.options;
    const folders = this.#folders;
    const folder = join(root, job.mission, job.role.name);
    let usage: Usage | undefined;
    try {
      if (!runsSetup) await folders.layOut(job, folder, signal);
      const setups = runsSetup
        ? await layOutAndSetUp(job, folder, { ...this.options, folders }, signal)
        : undefined;
      const started = performance.now();
      const { run, trouble, usage: counted } = await this.#run(job, folder, signal);
      const ms = Math.round(performance.now() - started);
      usage = await takeUsage(folder, { ...counted, ms }, report);
      if (signal.aborted) return { usage };
      if (trouble) return { ...trouble, usage };
      if (run.code !== 0) {
        report(
          [`The command's output ends:`, run.tail.trimEnd(), run.hint ?? []].flat().join("\n"),
        );
      }
      const question = await takeQuestion(folder, report);
      // The log stays here: it is the helper's own, and may show its machine.
      if (run.code !== 0) {
        const failure = `The helper's command ended with ${run.ended} ${run.code}.`;
        return { question, failure, usage };
      }
      const { outputs, omitted, notes } = await folders.collect(job, folder, setups);
      for (const line of [...notes, ...omissionAdvice(omitted)]) report(line);
      return { question, outputs, omitted, usage };
    } catch (error) {
      if (!isAboutFiles(error)) throw error;
      report(`${error.message} ${error.next}`);
      return { failure: error.message.replaceAll(root, ""), usage };
    }
  };

  async #run(job: Job, folder: string, signal: AbortSignal): Promise<CommandRun> {
    const { sandbox, command, harness, logs, show, report } = this.options;
    const { mission, attempt, role: { name: role }, posting: { batch } } = job;
    const start: Start = (added) => {
      const env = {
        GUILDHALL_MISSION: job.mission,
        GUILDHALL_ROLE: job.role.name,
        GUILDHALL_ATTEMPT: String(job.attempt),
        ...batch && { GUILDHALL_TASK: batch.task, GUILDHALL_ENTRY: String(batch.entry ?? 1) },
        ...added.env,
      };
      const options = { ...added, command, folder, network: true, signal, env };
      return runLogged(logs, { mission, role, attempt, kind: "work", show }, sandbox, {
        ...options,
        onBlocked: blockedNotices(report),
      });
    };
    return harness ? await harness.run(job, folder, start) : { run: await start({}) };
  }

  /** Removes a mission's folders. */
  readonly clear = (mission: string): Promise<void> =>
    this.#folders.clear(join(this.options.root, mission));
}

async function takeQuestion(
  folder: string,
  report: (line: string) => void,
): Promise<string | undefined> {
  const bytes = await readInside(folder, QUESTION, LIMITS.noteBytes);
  if (!bytes) return undefined;
  await Deno.remove(join(folder, QUESTION));
  const text = decodeText(bytes)?.text.trim();
  const notice = text === undefined
    ? `${QUESTION} is not text, so it was not sent; write it in UTF-8.`
    : encodingNotice(QUESTION, bytes);
  if (notice) report(notice);
  return text || undefined;
}
