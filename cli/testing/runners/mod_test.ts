import assert from "node:assert/strict";
import { testProject, treeOf } from "../../../tests/support/test_project.ts";
import { runnerOf } from "./mod.ts";

const PATHS = { cwd: "/w/tree", report: "/w/report", cache: "/w/cache" };
const TREE = treeOf({
  "package.json": JSON.stringify({
    scripts: { test: "eslint . && npm run unit", unit: "vitest", loop: "npm run loop" },
  }),
  "web/package.json": '\uFEFF{ "scripts": { "test": "cross-env CI=1 jest" } }',
  "deno.jsonc": '{ "tasks": { "spec": { "command": "deno test -A" } } } // tasks',
  "Makefile":
    "GO := go\r\ncheck: lint unit\r\nlint:\r\n\tgo vet\r\nunit:\r\n\t@$(GO) test ./...\r\n",
  "ci/test.sh": "#!/bin/sh\nset -e\nexec python -m pytest\n",
  "ci/twice.sh": "pytest a\npytest b\n",
});

const COMMANDS = {
  "pytest": [
    "pytest",
    "python3 -m pytest -q tests/x.py -k 'a or b'",
    ".venv/bin/pytest 2>&1 | tail",
    "uv run --with pytest pytest",
    "PYTHONPATH=src pytest --junitxml=$GUILDHALL_REPORT",
    "coverage run -m pytest",
    "./ci/test.sh",
    "bash ci/test.sh",
  ],
  "node --test": ["node --test", "node --import tsx --test --test-reporter=tap", "npx tsx --test"],
  "Vitest": ["npx vitest run", "npx vitest@3", "npm test", "pnpm test", "yarn test", "npm t -s"],
  "Jest": ["yarn jest", "cd web && npm test", "npm --prefix web test", "node x/jest/bin/jest.js"],
  "deno test": ["deno test -A", "deno task spec"],
  "go test": ["cd sub && go test -json ./...", "/opt/go/bin/go test", "make", "make -j2 check"],
  "cargo test": ["cargo test --workspace", "timeout 60 cargo +stable test"],
  "generic": [
    "prove -v",
    "echo pytest # go test",
    "python -m pip install pytest",
    "uv run --with pytest run.py",
    "npm run loop",
    "npm run constructor",
    "make lint",
    "go vet ./test",
    "pytest && npm test",
    "sh ci/twice.sh",
  ],
};

Deno.test("a command is known by the runner that it starts, however it is typed", () => {
  for (const [name, commands] of Object.entries(COMMANDS)) {
    for (const command of commands) {
      const { runner, invocation } = runnerOf(command, TREE, PATHS);
      assert.equal(runner.name, name, command);
      assert.equal(runner.decoys === undefined, name === "generic");
      if (name === "generic") assert.deepEqual(invocation, { command });
    }
  }
});

Deno.test("any other command may report in JUnit, TAP or Go's JSON", () => {
  const { runner } = runnerOf("./run", TREE, PATHS);
  const ids = (output) => runner.results(output, PATHS).map(({ id }) => id);
  const tap = "1..1\nok 1 - /w/tree/t/a.t\n";
  const go = ["run", "pass"].map((Action) => ({ Action, Package: "p", Test: "TestA" }));
  const log = [...go, { Action: "pass", Package: "p" }].map((it) => JSON.stringify(it)).join("\n");
  assert.deepEqual(ids({ log: tap }), ["t/a.t"]);
  assert.deepEqual(ids({ log }), ["p.TestA"]);
  assert.deepEqual(ids({ report: '<testcase name="a"/>', log: tap }), ["a"]);
  assert.deepEqual(ids({ report: "<testcase", log: tap }), []);
  assert.deepEqual(ids({ log: "all good" }), []);
});

Deno.test("a runner gets its arguments as typed, through a script, and after a failure", async () => {
  await using project = await testProject();
  const { log } = await project.run(`npm test -- -k "it's  \\$x" && ./pytest -- last # note`, {
    "package.json": '{ "scripts": { "test": "./pytest \'a b\'" } }',
    "pytest": '#!/bin/sh\nprintf "[%s]" "$@"; echo; exit 1',
  });
  const [first, second] = log.split("\n");
  assert.match(first, /^\[a b\]\[-k\]\[it's {2}\$x\]\[--continue.*report\.0\]$/);
  assert.match(second, /^\[--continue.*report\.1\]\[--\]\[last\]$/);
});
