import type { SettlementOutcome } from "../../protocol/settlement/journal.ts";
import type { Effect } from "../../protocol/settlement/statement.ts";
import type { Tone } from "../tag.tsx";

export const EFFECT_TONES: Readonly<Record<Effect, Tone>> = {
  held: "active",
  confirmed: "good",
  done: "good",
  nothing: "plain",
  cancelled: "plain",
  expired: "plain",
  compensated: "note",
};

export const OUTCOMES: Readonly<
  Record<SettlementOutcome, readonly [tone: Tone, name: string, meaning: string]>
> = {
  committed: ["good", "Committed", "Every site signed that its step took effect."],
  unwound: ["note", "Unwound", "Every site signed that it did nothing, or took its step back."],
  partial: ["bad", "Partial", "Some effects stand and others do not."],
  in_doubt: ["bad", "In doubt", "Some site has not signed where its step ended. Ask that site."],
  not_started: ["plain", "Not started", "Nobody consented, so no site was called."],
};
