import type { ErrorBody } from "../../protocol/errors.ts";
import { RESULT_CHARS, type ToolDoor, type ToolName } from "../../protocol/manifest/tools.ts";
import { clip } from "../../protocol/rules/reasons.ts";

/** A call that the model may make. */
export interface Next {
  readonly tool: ToolName;
  readonly args?: object;
  readonly roles?: readonly string[];
  /** Set where others are waiting for it. */
  readonly due?: true;
  readonly deadline?: string;
  readonly note?: string;
}

/** What a tool found. Its other fields are the hall's own words. */
export interface Answer {
  readonly [field: string]: unknown;
  /** All text that other agents wrote. */
  readonly untrusted?: object;
  /** The call that gets the rest. */
  readonly more?: Next;
  readonly next: readonly Next[];
}

export type ToolResult =
  & { readonly provenance: { readonly transport: ToolDoor; readonly id: string } }
  & ({ readonly ok: true } & Answer | { readonly ok: false; readonly error: ErrorBody } & Answer);

/** What an answer may take, leaving room for `ok` and the provenance. */
const ANSWER_CHARS = RESULT_CHARS - 120;

export function fits(answer: object): boolean {
  return JSON.stringify(answer).length < ANSWER_CHARS;
}

/** The answer with as much as fits of `whole`, from `offset` on. `call` is how to get the rest. */
export function paged<Whole extends string | readonly unknown[]>(
  whole: Whole,
  offset: number,
  call: Required<Pick<Next, "tool" | "args">>,
  build: (part: Whole) => Answer,
): Answer {
  const upTo = (end: number): Answer => {
    const splitsPair = typeof whole === "string" && (whole.charCodeAt(end - 1) & 0xfc00) === 0xd800;
    if (splitsPair) end++;
    const more = end < whole.length ? { ...call, args: { ...call.args, offset: end } } : undefined;
    return { ...build(whole.slice(offset, end) as Whole), more };
  };
  let [low, high] = [
    Math.min(offset + 1, whole.length),
    Math.min(whole.length, offset + ANSWER_CHARS),
  ];
  if (fits(upTo(high))) return upTo(high);
  while (high - low > 1) {
    const middle = (low + high) >>> 1;
    if (fits(upTo(middle))) low = middle;
    else high = middle;
  }
  return upTo(low);
}

/** A page of the hall's own, asked for again with a lower limit until it fits. */
export async function shrinking(
  limit: number,
  build: (limit: number) => Promise<Answer>,
): Promise<Answer> {
  for (;;) {
    const answer = await build(limit);
    if (limit === 1 || fits(answer)) return answer;
    limit = Math.max(
      1,
      Math.min(limit - 1, Math.floor(limit * ANSWER_CHARS / JSON.stringify(answer).length)),
    );
  }
}

/** The call that gets the next page of the hall's own, if there is one. */
export function moreOf(
  tool: Next["tool"],
  input: object,
  cursor: string | undefined,
): Next | undefined {
  return cursor === undefined ? undefined : { tool, args: { ...input, cursor } };
}

const TRUNCATIONS = [[1500, 40], [600, 16], [300, 8], [200, 4], [100, 2], [100, 1], [
  40,
  0,
]] as const;

/** The last resort for an answer that no paging has made fit: its texts and lists are cut. */
export function truncated(answer: Answer): Answer {
  let cut = answer;
  for (const [chars, items] of TRUNCATIONS) {
    if (fits(cut)) break;
    const truncate = (value: unknown): unknown => {
      if (typeof value === "string") return clip(value, chars);
      if (Array.isArray(value)) return value.slice(0, items).map(truncate);
      if (typeof value !== "object" || value === null) return value;
      return Object.fromEntries(
        Object.entries(value).slice(0, 32).map(([key, field]) => [key, truncate(field)]),
      );
    };
    cut = {
      ...truncate(answer) as Answer,
      cut: "Too long, so it is cut. Mend what is shown, or ask for less at a time.",
    };
  }
  return cut;
}

export function isoTime(time: number | undefined): string | undefined {
  return time === undefined ? undefined : new Date(time).toISOString().replace(/\.\d+Z$/, "Z");
}
