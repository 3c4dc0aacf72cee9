import * as z from "zod";
import { suggest } from "../text/suggest.ts";
import { RULE_LIMITS } from "./limits.ts";
import { pending, quoted } from "./reasons.ts";
import type { Material, Materials, Reason, RuleFault, RuleResult } from "./rule.ts";

/** The name of an input, an output or a sealed sample, as a rule gives it. */
export const materialNameSchema = z.string({ error: "expected a file's name" })
  .min(1, "a file's name cannot be empty").max(RULE_LIMITS.nameChars);

const KINDS: Readonly<Record<Material["kind"], string>> = {
  file: "a file",
  folder: "a folder",
  git: "a git repository, whose files the hall never sees",
  sealed: "a sealed sample, which this rule's feedback would give away",
  awaited: "another output",
};

/** Why `source` names nothing that the rule on `outputName` can read, if it does not. */
export function vetSource(
  source: string,
  outputName: string,
  materials: Materials,
  kinds: readonly Material["kind"][],
): RuleFault[] {
  const usable = [...materials]
    .filter(([name, { kind }]) => name !== outputName && kinds.includes(kind))
    .map(([name]) => name);
  if (usable.includes(source)) return [];
  const material = materials.get(source);
  let problem = `no input or output is named ${quoted(source)}`;
  if (source === outputName) problem = "an output cannot be its own source";
  else if (material !== undefined) problem = `${quoted(source)} is ${KINDS[material.kind]}`;
  return [{ path: ["source"], message: `${problem}; ${suggest(source, usable)}` }];
}

/** The result while `source` has no bytes to read. Throws for a source that `vet` refuses. */
export function awaitSource(source: string, materials: Materials): RuleResult {
  if (materials.get(source)?.kind !== "awaited") {
    throw new Error(`Cannot run a rule that was not vetted: its source "${source}" is unusable`);
  }
  return pending("source_awaited", { file: source }, "this source has not been delivered yet");
}

/** The result while an earlier role's patch has not been applied to `target`. */
export function awaitPatch(target: string, patch: string): RuleResult {
  const problem = `${patch} changes it first, and is not delivered yet or does not apply`;
  return pending("target_awaited", { file: target }, problem);
}

/** The result when a source that is itself an output turns out to be unreadable. */
export function failSource(reason: Reason): RuleResult {
  return { status: "fail", code: "unreadable_source", reasons: [reason] };
}
