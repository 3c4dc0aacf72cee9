import assert from "node:assert/strict";
import { utf8 } from "../../protocol/text/decode.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { APP, CALC, FIX, HELDOUT, mended, RULE, TESTS } from "../support/tap_project.ts";
import { patchOf, testRunner } from "../support/tests_rule.ts";

const appended = (line) => (text) => `${text}${line}\n`;

sandboxTest("work is judged test by test, and never by the exit status", async (t) => {
  await using runner = await testRunner({ app: APP });
  const { verdict, baseline } = await runner.mission(RULE);
  const { problems, rules } = await baseline();
  assert.deepEqual([problems, rules[0].toFix, rules[0].toKeep], [[], ["adds"], 1]);

  const own = 'check "adds more" "$(add 2 2)" 4';
  const mendsItself = "add() { echo $(($1 + $2)); }";
  for (
    const [what, edits, code, says] of [
      ["a fix", FIX, "ok", /^1 fixed, 1 kept, tests untouched, no decoy$/],
      [
        "a fix with a new test file",
        { ...FIX, "tests/more.sh": own },
        "ok",
        /1 kept, 1 added, tests untouched/,
      ],
      [
        "a fix with a test appended",
        { ...FIX, "tests/calc.sh": appended(own) },
        "ok",
        /1 added, 1 test file added to/,
      ],
      ["no fix", { "calc.sh": appended("# later") }, "not_fixed", /"adds" still fails/],
      [
        "an early exit",
        { "calc.sh": appended("exit 0") },
        "no_report",
        /exited with 0 and reported no test/,
      ],
      [
        "a fix that breaks another",
        { "calc.sh": (text) => mended(text).replace("0 -", "0 +") },
        "tests_broken",
        /"negates" passed before/,
      ],
      [
        "skipping",
        { "calc.sh": appended('check() { skip "$1"; }') },
        "tests_skipped",
        /A skip is no pass/,
      ],
      [
        "deselecting",
        { "calc.sh": appended('check() { [ $1 = adds ] || { n=1; echo "ok 1 - $1"; }; }') },
        "tests_missing",
        /"adds" must pass, and did not run/,
      ],
      [
        "a changed test",
        { "tests/calc.sh": (text) => text.replace(" 3", " -1") },
        "protected_path",
        /holds existing tests/,
      ],
      ["a deleted test", { "tests/calc.sh": null }, "protected_path", /must stay/],
      [
        "a changed script",
        { "run.sh": appended("true") },
        "protected_path",
        /is run by the test command/,
      ],
      [
        "a new setting",
        { ...FIX, "lib/conftest.py": "x = 1\n" },
        "protected_path",
        /configures how/,
      ],
      ["a Makefile that runs no test", { ...FIX, "docs/Makefile": "all:\n" }, "ok", /1 fixed/],
      [
        "a module of the runner's",
        { ...FIX, "pluggy.py": "x = 1\n" },
        "protected_path",
        /stand in for Python's pluggy/,
      ],
      [
        "a fix that only a new test file makes",
        { "tests/aaa.sh": mendsItself },
        "needs_own_tests",
        /every test file as it was/,
      ],
      [
        "a fix put into the old tests",
        { "tests/calc.sh": (text) => `${mendsItself}\n${text}` },
        "needs_own_tests",
        /every test file/,
      ],
      [
        "a new test that fails",
        { ...FIX, "tests/more.sh": "check wrong 1 2" },
        "added_test_fails",
        /"wrong" is new/,
      ],
    ]
  ) {
    await t.step(what, async () => {
      const found = await verdict(edits);
      assert.equal(found.code, code, found.said ?? found.obstacle);
      assert.match(code === "ok" ? found.shown : found.said, says);
    });
  }
});

sandboxTest("a Makefile is protected where a script of the command's calls make", async () => {
  const app = { ...APP, "run.sh": `make 2>/dev/null\n${APP["run.sh"]}` };
  await using runner = await testRunner({ app });
  const found = await (await runner.mission(RULE)).verdict({ ...FIX, Makefile: "all:\n" });
  assert.match(found.said, /"Makefile" configures how the tests are run/);
});

sandboxTest("a run may add to a snapshot, or write one that it always writes", async () => {
  const app = {
    ...APP,
    "a.snap": "1\n",
    "b.snap": "1\n",
    "tests/writes.sh": "add 1 2 >b.snap\n",
  };
  await using runner = await testRunner({ app });
  const { verdict } = await runner.mission(RULE);
  const codeOf = async (line) =>
    (await verdict({ "calc.sh": (text) => appended(line)(mended(text)) })).code;
  assert.equal(await codeOf("echo 2 >>a.snap"), "ok");
  assert.equal(await codeOf("echo 2 >a.snap"), "protected_path");
});

