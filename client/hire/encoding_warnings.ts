import type { ReadFile } from "../../protocol/mission/files.ts";
import { materialsOf } from "../../protocol/mission/judge.ts";
import type { Posting } from "../../protocol/mission/posting_schema.ts";
import { readsText } from "../../protocol/rules/encodings.ts";
import type { Rule } from "../../protocol/rules/mod.ts";
import { counted } from "../../protocol/rules/reasons.ts";
import type { Output } from "../../protocol/rules/rule.ts";
import { encodingNotice } from "../../protocol/text/encoding_notice.ts";

const SHOWN_FILES = 10;

/** A warning for each input or sample that some rule reads as text, and that is not UTF-8. */
export async function inputWarnings(posting: Posting, read: ReadFile): Promise<string[]> {
  const [role] = posting.roles;
  if (!role) return [];
  const rules = posting.roles.flatMap(({ outputs }) => outputs.flatMap(({ rules }) => rules));
  const sources = new Set(rules.filter(readsText).map(sourceOf));
  const warnings: string[] = [];
  const look = (name: string, bytes: Uint8Array | undefined): void => {
    const notice = bytes && encodingNotice(name, bytes);
    if (notice) warnings.push(notice);
  };
  for (const [name, material] of await materialsOf(posting, role, new Map(), read)) {
    if (!sources.has(name)) continue;
    if (material.kind === "file" || material.kind === "sealed") look(name, await material.read());
    if (material.kind !== "folder") continue;
    for (const path of material.paths) look(`${name}/${path}`, await material.read(path));
  }
  const more = warnings.splice(SHOWN_FILES).length;
  return more > 0 ? [...warnings, `Likewise ${counted(more, "more file")}.`] : warnings;
}

/** A warning for each of `outputs` that some rule reads as text, and that is not UTF-8. */
export function outputWarnings({ roles }: Posting, outputs: readonly Output[]): string[] {
  const read = roles.flatMap((role) => role.outputs).filter(({ rules }) => rules.some(readsText));
  return outputs.filter((output) => read.some(({ name }) => name === output.name))
    .flatMap(({ name, bytes }) => encodingNotice(name, bytes) ?? []);
}

/** The input, sample or output that `rule` reads besides its own output. */
export function sourceOf(rule: Rule): string | undefined {
  if ("source" in rule) return rule.source;
  if ("sealed" in rule) return rule.sealed;
  return "schema" in rule && typeof rule.schema === "string" ? rule.schema : undefined;
}
