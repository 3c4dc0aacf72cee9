import type { ComponentChildren, JSX } from "preact";
import type { Status } from "../protocol/mission/card.ts";
import type { RoleView } from "../protocol/mission/view.ts";

export type Tone = "plain" | "active" | "good" | "bad" | "note";
type Word = Status | RoleView["status"] | RoleView["checks"][number]["status"];

const TONES: Readonly<Record<Word, Tone>> = {
  recruiting: "active",
  signing: "active",
  working: "active",
  checking: "active",
  settling: "active",
  completed: "good",
  accepted: "good",
  pass: "good",
  failed: "bad",
  fail: "bad",
  unfilled: "bad",
  vacant: "note",
  unverified: "note",
  open: "plain",
  drafted: "plain",
  waiting: "plain",
  pending: "plain",
  blocked: "plain",
  cancelled: "plain",
  expired: "plain",
};

export function toneOf(status: Word): Tone {
  return TONES[status];
}

/** A short label. Its word carries the meaning, and its colour only repeats it. */
export function Tag(
  { tone = "plain", children }: { tone?: Tone; children: ComponentChildren },
): JSX.Element {
  return <span class={`tag ${tone}`}>{children}</span>;
}

/** The status of a mission, a role or a rule. */
export function StatusTag({ status }: { status: Word }): JSX.Element {
  return <Tag tone={toneOf(status)}>{status}</Tag>;
}

export function DrillTag({ drill }: { drill: boolean }): JSX.Element | null {
  return drill ? <Tag tone="note">drill</Tag> : null;
}
