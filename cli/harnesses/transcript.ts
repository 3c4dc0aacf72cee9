import { Usage } from "../../protocol/mission/usage.ts";
import type { Harness, Reading } from "./harness.ts";

/** Longer lines are whole files or conversations, and none says what a run used. */
const LONGEST_LINE = 8 * 2 ** 20;
const COUNTS = ["inputTokens", "outputTokens", "costUsd"] as const;

const UNPAID = /credit balance|insufficient_quota|quota exceeded\. check your plan|^402\b/i;
const REJECTED = /(^|status:? )401\b|authentication_error|api key not valid|API_KEY_INVALID/i;
const BUSY =
  /(^|status:? )(429|50[0234]|529)\b|rate.?limit|overloaded|high demand|at capacity|resource.{0,10}exhausted|quota|usage limit|\bunavailable/i;

/** What a provider's error means: the key is no good, the provider has no room now, or neither. */
export function troubleOf(error: string): "credential" | "busy" | undefined {
  if (UNPAID.test(error) || REJECTED.test(error)) return "credential";
  return BUSY.test(error) ? "busy" : undefined;
}

/** Reads one run's output as it comes, in bounded memory. */
export class Transcript {
  usage: Usage = {};
  answered = false;
  /** Empty unless the harness says that it failed. */
  error = "";
  #line = "";

  constructor(private readonly read: Harness["read"]) {}

  readonly add = (text: string): void => {
    const [first, ...rest] = text.split("\n");
    if (this.#line.length <= LONGEST_LINE) this.#line += first;
    for (const next of rest) {
      const reading = this.read?.(eventIn(this.#line));
      if (reading) this.#note(reading);
      this.#line = next;
    }
  };

  #note(reading: Reading): void {
    this.answered ||= reading.answered ?? false;
    this.error = reading.error ?? this.error;
    const model = Usage.shape.model.safeParse(reading.model).data;
    if (model) this.usage.model = model;
    for (const field of COUNTS) {
      const count = reading[field];
      if (count === undefined) continue;
      const sum = Usage.shape[field].safeParse((this.usage[field] ?? 0) + count).data;
      if (sum !== undefined) this.usage[field] = sum;
    }
  }
}

function eventIn(line: string): unknown {
  try {
    return line.startsWith("{") ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}
