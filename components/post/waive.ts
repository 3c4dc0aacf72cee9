import type { HitKind } from "../../protocol/safety/hit.ts";
import { groupPaths } from "../../protocol/safety/path_groups.ts";
import type { Exposure } from "../../protocol/safety/refusal.ts";
import { canWaiveInProse } from "../../protocol/safety/waivers.ts";
import { setList } from "./changes.ts";
import { inputName, isMapping, listAt, type Mapping, rulesOf, valueAt } from "./draft.ts";
import type { MissionEditor } from "./mission_editor.ts";

export const HIT_NAMES: Readonly<Record<HitKind, string>> = {
  credential: "passwords or keys",
  hidden_text: "invisible characters",
  unsafe_url: "unsafe links",
  personal_id: "personal numbers",
  too_deep: "deeply nested data",
  email: "email addresses",
  phone: "phone numbers",
};

/** Something that a mission lets through the scan. */
export interface Allowance {
  readonly text: string;
  withdraw(editor: MissionEditor): void;
}

export function canWaive({ kind, path, prose }: Exposure): boolean {
  return path !== undefined || (prose !== undefined && canWaiveInProse(kind));
}

/** Lets hits of this kind, in this place, through the scan, and the work that must repeat them. */
export function waive(editor: MissionEditor, { kind, place, path, prose }: Exposure): void {
  const { mission } = editor;
  const inputs = listAt(mission, ["inputs"]);
  const input = inputs.find((source) => inputName(source) === place);
  if (path && input && (kind === "email" || kind === "phone")) {
    // Helpers' outputs inherit what an input declares public.
    const kinds = [...listAt(input, ["public"]), kind];
    const declared = { ...isMapping(input) ? input : { path: input }, public: kinds };
    return editor.set(["inputs"], inputs.map((source) => source === input ? declared : source));
  }
  const outputs = rulesOf(mission).filter(({ rule }) => rule.source === place.split("/")[0])
    .map(({ path }) => String(path.at(-2)));
  const waivers = path
    ? [...new Set([path, ...outputs])].map((name) => ({ path: groupPaths([name], 1, 1)[0]!.glob }))
    : [{ prose }];
  editor.set(["scan", "allow"], [
    ...listAt(mission, ["scan", "allow"]),
    ...waivers.map((waiver) => ({ ...waiver, kinds: [kind] })),
  ]);
}

export function allowancesOf(mission: Mapping): Allowance[] {
  const names = (kinds: unknown[]): string =>
    kinds.map((kind) => HIT_NAMES[kind as HitKind] ?? kind).join(" and ");
  const declared = listAt(mission, ["inputs"]).flatMap((input, index): Allowance[] => {
    const kinds = listAt(input, ["public"]);
    return kinds.length === 0 ? [] : [{
      text: `${names(kinds)} in ${inputName(input)}`,
      withdraw: (editor) => editor.set(["inputs", index, "public"], undefined),
    }];
  });
  const waivers = listAt(mission, ["scan", "allow"]);
  return declared.concat(waivers.map((waiver) => ({
    text: `${names(listAt(waiver, ["kinds"]))} in ${
      valueAt(waiver, ["path"]) ?? valueAt(waiver, ["prose"])
    }`,
    withdraw: (editor) =>
      setList(
        editor,
        waivers.length > 1 ? ["scan", "allow"] : ["scan"],
        waivers.filter((other) => other !== waiver),
      ),
  })));
}
