import assert from "node:assert/strict";
import { globFault, PathPolicy } from "./glob.ts";

const allows = (glob: string, path: string): boolean =>
  new PathPolicy({ allow: [glob] }).rule(path).kind === "allowed";
const denies = (glob: string, path: string): boolean =>
  new PathPolicy({ deny: [glob] }).rule(path).kind === "denied";

Deno.test("allow is read to the letter, from the top of the tree", () => {
  const cases: [glob: string, matched: string[], missed: string[]][] = [
    ["src/**", ["src/a", "src/a/.b"], ["src2/a", "lib/src/a", "SRC/a", "src"]],
    ["src", ["src", "src/a/b"], ["src.ts"]],
    ["./src/", ["src/a"], ["a/src/b"]],
    ["*.md", ["a.md", ".md"], ["docs/a.md", "a.mdx", "a.md/run.sh"]],
    ["src/*", ["src/a"], ["src/a/b"]],
    ["src/*/", ["src/a/b"], ["src/a"]],
    ["**/*.{ts,t{sx,xt}}", ["a.ts", "a/b/c.tsx", "a.txt"], ["a.js"]],
    ["a/**/z", ["a/z", "a/b/c/z"], ["a/bz"]],
    ["?[0-9][!a-c]", ["😀1d"], ["a1b", "ab1d", "a/1d"]],
    ["routes/[[]id].ts", ["routes/[id].ts"], ["routes/i.ts"]],
    ["[{]a,b[}]", ["{a,b}"], ["a"]],
    ["[{]a[}]", ["{a}"], ["a"]],
  ];
  for (const [glob, matched, missed] of cases) {
    assert.equal(globFault(glob), undefined, glob);
    for (const path of matched) assert.ok(allows(glob, path), `${glob} ${path}`);
    for (const path of missed) assert.ok(!allows(glob, path), `${glob} ${path}`);
  }
});

Deno.test("deny finds a bare name at any depth, and covers what is under a match", () => {
  assert.ok(denies("*_test.ts", "src/deep/a_test.ts"));
  assert.ok(denies("tests/*", "tests/unit/a.ts"));
  assert.ok(denies("tests/**", "tests"));
  assert.ok(!denies("/tests", "src/tests/a.ts"));
  assert.ok(!denies("测试/**", "源码/a.ts"));
});

Deno.test("deny covers the spellings that a file system takes for the same name", () => {
  for (
    const folder of [
      "Tests",
      "tests.",
      "tests ",
      "te\u200dsts",
      "teſts",
      "teﬆs",
      "tests::$X",
      "TESTS~1",
    ]
  ) {
    assert.ok(denies("tests/**", `${folder}/a`), folder);
  }
  assert.ok(denies("Makefile", "ma\u212aefile"));
  assert.ok(denies("prüfung/**", "PRU\u0308FUNG/a"));
  assert.ok(denies("тесты/**", "ТЕСТЫ/a"));
});

Deno.test("a glob that would not mean what it seems to is refused", () => {
  for (
    const glob of [
      "!a",
      "a\\b",
      "+(a|b)",
      "[a",
      "{a,b",
      "{1..3}",
      "../a",
      "a//b",
      "/",
      "{a,b}".repeat(50),
    ]
  ) {
    assert.notEqual(globFault(glob), undefined, glob);
  }
});

Deno.test("a glob that makes a regular expression backtrack is decided, until the steps run out", () => {
  const policy = new PathPolicy({ deny: [`${"*a".repeat(60)}*${"a".repeat(100)}b`] });
  const path = Array(4).fill("a".repeat(255)).join("/");
  assert.equal(policy.rule(path).kind, "allowed");
  assert.equal(Array.from({ length: 1000 }, () => policy.rule(path).kind).at(-1), "undecided");
});
