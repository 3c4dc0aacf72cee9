import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Draft } from "../components/post/draft.ts";
import type { DraftClient } from "../components/post/draft_client.ts";
import type { PostFormProps } from "../components/post/post_form.tsx";
import type { ScanMode } from "../protocol/safety/mode.ts";

type Props = Omit<PostFormProps, "client" | "stored"> & { scan: ScanMode };

/** The form that posts a mission with the browser's key. Its script is large, and comes later. */
export default function DeskPost(props: Props): JSX.Element {
  const [form, setForm] = useState(<p class="card busy form-to-come">Opening the form…</p>);
  useEffect(() => {
    open(props).then(setForm, () =>
      setForm(
        <p class="notice bad" role="alert">The form could not be loaded. Load the page again.</p>,
      ));
  }, []);
  return form;
}

async function open({ scan, ...props }: Props): Promise<JSX.Element> {
  const [{ PostForm }, { loadDraft, saveDraft }] = await Promise.all([
    import("../components/post/post_form.tsx"),
    import("../client/browser/draft_store.ts"),
  ]);
  const drafts = () => import("../client/browser/mission_draft.ts");
  const client: DraftClient = {
    save: saveDraft,
    check: async (draft) => (await drafts()).checkDraft(draft, scan),
    activeHelpers: async (posting) => (await drafts()).activeHelpers(posting),
    readDeclarations: async (sites) => (await drafts()).readDeclarations(sites),
    post: async (draft) => (await drafts()).postDraft(draft, scan),
  };
  return <PostForm {...props} client={client} stored={await loadDraft<Draft>()} />;
}
