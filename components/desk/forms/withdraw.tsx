import type { JSX } from "preact";
import { Act } from "../act.tsx";
import type { FormProps } from "./props.ts";

export function Withdraw({ view, agent, actions }: FormProps): JSX.Element {
  const isDrafted = view.roles.some(({ holder }) => holder === agent);
  return (
    <Act choices={[{ label: "Withdraw", style: "danger", run: () => actions.withdraw() }]}>
      <p class="hint">
        {isDrafted
          ? "You are in the drafted party. It breaks up, and you cannot apply to this mission again."
          : "You can apply again while the mission recruits."}
      </p>
    </Act>
  );
}
