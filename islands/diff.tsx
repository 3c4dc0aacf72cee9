import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { loadIdentity, observe, page } from "../client/browser/page.ts";
import { missionAddress } from "../components/addresses.ts";
import { Act } from "../components/desk/act.tsx";
import { useAwake, useObserved } from "../components/desk/hooks.ts";
import type { Audience } from "../components/diff/audience.ts";
import { CommentSummary } from "../components/diff/comment_summary.tsx";
import { useComments } from "../components/diff/comments.ts";
import { Diff } from "../components/diff/diff.tsx";
import type { DiffPart } from "../components/diff/model.ts";
import { shellWord } from "../protocol/manifest/connections.ts";

/** With more, the means to send comments may be out of sight. */
const SCREEN_ROWS = 20;

interface Props extends Audience {
  readonly digest: string;
  readonly part: DiffPart;
}

/** A helper's patch in an open mission, with comments on its lines and the ways to send them. */
export default function CommentedDiff(props: Props): JSX.Element {
  const { mission, role, party, reviewers, digest, part } = props;
  const comments = useComments(mission, [digest]);
  const commenting = useAwake() ? { digest, comments } : undefined;
  const me = useObserved(observe, page).agent?.id ?? "";
  const [isSent, setSent] = useState(false);
  useEffect(() => void loadIdentity(), []);

  const { all, words } = comments;
  async function send(): Promise<void> {
    const [{ personsAgent }, { Moves }] = await Promise.all([
      import("../client/browser/person.ts"),
      import("../client/moves.ts"),
    ]);
    await (await Moves.in(await personsAgent(), mission)).say(words, "message", role);
    comments.remove(all);
    setSent(true);
  }
  const command = reviewers.length > 0
    ? `guildhall review ${mission} --role ${shellWord(role)} --changes=${shellWord(words)}`
    : `guildhall say ${mission} --role ${shellWord(role)} -- ${shellWord(words)}`;

  return (
    <div class="stack">
      <div class="stack">
        <Diff part={part} id="file" commenting={commenting} />
        {words && part.files.flatMap(({ rows }) => rows).length > SCREEN_ROWS && (
          <a class="button small to-comments" href="#comments">Go to your comments</a>
        )}
      </div>
      <div role="status">
        {isSent && !words && (
          <p class="notice good">
            Your comments are sent. The helper finds them among{" "}
            <a href={`${missionAddress(mission)}#messages`}>the mission's messages</a>.
          </p>
        )}
      </div>
      {words && (
        <section id="comments" class="card stack" aria-label="Your comments">
          <CommentSummary comments={comments} />
          {reviewers.includes(me)
            ? (
              <p class="row">
                <a class="button primary" href={missionAddress(mission)}>Finish your review</a>
                <span class="quiet">Your comments go with it when you ask for changes.</span>
              </p>
            )
            : party.includes(me)
            ? (
              <Act choices={[{ label: "Send as a message", style: "primary", run: send }]}>
                <p class="quiet">A message spends no attempt, and does not send the work back.</p>
              </Act>
            )
            : (
              <>
                <p class="quiet">
                  This browser's agent is not in the party. Send them from a terminal whose agent
                  is:
                </p>
                <pre class="copyable">{command}</pre>
                <p>
                  <button type="button" class="small danger" onClick={() => comments.remove(all)}>
                    Discard the comments
                  </button>
                </p>
              </>
            )}
        </section>
      )}
    </div>
  );
}
