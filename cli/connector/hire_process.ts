import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { commandArgs, LAUNCHER_VARIABLE } from "../../packaging/layout.ts";
import { type ErrorBody, GuildError } from "../../protocol/errors.ts";
import { clip } from "../../protocol/rules/reasons.ts";
import type { Merged } from "../hire/merge.ts";

const KEPT_LINES = 8;
const LINE_CHARS = 250;
/** How long it may take to stop in good order. */
const GRACE_MS = 10_000;
/** Printed once the tasks are found sound. Its link signs in to the hall, so no model may read it. */
const UNDER_WAY = /^Watch the batch /;

/**
 * A `hire` or `retry` in a process of its own, since they change the current directory and take
 * the terminal. It ends on `stop`, and by itself if this process is killed.
 */
export class HireProcess {
  stage: "starting" | "running" | "ended" = "starting";
  refusal: GuildError | undefined;
  merge: Merged | undefined;
  /** What it said before it began, such as what the tests show. */
  readonly notes: string[] = [];
  /** Its last lines since. They quote helpers and tests. */
  readonly log: string[] = [];
  /** It never rejects. */
  readonly ended: Promise<void>;

  constructor(args: readonly string[], stop: AbortSignal) {
    const child = spawn(Deno.execPath(), [...commandArgs(), ...args, "--json"], {
      env: {
        ...Deno.env.toObject(),
        GUILDHALL_START_IN: Deno.cwd(),
        [LAUNCHER_VARIABLE]: String(Deno.pid),
      },
      stdio: ["ignore", "pipe", "pipe"],
    });
    const end = (): void => {
      child.kill();
      Deno.unrefTimer(Number(setTimeout(() => child.kill("SIGKILL"), GRACE_MS)));
    };
    stop.addEventListener("abort", end);
    createInterface({ input: child.stderr }).on("line", (line) => this.#hear(line));
    const closed = new Promise((done, fail) => child.on("close", done).on("error", fail));
    this.ended = Promise.all([text(child.stdout), closed]).then(([printed]) => {
      const { error, merge }: { error?: ErrorBody; merge?: Merged } = JSON.parse(printed);
      this.merge = merge;
      this.refusal = error && new GuildError(error.code, error.message, error);
    }).catch(() => {
      this.refusal = new GuildError("internal", "The batch's process ended with no answer.", {
        next: "Make the same call again to carry on: nothing is done twice.",
        problems: this.log.map((message) => ({ where: "log", message })),
      });
    }).finally(() => {
      stop.removeEventListener("abort", end);
      this.stage = "ended";
    });
  }

  #hear(line: string): void {
    if (UNDER_WAY.test(line)) {
      if (this.stage !== "starting") return;
      this.stage = "running";
      this.notes.push(...this.log.splice(0));
    } else if (this.log.push(clip(line, LINE_CHARS)) > KEPT_LINES) this.log.shift();
  }
}
