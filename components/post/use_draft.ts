import { useEffect, useRef, useState } from "preact/hooks";
import type { Draft } from "./draft.ts";
import type { Checked, DraftClient } from "./draft_client.ts";
import { type Message, messagesOf } from "./messages.ts";

const REST_MS = 300;
const NOT_CHECKED = {
  faults: [{ where: "", message: "The mission could not be checked. Load the page again." }],
};

export interface KeptDraft {
  readonly draft: Draft;
  /** False once the browser has refused to store it. */
  readonly isKept: boolean;
  /** The draft at this moment, which may be newer than the one that was drawn. */
  current(): Draft;
  /** Replaces the draft. Resolves once it is stored, or cannot be. */
  put(draft: Draft): Promise<void>;
  change(how: (draft: Draft) => Partial<Draft>): void;
}

/** A draft that is stored in the browser with each change. */
export function useKeptDraft(first: Draft, client: DraftClient): KeptDraft {
  const [draft, setDraft] = useState(first);
  const [isKept, setKept] = useState(true);
  const latest = useRef(first);
  function put(next: Draft): Promise<void> {
    setDraft(latest.current = next);
    return client.save(next).then(() => setKept(true), () => setKept(false));
  }
  function change(how: (draft: Draft) => Partial<Draft>): void {
    const before = latest.current;
    // To change a draft that was posted is to begin another mission.
    const id = before.posted ? crypto.randomUUID() : before.id;
    put({ ...before, ...how(before), id, isSent: false, posted: undefined });
  }
  return { draft, isKept, put, change, current: () => latest.current };
}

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
