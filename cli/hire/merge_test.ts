import assert from "node:assert/strict";
import { prepare } from "../../client/hire/prepare.ts";
import { digestOfJson } from "../../protocol/trust/digest.ts";
import { sandboxTest } from "../../tests/support/sandbox.ts";
import { foldersOf, missionWith, patchOf } from "../../tests/support/tests_rule.ts";
import { localRunner } from "../commands/runner_flags.ts";
import { Repository } from "../files/repository.ts";
import { scratch } from "../files/test_scratch.ts";
import { chooseSandbox } from "../sandbox/sandbox.ts";
import { expectMergeable, mergeTasks } from "./merge.ts";

const APP = {
  "run.sh": `n=0
check() { n=$((n+1)); if [ "$2" = "$3" ]; then echo "ok $n - $1"; else echo "not ok $n - $1"; fi; }
echo "TAP version 13"
. ./values.sh
for file in tests/*.sh; do . "./$file"; done
echo "1..$n"
`,
  "values.sh": "a=0\n\nb=0\n\nc=0\n\nd=0\n\ne=0\n",
  "tests/all.sh": ["a", "b", "c", "d", "e"].map((x) => `check is-${x} $${x} 1\n`).join(""),
};
const HIDDEN = { "tests/more.sh": 'check secret "$b$z" 1\n' };
const setting = (from, to) => ({ "values.sh": (text) => text.replace(from, to) });
const TASKS = {
  a: [{ fix: ["is-a"] }, setting("a=0", "a=1")],
  b: [{ fix: ["is-b"], hidden: "hidden" }, setting("b=0", "b=1")],
  clash: [{ fix: ["is-a"] }, setting("a=0", "a=$((1))")],
  undo: [{ fix: ["is-c"] }, setting("c=0", "c=1; a=0")],
  leak: [{ fix: ["is-d"] }, setting("d=0", "d=1; z=9")],
  needy: [{ fix: ["is-c"] }, setting("c=0", "c=$((1 - a))")],
  e: [{ fix: ["is-e"] }, setting("e=0", "e=1")],
};

function started(dir) {
  dir.git("", "init", "-qb", "main");
  dir.git("", "add", "-A");
  dir.git("", "commit", "-qm", "Start");
  return Repository.open(dir.root);
}

/** A branch for each task, and a runner for their tests. */
async function accepted(repository, app, wanted, flags) {
  const base = await repository.head();
  const [tasks, missions] = [[], []];
  for (const [id, [fields, edits]] of Object.entries(wanted)) {
    const file = missionWith({ rule: "tests", run: "sh run.sh", ...fields });
    missions.push(await prepare(file, foldersOf({ app, hidden: HIDDEN }), { scan: "off" }));
    const { posting, parcel } = missions.at(-1);
    const [role] = posting.roles;
    const job = { posting, role, read: parcel.read, earlier: new Map(), delivered: new Map() };
    const [receipt, patch] = [digestOfJson(id), patchOf(app, edits)];
    const branch = { branch: `guild/x/${id}`, base, patch, subject: id, receipt, at: 0 };
    const { commit } = await repository.makeBranch(branch);
    const tests = { job, output: "fix.patch", rule: role.outputs[0].rules[1] };
    tasks.push({ id, commit, receipt, tests });
  }
  const sandbox = await chooseSandbox({ sandbox: true, secrets: [], ...flags });
  const runner = await localRunner({ sandbox, allowGit: [] }, { missions }, () => {});
  return { base, tasks, runner };
}

sandboxTest("tasks are stacked, those that clash are named, and a merge resumes", async () => {
  await using dir = scratch(APP);
  const repository = await started(dir);
  const { base, tasks, runner } = await accepted(repository, APP, TASKS);
  await using _ = runner;
  const stop = new AbortController();
  const plan = { repository, branch: "all", base, tasks, tester: runner.tester };
  await assert.rejects(mergeTasks({ ...plan, signal: stop.signal, report: () => stop.abort() }));
  const first = dir.git("", "rev-parse", "all");

  const again = { ...plan, signal: new AbortController().signal, report() {} };
  const result = await mergeTasks(again);
  assert.deepEqual(result.merged, ["a", "b", "e"]);
  assert.deepEqual(result.left.map(({ id, why, message }) => `${id} ${why}: ${message}`), [
    'clash conflict: It conflicts with task a in "values.sh".',
    'undo breaks: It breaks "is-a", which task a made pass.',
    'leak breaks: It breaks "secret", which task b made pass.',
    'needy breaks: On top of the others, it does not fix its own "is-c".',
  ]);
  assert.equal(
    dir.git("", "rev-parse", "all", "all~2", "all~3"),
    [result.commit, first, base].join("\n"),
  );
  assert.equal(dir.git("", "show", "all:values.sh").replace(/\s/g, ""), "a=1b=1c=0d=0e=1");
  assert.equal(
    dir.git("", "log", "-1", "--format=%B", "all"),
    `e\n\nGuildhall-Receipt: ${digestOfJson("e")}`,
  );
  assert.equal(dir.git("", "status", "--porcelain"), "");
  assert.deepEqual(await mergeTasks({ ...again, tasks: tasks.slice(0, 2) }), {
    ...result,
    merged: ["a", "b"],
    left: [],
  });

  const report = () => dir.git("", "branch", "-f", "moved", "guild/x/e");
  await assert.rejects(mergeTasks({ ...again, branch: "moved", report }), /was moved/);
  assert.equal(dir.git("", "rev-parse", "moved"), tasks.at(-1).commit);
});

sandboxTest("neither a flaky test nor one that a task may remove keeps a task out", async () => {
  await using marks = scratch();
  // It fails the first time that it sees the fix.
  const moody = `if [ $a = 1 ] && mkdir ${
    marks.at("seen")
  }; then x=2; fi; check moody \${x:-1} 1\n`;
  const app = { ...APP, "tests/moody.sh": moody, "tests/old.sh": "check old 1 1\n" };
  await using dir = scratch(app);
  const repository = await started(dir);
  const drop = [{ fix: [], mayChange: ["tests/old.sh"] }, { "tests/old.sh": null }];
  const { base, tasks, runner } = await accepted(repository, app, { a: TASKS.a, drop }, {
    shareWritable: [marks.root],
  });
  await using _ = runner;
  const { signal } = new AbortController();
  const plan = { repository, branch: "all", base, tasks, tester: runner.tester, signal };
  assert.deepEqual((await mergeTasks({ ...plan, report() {} })).merged, ["a", "drop"]);
  assert.ok(Deno.statSync(marks.at("seen")).isDirectory);
});

Deno.test("a branch that is checked out, has diverged or cannot exist is refused", async () => {
  await using dir = scratch(APP);
  const repository = await started(dir);
  dir.git("", "branch", "behind");
  dir.git("", "worktree", "add", "-qb", "side", "linked");
  dir.git("linked", "commit", "-qm", "Aside", "--allow-empty");
  dir.git("", "branch", "apart", "side");
  dir.git("", "commit", "-qm", "Ahead", "--allow-empty");
  const base = await repository.head();
  for (
    const [branch, says] of Object.entries({
      "main": /checked out/,
      "side": /checked out in .*linked/,
      "apart": /diverged/,
      "main/x": /beside main/,
      "a b": /cannot be a branch/,
    })
  ) await assert.rejects(expectMergeable(repository, branch, base), says);
  for (const branch of ["behind", "new"]) await expectMergeable(repository, branch, base);
});
