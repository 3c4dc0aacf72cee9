import type { JSX } from "preact";
import { GuildError } from "../../../protocol/errors.ts";
import { formatDuration } from "../../../protocol/text/duration.ts";
import { counted } from "../../measures.tsx";
import { Brief } from "../../mission/brief.tsx";
import { Act, type Choice } from "../act.tsx";
import type { FormProps } from "./props.ts";

/** One application names all its roles, so this one form stands for every `apply` step. */
export function Apply({ view, agent, actions }: FormProps): JSX.Element {
  const roles = view.posting.roles.filter(({ name }) =>
    view.next.some(({ action, role }) => action === "apply" && role === name)
  );
  const applied = view.applicants.find((each) => each.agent === agent)?.roles;
  const run: Choice["run"] = (_, __, fields) => {
    const names = roles.length > 1 ? fields.getAll("role").map(String) : [roles[0]!.name];
    if (names.length > 0) return actions.apply(names);
    throw new GuildError("invalid_input", "No role is ticked.", { next: "Tick at least one." });
  };
  return (
    <Act choices={[{ label: applied ? "Apply for these" : "Apply", style: "primary", run }]}>
      {roles.map((role) => (
        <div key={role.name}>
          {roles.length > 1 && (
            <label class="check">
              <input
                type="checkbox"
                name="role"
                value={role.name}
                defaultChecked={applied?.includes(role.name)}
              />
              <b>{role.name}</b>
            </label>
          )}
          <p class="quiet">
            Deliver <bdi>{role.outputs.map(({ name }) => name).join(", ")}</bdi> within{" "}
            {formatDuration(view.posting.time.workMs)}, for {counted(role.points, "point")}.
          </p>
          <Brief role={role} />
        </div>
      ))}
      <p class="hint">
        Applying promises nothing yet. If you are chosen, you read the pact and sign it.
      </p>
    </Act>
  );
}
