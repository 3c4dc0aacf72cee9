import { join } from "node:path";
import { utf8 } from "../../protocol/text/decode.ts";
import { store } from "../home/stored.ts";
import type { Sandbox } from "../sandbox/kinds.ts";
import { runCommand, type RunOptions, type RunResult } from "../sandbox/run.ts";
import {
  type Heading,
  HEADING_FILE,
  headingOf,
  LOG_LIMITS,
  type LogLimits,
  newRunName,
  partPath,
  runsIn,
} from "./log_files.ts";
import { ReadableLines, secretsOf, type Show } from "./readable_lines.ts";
import { trimAll, trimMission } from "./trim_logs.ts";

/** Reading every mission's sizes is slow, so it waits until this share of the limit is written. */
const TRIM_ALL_SHARE = 1 / 16;

/** What a run is for. */
export interface RunSubject extends Pick<Heading, "role" | "kind" | "attempt"> {
  readonly mission: string;
  readonly show?: Show;
}

/** `runCommand`, with a log if there are `logs`. */
export function runLogged(
  logs: RunLogs | undefined,
  subject: RunSubject,
  sandbox: Sandbox,
  options: RunOptions,
): Promise<RunResult> {
  return logs ? logs.run(subject, sandbox, options) : runCommand(sandbox, options);
}

/** Keeps what commands print, under `folder`. Several processes can share one folder. */
export class RunLogs {
  #bytesSinceTrim = Infinity;

  /** `report` is told where a role's log is, and of a log that cannot be kept. */
  constructor(
    readonly folder: string,
    private readonly report: (line: string) => void = () => {},
    private readonly limits: LogLimits = LOG_LIMITS,
  ) {}

  /** Runs a command. A log that cannot be written never fails the run. */
  async run(subject: RunSubject, sandbox: Sandbox, options: RunOptions): Promise<RunResult> {
    const complain = (error: unknown): undefined => {
      this.report(`This run's log is not kept: ${error instanceof Error ? error.message : error}`);
    };
    const started = await this.#start(subject).catch(complain);
    if (!started) return await runCommand(sandbox, options);
    const { run, heading } = started;
    const lines = new ReadableLines(secretsOf(sandbox), subject.show);
    const parts = new PartWriter(run, this.limits.partBytes, complain);
    const result = await runCommand(sandbox, {
      ...options,
      onOutput(text): void {
        parts.write(lines.add(text));
        options.onOutput?.(text);
      },
    });
    const { ended, code, tail } = result;
    parts.write([...ended === "not_started" ? lines.add(tail) : [], ...lines.finish()]);
    if (!parts.hasFailed) {
      await store(join(run, HEADING_FILE), { ...heading, endedAt: Date.now(), ended, code })
        .then(() => this.#trim(subject.mission, parts.bytes)).catch(complain);
    }
    return result;
  }

  async #start(
    { mission, role, kind, attempt }: RunSubject,
  ): Promise<{ run: string; heading: Heading }> {
    const folder = join(this.folder, mission);
    const earlier = (await Promise.all((await runsIn(folder)).map(headingOf)))
      .filter((each) => each?.role === role && each.kind === kind && each.attempt === attempt);
    const tries = Math.max(0, ...earlier.map((each) => each!.try));
    const heading = { role, kind, attempt, try: tries + 1, startedAt: Date.now(), pid: Deno.pid };
    const run = join(folder, newRunName(heading.startedAt));
    await store(join(run, HEADING_FILE), heading);
    if (kind === "work" && tries === 0) {
      this.report(`The log of ${role} is in ${folder}. Follow it: guildhall logs ${mission} -f`);
    }
    return { run, heading };
  }

  async #trim(mission: string, writtenBytes: number): Promise<void> {
    await trimMission(join(this.folder, mission), this.limits);
    this.#bytesSinceTrim += Math.max(writtenBytes, this.limits.leastRunBytes);
    if (this.#bytesSinceTrim < this.limits.allBytes * TRIM_ALL_SHARE) return;
    this.#bytesSinceTrim = 0;
    await trimAll(this.folder, this.limits);
  }
}

/** Appends whole lines to a run's parts, and keeps the first part and the newest two. */
class PartWriter {
  bytes = 0;
  hasFailed = false;
  #part = 0;
  #partBytes = 0;

  constructor(
    private readonly run: string,
    private readonly mostPartBytes: number,
    private readonly onFailure: (error: unknown) => void,
  ) {}

  write(lines: readonly string[]): void {
    if (this.hasFailed) return;
    try {
      let text = "";
      for (const line of lines) {
        const size = utf8(line).length + 1;
        if (this.#partBytes + size > this.mostPartBytes) {
          this.#append(text);
          [text, this.#partBytes] = ["", 0];
          if (++this.#part > 2) Deno.removeSync(partPath(this.run, this.#part - 2));
        }
        text += `${line}\n`;
        this.#partBytes += size;
        this.bytes += size;
      }
      if (text !== "") this.#append(text);
    } catch (error) {
      this.hasFailed = true;
      this.onFailure(error);
    }
  }

  #append(text: string): void {
    Deno.writeTextFileSync(partPath(this.run, this.#part), text, { append: true, mode: 0o600 });
  }
}
