import type { Job } from "../../client/work/job.ts";
import type { Performance } from "../../client/work/role_work.ts";
import type { GuildError } from "../../protocol/errors.ts";
import type { Usage } from "../../protocol/mission/usage.ts";
import { plainText } from "../output/plain_text.ts";
import type { RunOptions, RunResult } from "../sandbox/run.ts";
import { refusal } from "./choice.ts";
import { setAsideNotice, TASK, trustedInstructions } from "./prompt.ts";
import type { ReadyHarness } from "./readiness.ts";
import { putBack, setAside } from "./set_aside.ts";
import { Transcript, troubleOf } from "./transcript.ts";

/** Failures in a row that stop a helper. A brief can cause the second kind, so one role cannot. */
const MOST_FAILURES = { unanswered: 3, any: 6 };
/** Some harnesses print the whole message again for each new word of it. */
const OUTPUT_BYTES = 2 ** 32;
const CAUSE_CHARACTERS = 600;

/** Starts the command, with what a harness adds to the options. */
export type Start = (
  options: Pick<RunOptions, "env" | "onOutput" | "maxOutputBytes">,
) => Promise<RunResult>;

export interface CommandRun {
  readonly run: RunResult;
  readonly usage?: Usage;
  /** Present if the run failed, whatever its exit code. */
  readonly trouble?: Pick<Performance, "failure" | "busy" | "halt">;
}

/** Runs one harness role after role, and tells its own failures from a role's. */
export class HarnessRuns {
  #failures = { unanswered: 0, any: 0 };

  constructor(
    private readonly ready: Pick<ReadyHarness, "name" | "harness" | "choice">,
    private readonly options: { trustInstructions?: boolean; report(line: string): void },
  ) {}

  async run(job: Job, folder: string, start: Start): Promise<CommandRun> {
    const { name, harness, choice: { model } } = this.ready;
    const { trustInstructions } = this.options;
    const hidden = (harness.setAside ?? []).filter((each) => !trustInstructions || each[0] === "/");
    // The mission's id keeps the suffix from being that of a file which the mission brought.
    const suffix = `.data-${job.mission.slice(-8)}`;
    const transcript = new Transcript(harness.read);

    await putBack(folder, suffix);
    const prompt = [
      TASK,
      ...hidden.length > 0 ? setAsideNotice(await setAside(folder, hidden, suffix), suffix) : [],
      ...trustInstructions ? await trustedInstructions(job, folder) : [],
    ];
    const run = await start({
      env: { GUILDHALL_PROMPT: prompt.join("\n\n") },
      onOutput: transcript.add,
      maxOutputBytes: OUTPUT_BYTES,
    });
    if (hidden.length > 0) await putBack(folder, suffix);
    transcript.add("\n");

    const usage = { harness: name, ...model && { model }, ...transcript.usage };
    if (run.ended === "aborted") return { run, usage };
    if (run.code !== 0 || transcript.error) {
      return { run, usage, trouble: this.#trouble(run, transcript) };
    }
    this.#failures = { unanswered: 0, any: 0 };
    return { run, usage };
  }

  /** The cause stays on this machine: a provider's message can name the account. */
  #trouble(run: RunResult, { error, answered }: Transcript): CommandRun["trouble"] {
    const { name, harness, choice: { key } } = this.ready;
    const cause = error
      ? plainText(error).slice(0, CAUSE_CHARACTERS)
      : `${run.ended} ${run.code}\n${run.tail.trim().slice(-CAUSE_CHARACTERS)}`.trim();
    // With no reader, the last line is all that there is to go by.
    const kind = troubleOf(harness.read ? error : run.tail.trim().split("\n").at(-1)!);
    this.options.report([`${name} failed: ${cause}`, run.hint ?? []].flat().join("\n"));
    if (kind === "busy") return { busy: true };

    const failure = "The helper's harness failed.";
    const stop = (why: string, next: string): { failure: string; halt: GuildError } => (
      { failure, halt: refusal(`${why}, so this helper stops. The cause: ${cause}`, next) }
    );
    if (kind === "credential") {
      return stop(
        `The provider refuses ${key}`,
        "Check that credential and its account's balance.",
      );
    }
    const { unanswered, any } = this.#failures = {
      unanswered: answered || !harness.read ? 0 : this.#failures.unanswered + 1,
      any: this.#failures.any + 1,
    };
    return unanswered < MOST_FAILURES.unanswered && any < MOST_FAILURES.any ? { failure } : stop(
      `${name} failed ${any} times in a row`,
      run.hint ?? `Mend that, and try it with: guildhall try MISSION --with ${name}`,
    );
  }
}
