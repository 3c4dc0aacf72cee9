import { clip } from "../../protocol/rules/reasons.ts";
import { scanText } from "../../protocol/safety/scan.ts";
import { plainText } from "../output/plain_text.ts";
import type { Sandbox } from "../sandbox/kinds.ts";
import { masked, type Masks } from "../sandbox/masked_stream.ts";
import { SHORTEST_SECRET } from "../sandbox/net_policy.ts";
import { LOG_LIMITS } from "./log_files.ts";

/** A harness prints a whole file as one line of JSON, which must be whole to be read. */
const LONGEST_LINE = 2 ** 20;
const SECRET_NAME = /KEY|TOKEN|SECRET|PASSW|CREDENTIAL/i;
/** So that a first line with no last one cannot hide the rest of a log. */
const MOST_KEY_LINES = 200;

/** A line of JSON as plain text: none to leave it out, or `undefined` to keep it as it is. */
export type Show = (event: unknown) => readonly string[] | undefined;

/** The values that the user gave a sandbox, and those in the environment that are named as secrets. */
export function secretsOf({ env = {}, net }: Sandbox): Masks {
  const named = [
    ...Object.entries(Deno.env.toObject()).filter(([name]) => SECRET_NAME.test(name)),
    ...Object.entries(env),
    ...net?.secrets.map(({ name, value }) => [name, value] as const) ?? [],
  ];
  return new Map(
    named.flatMap(([name, value]) =>
      value.split(/\r?\n/).filter(({ length }) => length >= SHORTEST_SECRET)
        .flatMap((line) => [line, JSON.stringify(line).slice(1, -1)])
        .map((line) => [line, `(${name} is withheld)`] as const)
    ),
  );
}

/** Turns output, however it is cut, into whole plain lines of bounded length that hold no secret. */
export class ReadableLines {
  #unfinished = "";
  #keyLinesLeft = 0;

  constructor(private readonly secrets: Masks, private readonly show?: Show) {}

  /** Gives the lines that `text` completes. */
  add(text: string): string[] {
    const [first, ...rest] = text.split("\n");
    if (this.#unfinished.length <= LONGEST_LINE) this.#unfinished += first;
    if (rest.length === 0) return [];
    const whole = [this.#unfinished, ...rest.slice(0, -1)];
    this.#unfinished = rest.at(-1)!;
    const shown = whole.flatMap((line) => this.#shown(line) ?? [line]);
    if (shown.length === 0) return [];
    // Secrets are looked for before a line is clipped, which could leave half of one.
    const lines = masked(plainText(shown.join("\n")), this.secrets).split("\n")
      .flatMap((line) => this.#unlessInKey(line))
      .map((line) => clip(line, 2 * LOG_LIMITS.lineCharacters));
    const isClean = !hasCredential(lines.join("\n"));
    return lines.map((line) =>
      isClean || !hasCredential(line)
        ? clip(line, LOG_LIMITS.lineCharacters)
        : "(a line is withheld: it holds a credential)"
    );
  }

  /** Gives a last line that had no line feed. */
  finish(): string[] {
    return this.#unfinished === "" ? [] : this.add("\n");
  }

  #shown(line: string): readonly string[] | undefined {
    if (!this.show || !line.startsWith("{")) return undefined;
    try {
      return this.show(JSON.parse(line));
    } catch {
      return undefined;
    }
  }

  #unlessInKey(line: string): string[] {
    const wasInKey = this.#keyLinesLeft-- > 0;
    const begins = /-----BEGIN [A-Z ]*PRIVATE KEY/.test(line);
    if (begins) this.#keyLinesLeft = MOST_KEY_LINES;
    if (/-----END [A-Z ]*PRIVATE KEY/.test(line)) this.#keyLinesLeft = 0;
    return begins ? ["(a private key is withheld)"] : wasInKey ? [] : [line];
  }
}

function hasCredential(text: string): boolean {
  return scanText(text, "secrets").some(({ kind }) => kind === "credential");
}