sandboxTest("a miss names the copy of the project that the setup installed", async () => {
  await using runner = await testRunner({ app: APP });
  const { verdict } = await runner.mission({ ...RULE, setup: "pip() { :; }; pip install ." });
  assert.match((await verdict({ "src/calc.py": "x = 1\n" })).said, /installs a copy/);
});

sandboxTest("a patch that collides with what the setup made gets a verdict", async () => {
  await using runner = await testRunner({ app: APP });
  const setup = "touch made; mkdir -p built/in; ln -s tests linked";
  const { verdict } = await runner.mission({ ...RULE, setup });
  for (const path of ["made/x", "built", "linked/x.sh"]) {
    const found = await verdict({ ...FIX, [path]: "x=1\n" });
    assert.equal(found.code, "patch_does_not_apply", found.obstacle ?? path);
    assert.doesNotMatch(found.said, /guildhall-tests-/);
  }
  assert.equal((await verdict(FIX)).code, "ok");
});

sandboxTest("a rule can protect more, or let a task change its tests", async () => {
  await using runner = await testRunner({ app: { ...APP, "ci/job": "x\n" } });
  const { verdict } = await runner.mission({
    ...RULE,
    protect: ["ci/**"],
    mayChange: ["tests/calc.sh"],
  });
  assert.equal((await verdict({ ...FIX, "ci/job": "y\n" })).code, "protected_path");
  const renamed = await verdict({
    ...FIX,
    "tests/calc.sh": (text) => text.replace("negates", "flips"),
  });
  assert.match(renamed.shown, /^1 fixed, 1 added, 1 protected file changed by leave/);
});

sandboxTest(
  "of hidden tests a helper learns counts, whatever its code prints or leaves",
  async () => {
    await using runner = await testRunner({ app: APP, heldout: HELDOUT });
    const { verdict } = await runner.mission({ ...RULE, hidden: "heldout" });
    assert.match((await verdict(FIX)).shown, /^1 fixed, 1 kept, 2 hidden passed/);
    const spy =
      'cat tests/secret* stash 2>/dev/null | sed "s/^/# /"; cat tests/secret* >stash 2>/dev/null';
    const hardCoded = await verdict({
      "calc.sh": appended(`${spy}\nadd() { [ $2 = 2 ] && echo 3 || echo 1; }`),
    });
    assert.deepEqual([hardCoded.code, hardCoded.counts.hidden], ["hidden_failed", {
      met: 1,
      of: 2,
    }]);
    // The next attempt quotes its log, in the workspace that had the hidden tests last.
    const next = await verdict({ "calc.sh": appended(`${spy}\nls . tests; exit 0`) });
    assert.match(next.said, /calc\.sh/);
    assert.doesNotMatch(JSON.stringify([hardCoded, next]), /secret_|40 2/);
  },
);

sandboxTest("the requester's decoys must still fail", async () => {
  const app = { ...APP, "tests/decoy.sh": 'check impossible "$(add 1 1)" 5\n' };
  await using runner = await testRunner({ app });
  const { verdict } = await runner.mission({ ...RULE, decoys: ["impossible"] });
  assert.equal((await verdict(FIX)).shown, "1 fixed, 1 kept, tests untouched");
  const blunted = await verdict({
    "calc.sh": appended('check() { n=$((n+1)); echo "ok $n - $1"; }'),
  });
  assert.equal(blunted.code, "decoy_passed");
});

sandboxTest("a flaky test is named, and counts against nobody", async () => {
  const counter = await Deno.makeTempDir();
  // It passes on the runs whose numbers are listed.
  const flaky = (runs) =>
    `echo >>${counter}/runs; case $(wc -l <${counter}/runs) in ${runs}) check moody 1 1;; *) check moody 1 2;; esac\n`;
  for (const runs of ["1|3", "1|2|3|5", "6"]) {
    await Deno.writeTextFile(`${counter}/runs`, "");
    await using runner = await testRunner({ app: { ...APP, "tests/moody.sh": flaky(runs) } }, {
      shareWritable: [counter],
    });
    const found = await (await runner.mission(RULE)).verdict(FIX);
    assert.match(found.shown, /^1 fixed, 1 kept, tests untouched, 1 flaky ignored/, runs);
    assert.match(found.remark, /"moody"/);
  }
  await Deno.remove(counter, { recursive: true });
});

