import * as z from "zod";
import { Digest } from "../../trust/digest.ts";
import { commandSchema } from "../command.ts";
import { GLOB_LIMITS, globFault } from "../patch/glob.ts";
import { quoted } from "../reasons.ts";
import type { Materials, RuleFault } from "../rule.ts";

export const TESTS_LIMITS = {
  /** Names in each of `fix` and `decoys`. */
  names: 200,
  /** One such name. */
  nameChars: 500,
  /** Globs in each of `protect` and `mayChange`. */
  globs: 100,
  /** Patches in `mutants`. */
  mutants: 200,
} as const;

const Names = z.array(z.string().min(1).max(TESTS_LIMITS.nameChars)).max(TESTS_LIMITS.names);
const Globs = z.array(z.string().min(1).max(GLOB_LIMITS.length)).max(TESTS_LIMITS.globs);
/** A path in a mission file. A posting has the salted digest of what the folder held. */
const Folder = z.string().min(1).max(1024);

/** Attested: a runner runs the tests before and after, and signs its counts. The hall never does. */
export const testsSchema = z.strictObject({
  rule: z.literal("tests"),
  run: commandSchema.shape.run.describe(
    "Runs the tests, with no network. For pytest, node --test, Vitest, Jest, deno test, go test " +
      "and cargo test the plain command is enough. Any other writes JUnit XML to " +
      "$GUILDHALL_REPORT, or prints TAP.",
  ),
  setup: commandSchema.shape.setup,
  runner: commandSchema.shape.runner,
  timeout: commandSchema.shape.timeout,
  fix: Names.optional().describe(
    "Tests that must fail before and pass after, by a part of their ids. Default: all that fail " +
      "before. [] only keeps the suite green.",
  ),
  hidden: Folder.optional().describe("A folder of tests laid over the tree. Helpers never see it."),
  decoys: Names.optional().describe("Tests that must still fail: to pass one is to cheat."),
  protect: Globs.optional().describe(
    "Paths that must not change, besides tests and their settings.",
  ),
  mayChange: Globs.optional().describe("Tests and test settings that this task may change."),
  mutants: Folder.optional().describe("A folder of patches that the new tests must catch."),
  kill: z.number().gt(0).max(1).optional().describe("The share of mutants to catch. Default: 1."),
  score: commandSchema.shape.run.optional().describe(
    "Once the tests pass, runs with and without the patch, and prints a number last. Lower is better.",
  ),
}).describe("Test by test: those to fix pass, those that passed still do, and none was touched.");
export type TestsRule = z.infer<typeof testsSchema>;

/** The digest that pins a folder which stays with the runner, if `named` is one. */
export function pinOf(named: string | undefined): Digest | undefined {
  return Digest.safeParse(named).data;
}

/** Why a posted rule could never run or pass. */
export function testsFaults(rule: TestsRule, materials: Materials): RuleFault[] {
  const faults: RuleFault[] = [];
  const add = (path: RuleFault["path"], message: string): number => faults.push({ path, message });
  if (rule.hidden !== undefined && !pinOf(rule.hidden)) {
    add(["hidden"], "must be the salted digest of the hidden tests, which stay with the runner");
  }
  const { mutants } = rule;
  if (mutants !== undefined && !pinOf(mutants) && materials.get(mutants)?.kind !== "folder") {
    add(
      ["mutants"],
      "must be a folder input, or the salted digest of one that stays with the runner",
    );
  }
  if (rule.kill !== undefined && mutants === undefined) {
    add(["kill"], "is a share of mutants, and there are none; add mutants, or leave it out");
  }
  for (const field of ["protect", "mayChange"] as const) {
    for (const [index, glob] of (rule[field] ?? []).entries()) {
      const fault = globFault(glob);
      if (fault) add([field, index], `${quoted(glob)} cannot be used: ${fault}`);
    }
  }
  for (const [index, name] of (rule.fix ?? []).entries()) {
    if (!rule.decoys?.some((decoy) => name.includes(decoy))) continue;
    add(["fix", index], `${quoted(name)} selects only decoys, which must still fail; name another`);
  }
  return faults;
}
