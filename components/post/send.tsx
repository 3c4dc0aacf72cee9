import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { missionAddress } from "../addresses.ts";
import { Act, ARMING_MS } from "../desk/act.tsx";
import type { DraftClient } from "./draft_client.ts";
import { messagesOf } from "./messages.ts";
import type { KeptDraft } from "./use_draft.ts";

interface Props {
  readonly kept: KeptDraft;
  readonly client: DraftClient;
  readonly isPrivate: boolean;
  readonly isBlocked: boolean;
}

/** The button that posts a draft, once however often it is pressed. */
export function Send(
  { kept: { draft, current, put }, client, isPrivate, isBlocked }: Props,
): JSX.Element {
  const [isBehind, setBehind] = useState(false);
  async function run(): Promise<void> {
    const sent = current();
    // The press may come before the check of the last change, which will then show the fault.
    if (messagesOf(sent, await client.check(sent)).some(({ isRemark }) => !isRemark)) return;
    await put({ ...current(), isSent: current() === sent });
    const { mission, isNew } = await client.post(sent);
    const isWhole = (isNew || sent.isSent === true) && current().isSent === true;
    setBehind(!isWhole);
    await put({ ...current(), posted: mission });
    if (isWhole) location.assign(missionAddress(mission));
  }
  if (draft.posted) {
    const again = (): Promise<void> =>
      put({ ...current(), id: crypto.randomUUID(), posted: undefined, isSent: false });
    return (
      <Act
        key="posted"
        armingMs={ARMING_MS}
        choices={[{ label: "Make a copy to post", style: "small", run: again }]}
      >
        <p class={`notice ${isBehind ? "note" : "good"}`} role="alert">
          <strong>This mission is posted{isBehind && " already"}.</strong>{" "}
          {isBehind && "An earlier press went through, so it may lack your latest changes. "}
          <a href={missionAddress(draft.posted)}>Open the mission</a>
        </p>
      </Act>
    );
  }
  return (
    <Act choices={[{ label: "Post the mission", style: "primary", disabled: isBlocked, run }]}>
      <p class="quiet">
        {isPrivate
          ? "Every member of this hall can read the mission and its files. It is signed by a key in this browser, which is paired with you if it is new."
          : "Anyone can read the mission and its files. It is signed by a key in this browser, so come back in the same one to review the work."}
      </p>
    </Act>
  );
}
