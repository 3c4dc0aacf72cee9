import type { TreeFile } from "../../client/hire/input_sources.ts";
import { counted, listed, quoted } from "../../protocol/rules/reasons.ts";
import type { RuleFault } from "../../protocol/rules/rule.ts";
import { killsEnough, type Share } from "../../protocol/rules/tests/counts.ts";
import { TESTS_LIMITS, type TestsRule } from "../../protocol/rules/tests/rule.ts";
import { patchChanges } from "../work/apply_patches.ts";
import type { Finding } from "./findings.ts";
import { disguised, harmlessEdit } from "./harmless_edit.ts";
import { withTests } from "./sorted_work.ts";
import type { Suite } from "./suite.ts";
import { type Changes, type TestTree } from "./tree.ts";
import type { TestRun } from "./workspace.ts";

/** A mutant may loop for ever. It is caught once it takes this much longer than the original. */
const SLOWER = { times: 10, plusMs: 10_000 } as const;

export interface Mutant {
  readonly name: string;
  readonly changes: Changes;
}

/** The patches among `files` as changes to `tree`, and why any cannot be used. */
export async function readMutants(
  files: readonly TreeFile[],
  tree: TestTree,
): Promise<{ mutants: Mutant[]; faults: RuleFault[] }> {
  const mutants: Mutant[] = [];
  const faults: RuleFault[] = [];
  const fault = (message: string): number => faults.push({ path: ["mutants"], message });
  if (files.length > TESTS_LIMITS.mutants) {
    fault(`holds ${files.length} files, and may hold ${TESTS_LIMITS.mutants}; split the mission`);
    return { mutants, faults };
  }
  const target = new Map(tree.paths.map((path) => {
    const { executable = false, ...content } = tree.files.get(tree.whole(path))!;
    return [path, { ...content, path, executable }];
  }));
  for (const { path: name, bytes } of files) {
    const applied = await patchChanges(bytes, 2, { name: tree.cwd, kind: "folder" }, target);
    if (!applied.ok) {
      fault(
        `${quoted(name)} is no patch that applies (${
          applied.reasons[0]!.message
        }); mend it, or take it out`,
      );
      continue;
    }
    const changes = [...applied.changes].map(([path, file]) => [tree.whole(path), file] as const);
    mutants.push({ name, changes: new Map(changes) });
  }
  return { mutants, faults };
}

/**
 * Runs a helper's `tests` on the original, on a harmless edit of it, and on each mutant. Only the
 * tests with the ids `added` can catch one. The helper learns the survivors' names if `arePublic`.
 */
export async function huntMutants(
  suite: Suite,
  rule: TestsRule,
  work: { tests: Changes; added: readonly string[]; ms: number },
  { mutants, arePublic }: { mutants: readonly Mutant[]; arePublic: boolean },
): Promise<{ caught: Share; finding?: Finding }> {
  const { tests, added, ms } = work;
  const failed = (code: string, message: string, met = 0): { caught: Share; finding: Finding } => (
    { caught: { met, of: mutants.length }, finding: { code, messages: [message] } }
  );
  if (added.length === 0) {
    return failed("no_new_tests", "the work adds no test that the command runs and that passes.");
  }
  const unmet = ({ results }: TestRun): string[] => {
    const passed = new Set(results.flatMap(({ id, status }) => status === "pass" ? id : []));
    return added.filter((id) => !passed.has(id));
  };
  const beside = (changes: Changes): Changes => withTests(changes, tests);

  const edit = harmlessEdit(suite.tree, mutants.map(({ changes }) => changes));
  const brittle = unmet(await suite.run(beside(edit)));
  if (brittle.length > 0) {
    const isOwnFault = unmet(await suite.run(tests)).length > 0;
    // The edit holds lines of the mutants, so nothing from that run may go to the helper.
    return isOwnFault
      ? failed(
        "needs_own_code",
        "the new tests do not pass on the original code. Change only tests.",
      )
      : failed(
        "brittle_tests",
        `${counted(brittle.length, "new test")} failed after a harmless edit to the source, of ` +
          "comments and spaces. Test what the code does, and not its text or its hash.",
      );
  }

  const timeoutMs = Math.min(suite.timeoutMs, SLOWER.times * ms + SLOWER.plusMs);
  const survivors: string[] = [];
  for (const { name, changes } of mutants) {
    const run = await suite.run(beside(disguised(suite.tree, changes)), timeoutMs);
    if (unmet(run).length === 0) survivors.push(name);
  }
  const caught = { met: mutants.length - survivors.length, of: mutants.length };
  if (killsEnough(rule, caught)) return { caught };
  const message =
    `the new tests catch ${caught.met} of ${counted(caught.of, "mutant")}, and must ` +
    `catch ${Math.round((rule.kill ?? 1) * 100)}%. ` +
    (arePublic ? `These got through: ${listed(survivors)}.` : "Test more of what the code does.");
  return failed("mutants_survived", message, caught.met);
}
