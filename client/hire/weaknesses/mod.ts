import { invalid } from "../../../protocol/errors.ts";
import type { Posting } from "../../../protocol/mission/posting_schema.ts";
import { quote } from "../../../protocol/parse.ts";
import type { Prepared } from "../prepare.ts";
import { editableCommandWarnings } from "./editable_commands.ts";
import { lazyDeliveryWarnings, type TrialOptions } from "./lazy_trials.ts";
import { unpromisedColumnWarnings, unreadInputWarnings } from "./unread.ts";

/**
 * `prepared`, with a warning for each way in which a pass of its rules would mean little. Throws as
 * `refuseUnusedSamples` does. A hall and an audit ask none of this.
 */
export async function withWeaknesses(
  prepared: Prepared,
  options: TrialOptions = {},
): Promise<Prepared> {
  refuseUnusedSamples(prepared);
  const { posting, parcel: { read } } = prepared;
  const warnings = [
    ...prepared.warnings,
    ...await lazyDeliveryWarnings(posting, read, options),
    ...await editableCommandWarnings(posting, read),
    ...unreadInputWarnings(posting),
    ...unpromisedColumnWarnings(posting),
  ];
  return { ...prepared, warnings };
}

/** Throws if a `sealed` file is named by no rule: its author expects a check that never happens. */
export function refuseUnusedSamples({ posting, partial }: Prepared): void {
  // A helper's copy of a mission has every sample's name, and the rules of one role only.
  if (partial) return;
  const used = samplesUsed(posting);
  const problems = posting.sealed.flatMap(({ name }, index) => {
    const message = `no rule uses ${quote(name)}, and a command never finds a sealed file in its ` +
      "folder; for hidden tests, give their folder as `hidden` in a `tests` rule; for hidden " +
      "answers, name this file in an `answers` rule; or remove it";
    return used.has(name) ? [] : [{ where: `sealed[${index}]`, message }];
  });
  if (problems.length > 0) throw invalid("The mission", problems);
}

function samplesUsed({ roles }: Posting): Set<string> {
  const rules = roles.flatMap(({ outputs }) => outputs.flatMap(({ rules }) => rules));
  return new Set(rules.flatMap((rule) => "sealed" in rule ? [rule.sealed] : []));
}
