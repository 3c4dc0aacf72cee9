import type * as z from "zod";

/** Who can confirm a rule's verdict: anyone, a party that saw it, or a party that judged it. */
export type Strength = "recomputed" | "attested" | "judged";

/** One thing that is wrong with an output, told so that a model can mend it. */
export interface Reason {
  /** A whole sentence that stands alone: it repeats the place, and what was expected and found. */
  readonly message: string;
  readonly file?: string;
  /** The line in `file`, from 1. */
  readonly line?: number;
  /** The record's number among the records, from 1. */
  readonly row?: number;
  readonly field?: string;
  readonly expected?: string;
  readonly found?: string;
}

/** What a rule says of an output. An audit compares `status` and `code`, never the wording. */
export interface RuleResult {
  readonly status: "pass" | "fail" | "pending";
  /** Stable, in snake_case. A pass is always `ok`. */
  readonly code: string;
  readonly reasons: readonly Reason[];
}

interface Patched {
  /** An earlier role's patch that belongs in this material, and could not be applied to it. */
  readonly lacks?: string;
}

/** Something that a rule can name: an input, a sealed sample, or another output. */
export type Material =
  | Patched & { readonly kind: "file"; read(): Promise<Uint8Array> }
  | Patched & {
    readonly kind: "folder";
    readonly paths: ReadonlySet<string>;
    /** Those of `paths` that are links. `read` gives a link's target. */
    readonly links: ReadonlySet<string>;
    readonly executables: ReadonlySet<string>;
    read(path: string): Promise<Uint8Array>;
  }
  /** A repository, whose files the hall never sees. */
  | { readonly kind: "git" }
  /** Gives `undefined` to all but the hall and the requester until the mission closes. */
  | { readonly kind: "sealed"; read(): Promise<Uint8Array | undefined> }
  /** An output that is not delivered yet. */
  | { readonly kind: "awaited" };

/** What a role's rules can name: the inputs, and the outputs of this role and earlier ones. */
export type Materials = ReadonlyMap<string, Material>;

export interface Output {
  readonly name: string;
  readonly bytes: Uint8Array;
}

/** Why a rule could never run or never pass. `path` leads from the rule to the field at fault. */
export interface RuleFault {
  readonly path: readonly (string | number)[];
  /** What is wrong, then the cure: `no input is named "a.csv"; did you mean "b.csv"?` */
  readonly message: string;
}

/** A kind of rule that anyone can run again, offline, with the same result on every runtime. */
export interface RecomputedRule<Rule extends { rule: string }> {
  /** Strict, with no defaults or transforms: what the requester wrote is what is signed. */
  readonly schema: z.ZodType<Rule>;
  /** Runs at posting. `check` is called only with a rule for which this found nothing. */
  vet(rule: Rule, outputName: string, materials: Materials): Promise<RuleFault[]>;
  /** Never throws for any output. An error from a material's `read` passes through. */
  check(rule: Rule, output: Output, materials: Materials): Promise<RuleResult>;
}

export const PASS: RuleResult = { status: "pass", code: "ok", reasons: [] };
