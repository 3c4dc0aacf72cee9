import type { JSX } from "preact";
import type { Plan } from "../../protocol/settlement/plan.ts";
import { Act } from "../desk/act.tsx";
import { Guarantee } from "./plan.tsx";

interface Props {
  readonly sites: readonly string[];
  readonly isRead: boolean;
  /** Absent while the mission has a fault, or no guarantee can be given for it. */
  readonly plan?: Plan;
  read(): Promise<void>;
}

/** On the form: the sites that a mission names, and the guarantee that their declarations give. */
export function SitesCheck({ sites, isRead, plan, read }: Props): JSX.Element {
  const choice = isRead
    ? { label: "Read the declarations again", style: "small", run: read }
    : { label: "Read the declarations", style: "primary", run: read };
  return (
    <Act choices={sites.length > 0 ? [choice] : []}>
      {plan && <Guarantee plan={plan} />}
      {!isRead && (
        <p class="notice note">
          <strong>This mission acts on other sites.</strong>{" "}
          To work out the guarantee, this browser must read what {sites.join(", ")}{" "}
          {sites.length > 1 ? "declare" : "declares"}. No action is called.
        </p>
      )}
    </Act>
  );
}
