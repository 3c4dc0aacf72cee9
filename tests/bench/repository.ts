// Fixes a failing test, by mission, in a repository of 3,000 files with npm dependencies. The hall,
// the requester and the helper are real processes, and both commands run in the sandbox.
// It needs Node, npm, bubblewrap and the npm registry:
//
//   deno run -A tests/bench/repository.ts [sandbox flags, such as --share node --share npm]

import assert from "node:assert/strict";
import { cliWorld } from "../support/cli.ts";

const FILES = 3000;
const MODULES = FILES - 5;

const TEST = `import assert from "node:assert/strict";
import { test } from "node:test";
import { newest } from "../src/releases.js";

test("the newest release is found by version", () => {
  assert.equal(newest(["1.9.0", "1.10.0", "1.2.0"]), "1.10.0");
});

test("every module loads", async () => {
  for (let n = 0; n < ${MODULES}; n++) {
    assert.equal((await import(\`../src/part\${n % 60}/unit\${n}.js\`)).id, n);
  }
});
`;
const FAULTY = `import semver from "semver";
import _ from "lodash";

export const newest = (versions) => _.last(versions.filter((each) => semver.valid(each)).sort());
`;

function moduleText(n: number): string {
  const functions = Array.from(
    { length: 30 },
    (_, step) => `export function step${step}(value) {\n  return value * ${n} + ${step};\n}\n`,
  );
  return `export const id = ${n};\n\n${functions.join("\n")}`;
}

await using world = await cliWorld();
await world.write("repo/package.json", {
  name: "releases",
  type: "module",
  scripts: { test: "node --test" },
  dependencies: { lodash: "4.17.21", semver: "7.6.3" },
});
await world.write("repo/.gitignore", "node_modules/\n");
await world.write("repo/test/releases.test.js", TEST);
await world.write("repo/src/releases.js", FAULTY);
for (let n = 0; n < MODULES; n++) {
  await world.write(`repo/src/part${n % 60}/unit${n}.js`, moduleText(n));
}
const locked = await new Deno.Command("npm", {
  args: ["install", "--package-lock-only", "--no-audit"],
  cwd: world.path("repo"),
}).output();
assert.ok(locked.success, new TextDecoder().decode(locked.stderr));

const setup = "npm ci --no-audit --no-fund";
const mission = await world.write("mission.json", {
  title: "Fix the failing release test",
  goal: "Make npm test pass.",
  inputs: ["repo"],
  roles: {
    fixer: {
      skills: ["javascript"],
      outputs: {
        "fix.patch": [
          { rule: "patch", allow: ["src/**"] },
          { rule: "command", setup, run: "npm test" },
        ],
      },
    },
  },
});

const hall = await world.hall();
const requester = await world.join(hall, "Requester");
const helper = await world.join(hall, "Helper", ["javascript"]);
const mend = `cd inputs/repo && ${setup} && ! npm test && ` +
  "sed -i 's/\\.sort()/.sort(semver.compare)/' src/releases.js";
const work = helper.spawn("work", "--from", requester.id, "--once", "--run", mend, ...Deno.args);
await work.line(/Looking for/);

const start = performance.now();
let last = start;
const lap = (what: string): void => {
  const now = performance.now();
  console.log(`${((now - last) / 1000).toFixed(1).padStart(6)} s  ${what}`);
  last = now;
};
const post = requester.spawn("post", mission, "--wait", "--out", "out", "--json", ...Deno.args);
await post.line(/Posted/);
lap(`read, scan, upload and post ${FILES} files`);
await work.line(/working \(attempt 1/);
lap("apply and sign");
await work.line(/fixer: submitted/);
lap("helper: download, npm ci, see the test fail, edit, make the patch, submit");
await post.line(/Running the command/);
lap("hall: check the patch");
const { json } = await post.exit(0);
lap("runner: download, npm ci, apply, npm test, sign; save the result");
console.log(`${((last - start) / 1000).toFixed(1).padStart(6)} s  in all`);

assert.equal(json.outcome, "completed");
const patch = await Deno.readTextFile(world.path("out/fix.patch"));
assert.deepEqual(patch.match(/^\+\+\+ .*/gm), ["+++ b/src/releases.js"]);
await work.exit(0);
