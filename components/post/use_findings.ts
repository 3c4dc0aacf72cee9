import { useEffect, useState } from "preact/hooks";
import type { Draft } from "./draft.ts";
import type { Checked, DraftClient } from "./draft_client.ts";
import { type Message, messagesOf } from "./messages.ts";

const REST_MS = 300;
const NOT_CHECKED = {
  faults: [{ where: "", message: "The mission could not be checked. Load the page again." }],
};

export interface Findings extends Checked {
  /** Whether they are of the draft as it is now. */
  readonly isCurrent: boolean;
  readonly messages: readonly Message[];
  /** For each role, once the hall has said. */
  readonly active?: ReadonlyMap<string, number>;
}

/** What the last check found. A draft is checked whenever the person rests. */
export function useFindings(draft: Draft, client: DraftClient): Findings {
  const [last, setLast] = useState<Omit<Findings, "isCurrent"> & { of?: Draft }>({ messages: [] });
  useEffect(() => {
    let isWanted = true;
    const timer = setTimeout(async () => {
      const checked: Checked = await client.check(draft).catch(() => NOT_CHECKED);
      if (!isWanted) return;
      const found = { ...checked, messages: messagesOf(draft, checked), of: draft };
      setLast(({ active }) => ({ ...found, active }));
      if (!checked.prepared) return;
      // The count is advice. A hall that cannot give it does not stand in the way.
      const active = await client.activeHelpers(checked.prepared.posting).catch(() => undefined);
      if (isWanted) setLast({ ...found, active });
    }, REST_MS);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, partsOf(draft));
  const checkedParts = last.of ? partsOf(last.of) : [];
  return { ...last, isCurrent: partsOf(draft).every((part, at) => part === checkedParts[at]) };
}

/** The parts of a draft that a check reads. */
function partsOf({ yaml, files, declarations }: Draft): unknown[] {
  return [yaml, files, declarations];
}
