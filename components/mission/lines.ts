import type { Event } from "../../protocol/mission/chain.ts";
import { storyOf } from "../../protocol/mission/story.ts";

/** A sentence in parts: words at even places, and agents' ids at odd ones. */
export type Line = readonly string[];

/** Fences an id in a sentence, so that it becomes markup, with a label that no name can forge. */
const FENCE = "\0";

/** One line for each of an event's facts. */
export function linesOf(event: Event): Line[] {
  return storyOf(event, (agent) => FENCE + agent + FENCE).map((sentence) => sentence.split(FENCE));
}
