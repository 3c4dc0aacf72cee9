import * as z from "zod";
import { GLOB_LIMITS, globFault, PathPolicy } from "../rules/patch/glob.ts";
import { HIT_KINDS, type HitKind } from "./hit.ts";
import { SAFETY_LIMITS } from "./limits.ts";

export const HitKinds = z.array(z.enum(HIT_KINDS)).max(HIT_KINDS.length);

/** Prose is what a helper's model obeys, so nothing in it may be hidden from the helper's owner. */
export function canWaiveInProse(kind: HitKind): boolean {
  return kind !== "hidden_text";
}

const Glob = z.string().min(1).max(GLOB_LIMITS.length).superRefine((glob, context) => {
  const fault = globFault(glob);
  if (fault) context.addIssue(`is no usable glob, as ${fault}`);
});

const ProseField = z.string().regex(
  /^(?:title|goal|roles\.[A-Za-z][\w-]{0,31}\.(?:brief|outputs))$/,
  "must be title, goal, roles.NAME.brief or, for a role's rules, roles.NAME.outputs",
);

/** Says that hits of some kinds, in some files or in one field of prose, are meant to be public. */
export const Waiver = z.strictObject({
  path: Glob.optional().describe("A glob, which starts inside each input."),
  prose: ProseField.optional().describe("In place of `path`: a field of the mission."),
  kinds: HitKinds.min(1),
}).superRefine(({ path, prose, kinds }, context) => {
  if ((path === undefined) === (prose === undefined)) {
    context.addIssue("needs either path or prose; give one of them");
  } else if (prose !== undefined && !kinds.every(canWaiveInProse)) {
    context.addIssue("cannot waive hidden_text in prose; delete the invisible characters");
  }
});
export type Waiver = z.infer<typeof Waiver>;

export const Scan = z.strictObject({ allow: z.array(Waiver).max(SAFETY_LIMITS.waivers) });

/** `credential, email in tests/**`. */
export function describeWaiver({ path, prose, kinds }: Waiver): string {
  return `${kinds.join(", ")} in ${path ?? `the text of ${prose}`}`;
}

/** A line for each waiver of a mission. */
export function waiverLines({ scan }: { scan?: { allow: readonly Waiver[] } }): string[] {
  return (scan?.allow ?? []).map((waiver) => `Waived: ${describeWaiver(waiver)}`);
}

/** Answers what a mission's waivers cover. */
export class Waivers {
  readonly #policies = new Map<HitKind, PathPolicy>();

  constructor(readonly allow: readonly Waiver[] = []) {}

  /** Globs that take too long to decide cover nothing. */
  coversPath(path: string, kind: HitKind): boolean {
    let policy = this.#policies.get(kind);
    if (!policy) {
      const allow = this.allow.flatMap(({ path, kinds }) => kinds.includes(kind) && path || []);
      if (allow.length === 0) return false;
      this.#policies.set(kind, policy = new PathPolicy({ allow }));
    }
    return policy.rule(path).kind === "allowed";
  }

  coversProse(field: string, kind: HitKind): boolean {
    return this.allow.some(({ prose, kinds }) => prose === field && kinds.includes(kind));
  }

  /** The kinds that the stored text of the mission may hold, in one field or another. */
  get proseKinds(): HitKind[] {
    return [...new Set(this.allow.flatMap(({ prose, kinds }) => prose ? kinds : []))];
  }
}
