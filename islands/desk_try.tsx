import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { missionAddress } from "../components/addresses.ts";
import { Act, Field } from "../components/desk/act.tsx";
import { notHtml } from "../components/post/not_html.ts";

const SAMPLE = '<html>\n  <img src="logo.png">\n  <a href="/next"></a>\n</html>';
const MOST_CHARS = 500_000;

/** Posts the reference party's mission, on a page that the visitor pastes. */
export default function DeskTry({ yaml }: { yaml: string }): JSX.Element {
  const [content, setContent] = useState("");
  const box = useRef<HTMLTextAreaElement>(null);
  // The box may be filled before this script runs, by a quick paste or by the browser after Back.
  useEffect(() => {
    const look = (): void => setContent(box.current!.value);
    look();
    addEventListener("pageshow", look);
    return () => removeEventListener("pageshow", look);
  }, []);
  // The same paste is the same mission, however often it is sent.
  const id = useMemo(() => crypto.randomUUID(), [content]);
  // A maxlength would cut a long paste in silence, and the audit would be of half a page.
  const fault = content.length > MOST_CHARS
    ? `That is over ${MOST_CHARS.toLocaleString("en")} characters. Paste a part of the page.`
    : content && notHtml(content);
  async function run(): Promise<void> {
    const { postDraft } = await import("../client/browser/mission_draft.ts");
    const { mission } = await postDraft({ id, yaml, files: [{ path: "page.html", content }] })
      .catch((error) => {
        // Its own cure is a waiver in a mission file, and this form has none.
        if (error.code !== "unsafe_content") throw error;
        throw { ...error.toJSON(), next: "Take that out of the HTML above, and send it again." };
      });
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
      <Act
        choices={[{ label: "Send for the party", style: "primary", disabled: Boolean(fault), run }]}
      >
        <Field label="The page's HTML">
          <textarea
            ref={box}
            class="code"
            required
            rows={7}
            spellcheck={false}
            placeholder={SAMPLE}
            aria-invalid={Boolean(fault)}
            onInput={(event) => setContent(event.currentTarget.value)}
          />
        </Field>
        {fault && <p class="notice bad" role="alert">{fault}</p>}
      </Act>
    </section>
  );
}
