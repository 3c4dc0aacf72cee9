import { RULE_LIMITS } from "./limits.ts";
import { PASS, type Reason, type RuleResult } from "./rule.ts";

/** A reason's parts, without its sentence. */
export type Details = Omit<Reason, "message">;

/** `text` cut to at most `most` characters, never through a surrogate pair. */
export function clip(text: string, most: number = RULE_LIMITS.shownChars): string {
  if (text.length <= most) return text.toWellFormed();
  const splitsPair = (text.charCodeAt(most - 2) & 0xfc00) === 0xd800;
  return `${text.slice(0, most - (splitsPair ? 2 : 1))}…`.toWellFormed();
}

// What would be unseen in a message, or would reorder the text around it.
const UNSEEN = /[\u007f-\u00a0\u00ad\u061c\u200b-\u200f\u2028-\u202f\u2060-\u206f\ufeff]/g;

/** A value as a message shows it: short, in quotes, on one line, with nothing invisible. */
export function quoted(value: string): string {
  return JSON.stringify(clip(value))
    .replace(UNSEEN, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** The first few of `values`, quoted, and how many more there are. */
export function listed(values: readonly string[], most = 10): string {
  const shown = values.slice(0, most).map(quoted).join(", ");
  return values.length > most ? `${shown} and ${values.length - most} more` : shown;
}

/** `1 row`, `2 rows`. */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** A reason of bounded length, whose sentence is the place in `details` and then `problem`. */
export function reason(details: Details, problem: string): Reason {
  const { file, line, row, field, expected, found } = details;
  const place = [
    file === undefined ? "" : clip(file, RULE_LIMITS.nameChars),
    line === undefined ? "" : `line ${line}`,
    row === undefined ? "" : `row ${row}`,
    field === undefined ? "" : `field ${quoted(field)}`,
  ].filter((part) => part !== "").join(", ");
  return {
    message: clip(place === "" ? problem : `${place}: ${problem}`, RULE_LIMITS.reasonChars),
    // An absent part is left out, since canonical JSON has no `undefined`.
    ...(file !== undefined && { file: clip(file, RULE_LIMITS.reasonChars) }),
    ...(line !== undefined && { line }),
    ...(row !== undefined && { row }),
    ...(field !== undefined && { field: clip(field, RULE_LIMITS.nameChars) }),
    ...(expected !== undefined && { expected: clip(expected) }),
    ...(found !== undefined && { found: clip(found) }),
  };
}

/** A failure with one reason. */
export function fail(code: string, details: Details, problem: string): RuleResult {
  return { status: "fail", code, reasons: [reason(details, problem)] };
}

/** A result that cannot be given yet, and why. */
export function pending(code: string, details: Details, problem: string): RuleResult {
  return { status: "pending", code, reasons: [reason(details, problem)] };
}

/**
 * Gathers what is wrong with an output. The result's code is the first of `codes` that was
 * reported, so it does not depend on the order of the search. The bounded room for reasons is
 * shared among the codes, so a flood of one kind does not hide another.
 */
export class Findings<Code extends string> {
  readonly #kept: Map<Code, Reason[]>;
  #count = 0;

  constructor(codes: readonly Code[]) {
    this.#kept = new Map(codes.map((code) => [code, []]));
  }

  /** Counts a finding. `describe` is called at once, and only if there may be room to show it. */
  add(code: Code, describe: () => Reason): void {
    this.#count++;
    const kept = this.#kept.get(code)!;
    if (kept.length < RULE_LIMITS.reasons) kept.push(describe());
  }

  /** A pass if nothing was added. */
  result(): RuleResult {
    const groups = [...this.#kept].filter(([, kept]) => kept.length > 0);
    if (groups[0] === undefined) return PASS;
    const reasons = groups
      .flatMap(([, kept]) => kept.map((reason, turn) => ({ reason, turn })))
      .sort((a, b) => a.turn - b.turn)
      .slice(0, RULE_LIMITS.reasons)
      .map(({ reason }) => reason)
      .sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
    const more = this.#count - reasons.length;
    if (more > 0) reasons.push({ message: `And ${counted(more, "more problem")}, not shown.` });
    return { status: "fail", code: groups[0][0], reasons };
  }
}
