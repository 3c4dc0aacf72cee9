import type { JSX } from "preact";
import { earlierPatches } from "../../protocol/mission/patch_stack.ts";
import type { PostedRole } from "../../protocol/mission/posting_schema.ts";
import { rolesBefore } from "../../protocol/mission/terms.ts";
import { Words } from "../prose.tsx";
import { Act } from "./act.tsx";
import { Downloads } from "./downloads.tsx";
import type { DeskProps } from "./forms/props.ts";

/** A download has this long to start. */
const SAVING_MS = 60_000;

/** What a role starts from: the mission's inputs, and the accepted work of the roles before it. */
export function Inputs({ view, work, role }: DeskProps & { role: PostedRole }): JSX.Element | null {
  const { inputs, roles } = view.posting;
  const earlier = rolesBefore(roles, role).flatMap((before) =>
    view.roles.find(({ name }) => name === before.name)!.submission!.outputs
  );
  const files = [...inputs.filter((input) => input.kind === "file"), ...earlier];
  if (inputs.length + earlier.length === 0) return null;
  return (
    <div class="stack inputs">
      <h3>What you start from</h3>
      {files.length > 0 && <Downloads mission={view.id} outputs={files} />}
      {inputs.filter((input) => input.kind === "folder").map((folder) => (
        <Act
          key={folder.name}
          choices={[{
            label: `Download the folder ${folder.name}`,
            style: "small",
            run: async () => save(await work.pack(folder), `${folder.name}.tar`),
          }]}
        />
      ))}
      {inputs.filter((input) => input.kind === "git").map(({ name, url, commit }) => (
        <p key={name}>
          <Words text={name} /> is the repository <Words text={url} />, at <code>{commit}</code>.
        </p>
      ))}
      {earlierPatches(view.posting, role).map(({ output, target }) => (
        <p key={output} class="quiet">
          Apply <Words text={output} /> to <Words text={target.name} /> first, as the rules do.
        </p>
      ))}
    </div>
  );
}

function save(content: Blob, name: string): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVING_MS);
}
