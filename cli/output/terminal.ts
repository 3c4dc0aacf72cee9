import { type ErrorCode, GuildError, type Problem } from "../../protocol/errors.ts";
import { formatPath } from "../../protocol/parse.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { visibleText } from "../../protocol/text/visible.ts";

const EXIT_CODES: Partial<Record<ErrorCode, number>> = {
  bad_evidence: 1,
  unreachable: 3,
  busy: 3,
  internal: 3,
};

/** The longest line that a terminal hands over, so that no part of one is left for the next. */
const LINE_BYTES = 4096;
const USUAL_ROWS = 24;

/** What a command shows. Other people's text passes through here, so escapes are written out. */
export class Terminal {
  exitCode = 0;
  #answered = false;
  #stop: AbortController | undefined;
  #live: readonly string[] = [];
  #isAsking = false;

  constructor(readonly json: boolean) {}

  /** Aborts on the first interrupt, so that the command can stop in good order. */
  get interrupted(): AbortSignal {
    if (this.#stop) return this.#stop.signal;
    const stop = this.#stop = new AbortController();
    const signals = Deno.build.os === "windows"
      ? ["SIGINT"] as const
      : ["SIGINT", "SIGTERM"] as const;
    for (const signal of signals) Deno.addSignalListener(signal, () => stop.abort());
    return stop.signal;
  }

  progress(text: string): void {
    this.#draw(`${visibleText(text)}\n`, this.#live);
  }

  /** How many lines `redraw` has room for, or `undefined` if standard error is no screen. */
  get liveRows(): number | undefined {
    if (!Deno.stderr.isTerminal() || Deno.env.get("TERM") === "dumb") return undefined;
    return (Deno.consoleSize().rows || USUAL_ROWS) - 1;
  }

  /** Replaces the lines that stay below the progress. They are cut at the screen's edge. */
  redraw(lines: readonly string[]): void {
    if (!this.#isAsking) this.#draw("", lines.map((line) => visibleText(line).replace(/\n/g, " ")));
  }

  #draw(text: string, live: readonly string[]): void {
    const erase = this.#live.length > 0 ? `\r\x1b[${this.#live.length}A\x1b[J` : "";
    const unwrapped = live.length > 0 ? `\x1b[?7l${live.join("\n")}\x1b[?7h\n` : "";
    this.#live = live;
    write(Deno.stderr, erase + text + unwrapped);
  }

  /**
   * A line that the user types, or `undefined` if they end the input or interrupt. The question
   * goes to standard error, as `--json` needs.
   */
  async ask(question: string): Promise<string | undefined> {
    this.#draw(`${visibleText(question)} `, []);
    this.#isAsking = true;
    const line = new Uint8Array(LINE_BYTES);
    const size = await new Promise<number | null>((resolve, reject) => {
      const { interrupted } = this;
      if (interrupted.aborted) return resolve(null);
      interrupted.addEventListener("abort", () => resolve(null));
      Deno.stdin.read(line).then(resolve, reject);
    }).finally(() => this.#isAsking = false);
    return size ? new TextDecoder().decode(line.subarray(0, size)).trim() : undefined;
  }

  /** The command's one answer. With `yes` false, it exits 1. */
  answer(data: unknown, lines: string | readonly string[], yes = true): void {
    this.exitCode = yes ? 0 : 1;
    this.print(
      `${this.json ? jsonText(data) : visibleText([lines].flat().join("\n"))}\n`,
    );
  }

  /** Writes to standard output as it is. */
  print(text: string): void {
    this.#answered = true;
    write(Deno.stdout, text);
  }

  fail(error: unknown): void {
    const refusal = this.#refusalOf(error);
    this.exitCode = refusal === error
      ? EXIT_CODES[refusal.code] ?? 2
      : refusal.code === "invalid_input"
      ? 2
      : 1;
    const { message, where, problems, next } = refusal;
    const places = problems?.map(problemLine) ??
      (where && !message.includes(where) ? [`  at ${where}`] : []);
    this.progress([`error: ${message}`, ...places, next].join("\n"));
    if (this.json && !this.#answered) {
      this.print(`${jsonText({ error: refusal })}\n`);
    }
  }

  #refusalOf(error: unknown): GuildError {
    if (error instanceof GuildError) return error;
    if (this.#stop?.signal.aborted) {
      return new GuildError("unreachable", "Interrupted.", { next: "Run it again to carry on." });
    }
    const { NotFound, PermissionDenied, NotADirectory, IsADirectory, AlreadyExists } = Deno.errors;
    if (
      [NotFound, PermissionDenied, NotADirectory, IsADirectory, AlreadyExists].some((kind) =>
        error instanceof kind
      )
    ) {
      return new GuildError("invalid_input", (error as Error).message, {
        next: "Check the path and its permissions.",
      });
    }
    const message = error instanceof Error ? error.stack ?? error.message : String(error);
    return new GuildError("internal", message, {
      next: "This is a fault in Guildhall. Please report it.",
    });
  }
}

/** A fault in a whole value needs no place: the line above has named that value. */
function problemLine({ where, message }: Problem): string {
  return where === formatPath([]) ? `  ${message}` : `  ${where}: ${message}`;
}

/** JSON escapes the first 32 controls only, and a terminal obeys these too. The value is the same. */
function jsonText(data: unknown): string {
  return JSON.stringify(data, null, 2).replace(
    /[\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g,
    (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

function write(stream: { writeSync(bytes: Uint8Array): number }, text: string): void {
  try {
    for (let rest: Uint8Array = utf8(text); rest.length > 0;) {
      rest = rest.subarray(stream.writeSync(rest));
    }
  } catch (error) {
    // The reader, such as `head`, has all that it wants.
    if (!(error instanceof Deno.errors.BrokenPipe)) throw error;
  }
}
