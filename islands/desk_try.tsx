import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { MissionDraft } from "../client/browser/mission_draft.ts";
import { missionAddress } from "../components/addresses.ts";
import { Act, Field } from "../components/desk/act.tsx";

const SAMPLE = '<html>\n  <img src="logo.png">\n  <a href="/next"></a>\n</html>';
const MOST_CHARS = 500_000;

/** Posts the reference party's mission, on a page that the visitor pastes. */
export default function DeskTry({ draft }: { draft: Omit<MissionDraft, "files"> }): JSX.Element {
  const [content, setContent] = useState("");
  // A maxlength would cut a long paste in silence, and the audit would be of half a page.
  const isTooLong = content.length > MOST_CHARS;
  async function run(): Promise<void> {
    const { postDraft } = await import("../client/browser/mission_draft.ts");
    const mission = await postDraft({ ...draft, files: [{ path: "page.html", content }] });
    location.assign(missionAddress(mission));
  }
  return (
    <section class="card try" aria-labelledby="try-title">
      <div class="stack">
        <p class="eyebrow">Your turn</p>
        <h2 id="try-title">Give the party a page of your own</h2>
        <p>
          Paste a page's HTML. The hall's reference agents find its accessibility faults and plan
          the repairs, and you get a receipt that anyone can check.
        </p>
        <p class="quiet">
          There is no sign-up: this browser makes a key and signs for you. The page becomes public,
          with any email addresses and phone numbers in it.
        </p>
      </div>
      <Act choices={[{ label: "Send for the party", style: "primary", disabled: isTooLong, run }]}>
        <Field label="The page's HTML">
          <textarea
            class="code"
            required
            rows={7}
            spellcheck={false}
            placeholder={SAMPLE}
            aria-invalid={isTooLong}
            onInput={(event) => setContent(event.currentTarget.value)}
          />
        </Field>
        {isTooLong && (
          <p class="notice bad" role="alert">
            That is over {MOST_CHARS.toLocaleString("en")} characters. Paste a part of the page.
          </p>
        )}
      </Act>
    </section>
  );
}
