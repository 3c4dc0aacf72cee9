import type { JSX } from "preact";
import { LIMITS } from "../../protocol/limits.ts";
import { counted } from "../measures.tsx";
import type { Comments } from "./comments.ts";

/** What the comments will say. `sent` is all that goes in the one note, if there is more. */
export function CommentSummary(
  { comments: { all, words }, sent = words }: { comments: Comments; sent?: string },
): JSX.Element | null {
  if (!words) return null;
  const count = all.filter(({ text }) => text.trim()).length;
  const over = sent.length - LIMITS.messageChars;
  return (
    <>
      <details class="comment-summary">
        <summary>
          {counted(count, "comment")}, as the helper will read {count === 1 ? "it" : "them"}
        </summary>
        <pre>{words}</pre>
      </details>
      {over > 0 && (
        <p class="notice bad" role="alert">
          That is {counted(over, "character")} over the {LIMITS.messageChars.toLocaleString("en")}
          {" "}
          that a review or a message holds. Shorten a comment, or remove one.
        </p>
      )}
    </>
  );
}
