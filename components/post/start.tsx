import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { missionAddress } from "../addresses.ts";
import { type Draft, draftOf, type Example, isUnsaved, missionIn } from "./draft.ts";
import type { KeptDraft } from "./use_draft.ts";

/** The draft to open with: the stored one, unless it is safe to leave it for the chosen example. */
export function firstDraft(stored: Draft | undefined, example: Example, isChosen: boolean): Draft {
  if (!stored) return draftOf(example);
  const isSameStart = stored.example.name === example.name || !isChosen;
  return isUnsaved(stored) || (isSameStart && (stored.posted || stored.isSent))
    ? stored
    : draftOf(example);
}

interface Props {
  readonly kept: KeptDraft;
  /** The example that the page's address names, or else the first. */
  readonly example: Example & { readonly label: string };
  readonly isChosen: boolean;
  readonly isRestored: boolean;
}

/** Says where the draft came from, and asks before an example takes its place. */
export function Start({ kept, example, isChosen, isRestored }: Props): JSX.Element {
  const { draft, put, isKept } = kept;
  const [state, setState] = useState(
    !isRestored ? "fresh" : isChosen && draft.example.name !== example.name ? "asking" : "restored",
  );
  const title = <bdi>“{String(missionIn(draft.yaml)?.title ?? "Untitled")}”</bdi>;
  const startOver = (): void => (put(draftOf(example)), setState("fresh"));
  const keep = (): void => {
    if (isChosen) location.replace(`?example=${draft.example.name}`);
    else setState("restored");
  };
  const button = (label: string, run: () => void, style = ""): JSX.Element => (
    <button type="button" class={`small ${style}`} onClick={run}>{label}</button>
  );
  return (
    <div class="stack start" role="status" data-place="start" tabIndex={-1}>
      {draft.posted
        ? isRestored && (
          <div class="notice active bar">
            <p>
              You have posted {title}. <a href={missionAddress(draft.posted)}>Open the mission</a>
            </p>
            {button("Start a new one", startOver)}
          </div>
        )
        : state === "asking"
        ? (
          <div class="notice note bar">
            <p>
              Replace your draft {title}, and its files, with the example “{example.label}”?
            </p>
            <div class="row">
              {button("Keep my draft", keep, "primary")}
              {button("Replace my draft", startOver, "danger")}
            </div>
          </div>
        )
        : state === "restored" && (
          <div class="notice active bar">
            <p>This is your draft {title}, as you left it.</p>
            {button("Start over", () => setState("asking"))}
          </div>
        )}
      {!isKept && (
        <p class="notice note">
          This browser would not store your draft, so it is lost if you leave or reload this page.
        </p>
      )}
    </div>
  );
}
