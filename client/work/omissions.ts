import type { Usage } from "../../protocol/mission/usage.ts";
import { clip } from "../../protocol/rules/reasons.ts";
import type { Outgoing } from "../../protocol/safety/boundary.ts";
import type { Moves } from "../moves.ts";
import { withhold } from "./withhold.ts";

/** A part of a helper's change that its patch does not carry. */
export interface Omission {
  readonly output: string;
  /** Inside the patch's target. A folder's ends in "/". */
  readonly path: string;
  /** A clause that can follow the path: "it is a link". */
  readonly why: string;
  /** What the helper can do about it, as a sentence. */
  readonly cure: string;
}

/** What a role's folder holds to hand in. */
export interface Collected {
  readonly outputs: ReadonlyMap<string, Uint8Array>;
  readonly omitted: readonly Omission[];
  /** Lines for the helper alone, which name the leftovers that were kept out. */
  readonly notes: readonly string[];
}

const NOT_WHOLE = "The work that I am submitting is not my whole change.";
const SHOWN = 20;
const PATH_CHARS = 200;

/** What the helper is told before its work goes in. */
export function omissionAdvice(omitted: readonly Omission[], shown = SHOWN): string[] {
  return [
    ...omitted.slice(0, shown).map((each) => `${lineOf(each)} ${each.cure}`),
    ...moreThan(shown, omitted),
  ];
}

/** Submits `files`. If they lack part of the change, a message on the record says so first. */
export async function submitTelling(
  moves: Moves,
  role: string,
  files: readonly Outgoing[],
  omitted: readonly Omission[],
  usage?: Usage,
): ReturnType<Moves["submit"]> {
  if (omitted.length > 0) {
    await moves.say(withhold(noticeOf(omitted), moves.agent.scan), "message", role);
  }
  return await moves.submit(role, files, usage);
}

/** Whether a message is the one that `submitTelling` sends. */
export function isOmissionNotice(text: string): boolean {
  return text.startsWith(NOT_WHOLE);
}

function noticeOf(omitted: readonly Omission[]): string {
  return [
    `${NOT_WHOLE} Left out: ${omitted.length} ${omitted.length === 1 ? "path" : "paths"}.`,
    ...omitted.slice(0, SHOWN).map(lineOf),
    ...moreThan(SHOWN, omitted),
  ].join("\n");
}

function lineOf({ output, path, why }: Omission): string {
  return `${clip(path, PATH_CHARS)} is not in ${output}: ${why}.`;
}

function moreThan(shown: number, omitted: readonly Omission[]): string[] {
  return omitted.length > shown ? [`${omitted.length - shown} more are left out too.`] : [];
}
