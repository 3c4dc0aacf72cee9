import { join } from "node:path";
import type { Mirror } from "../../client/mirror.ts";
import { withGitFormIn } from "../../client/work/git_form.ts";
import type { Role } from "../../protocol/mission/state.ts";
import { writeInside } from "../files/write_folder.ts";

/**
 * For each patch of `role` that is not in git's form, writes a copy that is into `folder`, and
 * gives a line that says so. The delivered bytes are the ones that the receipt names, so they stay.
 */
export async function saveGitForms(mirror: Mirror, role: Role, folder: string): Promise<string[]> {
  const { outputs } = role.submission!;
  const delivered: { name: string; bytes: Uint8Array }[] = [];
  for (const { name, file } of outputs) {
    const bytes = await mirror.read(file);
    if (bytes) delivered.push({ name, bytes });
  }
  const formed = await withGitFormIn(mirror, delivered);
  const taken = mirror.mission.terms.roles.flatMap(({ outputs }) => outputs)
    .map(({ name }) => name.toLowerCase());
  const lines: string[] = [];
  for (const { name, bytes } of formed.filter((output) => !delivered.includes(output))) {
    let copy = `${name.replace(/\.(patch|diff)$/i, "")}.git.patch`;
    while (taken.includes(copy.toLowerCase())) copy = `_${copy}`;
    taken.push(copy.toLowerCase());
    await writeInside(folder, copy, bytes);
    lines.push(
      `${name} is saved as delivered, which is not the form that git apply takes. ` +
        `The same change in git's form: ${join(folder, copy)}`,
    );
  }
  return lines;
}
