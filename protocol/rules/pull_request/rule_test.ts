import assert from "node:assert/strict";
import * as story from "../../../tests/support/story.ts";
import { globFault } from "../patch/glob.ts";
import { pullRequestInstructions } from "./rule.ts";
import { CI_FILES, judgePaths } from "./paths.ts";
import { readPointer } from "./pointer.ts";

const RULE = { rule: "pull-request", repo: "example/app", base: "main", checks: ["test"] };
const SAW = { repoId: 1, number: 2, head: "a".repeat(40), author: 3 };
const codeOf = (path, fields) => judgePaths({ ...RULE, ...fields }, "pr.json", [{ path }], 1).code;

Deno.test("CI's own files are known in any spelling, and ordinary files are not among them", () => {
  assert.deepEqual(CI_FILES.filter(globFault), []);
  const own = [".github", ".GitHub/actions/a.sh", "tools/x/action.yml", ".circleci/config.yml"];
  for (const path of [...own, ".travis.yml", "ci/Jenkinsfile", "azure-pipelines-pr.yaml"]) {
    assert.equal(codeOf(path), "ci_changed", path);
  }
  for (const path of ["src/github.js", "src/action.js", ".gitignore", "docs/.github.md"]) {
    assert.equal(codeOf(path), "ok", path);
  }
});

Deno.test("allowCi excuses only the CI files that it names, and deny outranks it", () => {
  const fields = { allow: ["src"], allowCi: [".github/dependabot.yml", "README.md"] };
  assert.equal(codeOf(".github/dependabot.yml", fields), "ok");
  assert.equal(codeOf(".github/workflows/ci.yml", fields), "ci_changed");
  assert.equal(codeOf("README.md", fields), "path_not_allowed");
  assert.equal(codeOf(".github/dependabot.yml", { ...fields, deny: ["*.yml"] }), "path_denied");
});

Deno.test("the instructions give the pact, the terms, and a file that the rule reads", () => {
  const text = pullRequestInstructions({ ...RULE, deny: ["t/**"] }, "pr.json", "sha256:abc");
  for (const part of ["sha256:abc", '"main"', "a fork", '"test"', '"t/**"', "Write pr.json"]) {
    assert(text.includes(part), part);
  }
  assert.doesNotMatch(text, /merged|undefined/);
  const file = /\{.*\}/.exec(text)[0].replace("NUMBER", "2").replace("COMMIT", SAW.head);
  assert(readPointer(RULE, { name: "pr.json", bytes: new TextEncoder().encode(file) }).ok);
});

Deno.test("only a passing pull-request result has saw, and no two roles share one", () => {
  const { accept, altered, apply, fail, given, hall, pass, posted, role, scout, submit } = story;
  const roles = { ...role("clean", [RULE]), ...role("report", [RULE]), ...role("text") };
  const names = Object.keys(roles);
  const start = [
    posted({ roles, helpers: "owned", presign: true }),
    apply(scout, ...names),
    accept(scout),
    names.map((name) => submit(scout, name)),
  ];
  const seeing = (name, saw, status = "pass") =>
    altered((status === "pass" ? pass : fail)(hall, name), {
      results: [{
        output: `${name}.md`,
        index: 0,
        status,
        code: status === "pass" ? "ok" : "no",
        saw,
      }],
    });
  for (const verdict of [seeing("clean"), seeing("clean", SAW, "fail"), seeing("text", SAW)]) {
    given(start).when(verdict).thenRefused("invalid_input");
  }
  given(start, seeing("clean", SAW)).when(seeing("report", SAW)).thenRefused("invalid_input");
  given(start, seeing("clean", SAW), seeing("report", { ...SAW, number: 9 }), seeing("text"));
});
