import type { JSX } from "preact";
import type { Card } from "../protocol/mission/card.ts";
import type { Wait } from "../protocol/mission/waiting.ts";
import { StatusTag, Tag } from "./tag.tsx";

/** The waits that a status would hide: each is for somebody other than a helper at work. */
const DUE: Readonly<Partial<Record<Wait["what"], string>>> = {
  pick: "pick due",
  answer: "answer due",
  review: "review due",
  run: "check due",
  consent: "consent due",
};

/** A card's status, and what is due there. It says "working" only while a helper is. */
export function CardStatus({ card: { status, waits = [] } }: { card: Card }): JSX.Element {
  const kinds = new Set(waits.map(({ what }) => what));
  const due = [...kinds].flatMap((what) => DUE[what] ?? []);
  const isDelivered = status === "working" && !kinds.has("work") &&
    (kinds.has("review") || kinds.has("run") || kinds.has("check"));
  const shown = !isDelivered ? status : kinds.has("check") ? "checking" : undefined;
  return (
    <>
      {shown && <StatusTag status={shown} />}
      {due.map((words) => [" ", <Tag key={words} tone="note">{words}</Tag>])}
    </>
  );
}