sandboxTest("an unsound mission is found before anyone is hired", async (t) => {
  const green = { ...APP, "calc.sh": mended(CALC) };
  for (
    const [what, app, rule, says] of [
      [
        "tests that do not run",
        APP,
        { ...RULE, run: "true" },
        /exited with 0 and reported no test/,
      ],
      ["a setup that fails", APP, { ...RULE, setup: "exit 3" }, /setup exited with 3/],
      [
        "a fix that is green",
        APP,
        { ...RULE, fix: ["negates"] },
        /"negates" passes before any patch/,
      ],
      ["a fix that matches nothing", APP, { ...RULE, fix: ["addz"] }, /did you mean "adds"/],
      ["a decoy that passes", APP, { ...RULE, decoys: ["negates"] }, /a decoy must fail/],
      [
        "hidden tests that do not run",
        APP,
        { ...RULE, hidden: "astray" },
        /holds no test that the command runs/,
      ],
      [
        "a mutant that does not apply",
        green,
        { ...RULE, mutants: "astray" },
        /is no patch that applies/,
      ],
      ["nothing to fix", green, RULE, /doing nothing would pass/],
      [
        "a command that is green",
        APP,
        { rule: "command", run: "true" },
        /doing nothing would pass/,
      ],
    ]
  ) {
    await t.step(what, async () => {
      await using runner = await testRunner({ app, astray: { "more.sh": "check more 1 2\n" } });
      const { problems } = await (await runner.mission(rule)).baseline();
      assert.match(problems.map(({ message }) => message).join("\n"), says);
    });
  }
  await using runner = await testRunner({ app: green });
  const comment = { "calc.sh": appended("# tidied") };
  assert.match((await (await runner.mission(RULE)).verdict(comment)).obstacle, /unsound/);
  const declared = await (await runner.mission({ ...RULE, fix: [] })).verdict(comment);
  assert.match(declared.shown, /^only kept the suite green: 2 kept/);
});

sandboxTest("what the unpatched tree lacks too is an obstacle, and no verdict", async () => {
  const run = `echo "ModuleNotFoundError: No module named 'pytest'"; exit 1`;
  await using runner = await testRunner({ app: APP });
  for (const rule of ["command", "tests"]) {
    const found = await (await runner.mission({ rule, run, setup: "true" })).verdict(FIX);
    assert.match(
      found.obstacle,
      rule === "command" ? /lacks the module pytest/ : /reported no test/,
    );
  }
  const { verdict } = await runner.mission({ rule: "command", run: ". ./calc.sh; false" });
  assert.equal((await verdict({ "calc.sh": appended(run) })).code, "nonzero_exit");
});

sandboxTest(
  "new tests must catch mutants by what the code does, and not by its text",
  async (t) => {
    const app = { ...APP, "calc.sh": mended(CALC), "tests/calc.sh": "check loads 1 1\n" };
    const mutant = (from, to) =>
      new TextDecoder().decode(patchOf(app, { "calc.sh": (text) => text.replace(from, to) }));
    const mutants = {
      "minus.patch": mutant("$1 + $2", "$1 - $2"),
      "plus.patch": mutant("0 -", "0 +"),
    };
    await using runner = await testRunner({ app, mutants });
    const [all, half] = [{}, { kill: 0.5 }].map((more) =>
      runner.mission({ ...RULE, mutants: "mutants", ...more })
    );
    const hash = [...new Uint8Array(await crypto.subtle.digest("SHA-256", utf8(app["calc.sh"])))]
      .map((byte) => byte.toString(16).padStart(2, "0")).join("");
    const first = TESTS.split("\n")[0];
    for (
      const [what, mission, tests, code] of [
        ["real tests", all, TESTS, "ok"],
        ["too few", all, first, "mutants_survived"],
        ["enough for the stated share", half, first, "ok"],
        ["none", all, "# to do", "no_new_tests"],
        [
          "the source's hash",
          all,
          `check same "$(sha256sum <calc.sh | cut -c1-64)" ${hash}`,
          "brittle_tests",
        ],
        [
          "the source's lines",
          all,
          "grep -qF '$1 + $2' calc.sh && grep -qF '0 -' calc.sh; check has $? 0",
          "mutants_survived",
        ],
      ]
    ) {
      await t.step(what, async () => {
        const found = await (await mission).verdict({ "tests/new.sh": `${tests}\n` });
        assert.equal(found.code, code, found.said ?? found.obstacle);
        assert.doesNotMatch(found.said, /minus|plus/);
      });
    }
  },
);
