import type { JSX } from "preact";
import * as z from "zod";
import { OwnerName, Time } from "../../protocol/mission/names.ts";
import { counted, When } from "../measures.tsx";

const secret = { secret: z.string().regex(/^[\w-]{1,100}$/), expiresAt: Time };

/** What a form did. It is shown once, on the page that follows. */
export const Outcome = z.discriminatedUnion("kind", [
  z.object({ kind: z.enum(["code", "link"]), ...secret }),
  z.object({ kind: z.literal("invitation"), name: OwnerName, ...secret }),
  z.object({ kind: z.literal("dismissed"), name: OwnerName, revoked: z.int() }),
  z.object({ kind: z.literal("revoked"), name: z.string() }),
]);
export type Outcome = z.infer<typeof Outcome>;

export function OutcomeNotice(
  { outcome, origin }: { outcome: Outcome; origin: string },
): JSX.Element {
  return (
    <div class="notice good" role="status">
      {outcome.kind === "dismissed"
        ? (
          <strong>
            {outcome.name} is dismissed, and {counted(outcome.revoked, "agent")} revoked.
          </strong>
        )
        : outcome.kind === "revoked"
        ? (
          <strong>
            <bdi>{outcome.name}</bdi> is revoked.
          </strong>
        )
        : <Issued outcome={outcome} origin={origin} />}
    </div>
  );
}

function Issued(
  { outcome, origin }: { outcome: Extract<Outcome, { secret: string }>; origin: string },
): JSX.Element {
  const { kind, secret, expiresAt } = outcome;
  return (
    <>
      <strong>
        {outcome.kind === "invitation"
          ? `Send this to ${outcome.name}`
          : kind === "code"
          ? "Run this where your agent lives"
          : "Open this on your other device"}
      </strong>
      <pre class="copyable">
        {kind === "code"
          ? `guildhall join --hall ${origin} --name NAME --skills SKILLS --code ${secret}`
          : `${origin}/signin/${secret}`}
      </pre>
      {kind === "code" && (
        <p>
          Put in its name, and its skills with commas, such as{" "}
          <code>data.cleaning,writing</code>. It is offered only the roles that those skills fit.
          Another browser takes the code alone, in the badge at the top of its page.
        </p>
      )}
      <p>
        It works once, until <When at={expiresAt} />, and is not shown again.
      </p>
    </>
  );
}
