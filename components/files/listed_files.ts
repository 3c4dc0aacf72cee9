import type { FileRef } from "../../protocol/mission/names.ts";
import { patchTargetOf, type Target } from "../../protocol/mission/patch_stack.ts";
import type { Input } from "../../protocol/mission/terms.ts";
import type { MissionView } from "../../protocol/mission/view.ts";

export interface ListedFile {
  readonly name: string;
  readonly about: string;
  /** Absent where the hall has nothing to hand out. */
  readonly file?: FileRef;
  /** What it changes, if it is a patch. */
  readonly target?: Target;
}

/** A mission's files as it stands: what was delivered, and then what it was given. */
export function listedFilesOf({ roles, posting, ending }: MissionView): ListedFile[] {
  return [
    ...roles.flatMap(({ name: role, status, submission }) =>
      (submission?.outputs ?? []).map(({ name, file }) => ({
        name,
        about: `${status === "accepted" ? "accepted" : "submitted"} for ${role}`,
        file,
        target: patchTargetOf(posting, name),
      }))
    ),
    ...posting.inputs.map(listedInput),
    ...posting.sealed.map(({ name, file }) =>
      ending
        ? { name, about: "hidden sample, now open", file }
        : { name, about: "hidden sample, which opens when the mission closes" }
    ),
  ];
}

function listedInput(input: Input): ListedFile {
  switch (input.kind) {
    case "file":
      return { name: input.name, about: "input", file: input.file };
    case "folder":
      return {
        name: `${input.name}/`,
        about: "input folder, as a list of its files",
        file: input.listing,
      };
    case "git":
      // Not a link: the address is the requester's own text, and may have any scheme.
      return { name: input.name, about: `input, from ${input.url} at ${input.commit}` };
  }
}
