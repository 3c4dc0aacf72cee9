import type { JSX } from "preact";
import { visibleText } from "../protocol/text/visible.ts";

/** Somebody's own paragraphs. A person sees every character of them that a model would read. */
export function Prose({ text, kind = "" }: { text: string; kind?: string }): JSX.Element {
  return <p class={`prose ${kind}`.trim()} dir="auto">{visibleText(text)}</p>;
}

/** The same, for a few words within a line of the page's own. */
export function Words({ text }: { text: string }): JSX.Element {
  return <bdi>{visibleText(text)}</bdi>;
}
