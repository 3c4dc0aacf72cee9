import { useRef, useState } from "preact/hooks";
import type { Draft } from "./draft.ts";
import type { DraftClient } from "./draft_client.ts";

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
