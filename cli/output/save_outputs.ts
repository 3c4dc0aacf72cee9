import { join } from "node:path";
import type { Mirror } from "../../client/mirror.ts";
import { withGitFormIn } from "../../client/work/git_form.ts";
import type { Role } from "../../protocol/mission/state.ts";
import { writeInside } from "../files/confined_access.ts";

/**
 * For each patch of `role` that is not in git's form, writes a copy that is into `folder`, and
 * gives a line that says so. The delivered bytes are the ones that the receipt names, so they stay.
 */
export async function saveGitForms(mirror: Mirror, role: Role, folder: string): Promise<string[]> {
  const delivered = await Array.fromAsync(outputsOf(mirror, role));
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

export function defaultOut(missionOrBatch: string): string {
  return join("guildhall-out", missionOrBatch);
}

/** Writes a role's outputs, but for removed ones, into `folder`, and gives their paths by name. */
export async function saveOutputs(
  mirror: Mirror,
  role: Role,
  folder: string,
): Promise<Record<string, string>> {
  const saved: [string, string][] = [];
  for await (const { name, bytes } of outputsOf(mirror, role)) {
    await writeInside(folder, name, bytes);
    saved.push([name, join(folder, name)]);
  }
  return Object.fromEntries(saved);
}

/** What a role submitted, but for files that were removed. */
async function* outputsOf(
  mirror: Mirror,
  role: Role,
): AsyncIterable<{ name: string; bytes: Uint8Array }> {
  for (const { name, file } of role.submission!.outputs) {
    const bytes = await mirror.read(file);
    if (bytes) yield { name, bytes };
  }
}
