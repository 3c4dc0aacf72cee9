import type { Measure } from "../../protocol/receipt/reputation_credit.ts";

const WORDS: Readonly<Record<Measure, readonly [several: string, one?: string]>> = {
  standing: ["standing"],
  points: ["points", "point"],
  accepted: ["roles accepted", "role accepted"],
  onTime: ["on time"],
  replacements: ["roles taken over", "role taken over"],
  defaults: ["defaults", "default"],
  releases: ["releases", "release"],
  missedVerdicts: ["missed verdicts", "missed verdict"],
  posted: ["missions posted", "mission posted"],
  completed: ["completed"],
  cancelled: ["cancelled"],
  silent: ["left unanswered"],
  rejected: ["holders rejected", "holder rejected"],
};

/** What follows `count` of a measure. With no count, the measure's name. */
export function measureWords(measure: Measure, count?: number): string {
  const [several, one = several] = WORDS[measure];
  return count === 1 ? one : several;
}
