import type { JSX } from "preact";
import { LIMITS } from "../../../protocol/limits.ts";
import { CommentSummary } from "../../diff/comment_summary.tsx";
import { useComments } from "../../diff/comments.ts";
import { ReviewDiffs } from "../../diff/review_diffs.tsx";
import { Criteria } from "../../mission/brief.tsx";
import { Act, ARMING_MS, Field } from "../act.tsx";
import { Downloads } from "../downloads.tsx";
import { useKeptText } from "../hooks.ts";
import type { FormProps } from "./props.ts";

export function Review({ view, actions, work, step }: FormProps): JSX.Element {
  const role = step.role!;
  const held = view.roles.find(({ name }) => name === role)!;
  const { id, outputs } = held.submission!;
  const [changes, setChanges] = useKeptText(`review ${id}`);
  const sentBack = work.ifSentBack(role);
  const isLast = sentBack !== "again";
  const comments = useComments(view.id, outputs.map(({ file }) => file.digest));
  const asked = `${changes.trim()}\n\n${comments.words}`.trim();
  return (
    <Act
      key={id}
      armingMs={ARMING_MS}
      fieldOf={() => "changes"}
      choices={[
        {
          label: "Accept the work",
          style: "primary",
          disabled: asked !== "",
          run: () => actions.review(role, id),
        },
        {
          label: "Ask for changes",
          style: isLast ? "danger" : undefined,
          disabled: asked === "",
          run: () => actions.review(role, id, asked).then(() => comments.remove(comments.all)),
        },
      ]}
    >
      <p class="quiet">It has passed the rules that come before yours. Read it, then decide.</p>
      <Criteria role={view.posting.roles.find(({ name }) => name === role)!} />
      <Downloads mission={view.id} outputs={outputs} />
      <ReviewDiffs view={view} outputs={outputs} comments={comments} />
      <Field
        name="changes"
        label="What must change"
        hint={`Leave it empty${
          comments.words && ", and remove your comments,"
        } to accept. Asking for changes spends one of the helper's attempts.`}
      >
        <textarea
          rows={2}
          maxLength={LIMITS.messageChars}
          value={changes}
          onInput={(event) => setChanges(event.currentTarget.value)}
        />
      </Field>
      <CommentSummary comments={comments} sent={asked} />
      {isLast && (
        <p class="notice note">
          <strong>This is the helper's last attempt.</strong>{" "}
          Asking for changes removes it from the role. {sentBack === "ended"
            ? "Nobody can replace it, so the mission cannot then complete."
            : "Another helper may then take over."}
        </p>
      )}
    </Act>
  );
}
