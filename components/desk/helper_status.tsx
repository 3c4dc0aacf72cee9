import type { JSX } from "preact";
import type { RoleView } from "../../protocol/mission/view.ts";
import type { DeskProps } from "./forms/props.ts";

const HOLDING: Partial<Record<RoleView["status"], string>> = {
  drafted: "You have signed. The work starts when the others have.",
  waiting: "Your work starts when that of the roles before it is accepted.",
  checking: "Your work is delivered, and waits for its checks.",
  accepted: "Your work was accepted.",
  unverified: "Your work was delivered, and its check never came.",
};

/** Where a helper stands while it is somebody else's turn. */
export function HelperStatus({ view, agent }: DeskProps): JSX.Element {
  const applied = view.applicants.find((each) => each.agent === agent);
  const held = view.roles.filter(({ holder }) => holder === agent);
  const owesSignature = view.pact?.unsigned.includes(agent);
  return (
    <>
      {applied && held.length === 0 && view.next.some(({ action }) => action === "withdraw") && (
        <p>
          You have applied to be the <b>{applied.roles.join(" or the ")}</b>.{" "}
          {view.posting.select === "pick"
            ? "If the requester picks you, the pact comes here for you to sign."
            : "If the party forms with you, the pact comes here for you to sign."}
        </p>
      )}
      {!owesSignature &&
        held.filter(({ status }) => HOLDING[status]).map(({ name, status }) => (
          <p key={name}>
            <b>{name}</b>: {HOLDING[status]}
          </p>
        ))}
    </>
  );
}
