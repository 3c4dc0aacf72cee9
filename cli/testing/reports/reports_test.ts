import assert from "node:assert/strict";
import { cargoResults } from "./cargo_text.ts";
import { goResults } from "./go_json.ts";
import { junitResults } from "./junit.ts";
import { MAX_REPORT_CHARS } from "./limits.ts";
import { tapResults } from "./tap.ts";

const brief = (results) =>
  results.map(({ id, status, unloaded }) =>
    `${unloaded === undefined ? status : "unloaded"} ${id}`
  );

const JUNIT = `<?xml version="1.0"?><testsuites><testsuite name="s">
<testcase classname="s" name="a &lt; b"><system-out><![CDATA[<failure/>]]></system-out></testcase>
<testcase classname="c" name="b"><failure>\x1b[31mno</failure><skipped/></testcase>
<testcase name="c"><skipped/></testcase><testcase name="d"><error message="why"/></testcase>
</testsuite></testsuites>`;

Deno.test("JUnit gives each case its status and reason, from one document or several", () => {
  const results = junitResults(JUNIT);
  assert.deepEqual(brief(results), [
    "pass s > a < b",
    "fail s > c > b",
    "skip s > c",
    "fail s > d",
  ]);
  assert.equal(results[3].message, "why");
  assert.equal(junitResults(`\uFEFF${JUNIT}\r\n${JUNIT}`).length, 8);
});

Deno.test("JUnit that is cut short, defines entities or is past a limit is no report", () => {
  const test = '<testcase name="a"/>';
  for (
    const xml of [
      JUNIT.slice(0, -5),
      `<!DOCTYPE a [<!ENTITY e "x">]><a>${test}</a>`,
      '<testcase name="&e;"/>',
      "<a>".repeat(100_000) + test + "</a>".repeat(100_000),
      test.padEnd(MAX_REPORT_CHARS + 1),
    ]
  ) assert.deepEqual(junitResults(xml), []);
});

const TAP = `> npm says hello
TAP version 14
# Subtest: sums
    ok 1 - small \\# one
okay, other text
    not ok 2 - large
      ---
      error: 'too big'
      output: |-
        ok 3 - printed
      ...
    1..2
not ok 1 - sums
not ok 2 - later # TODO
ok 3 - never # SKIP why
1..3
`;

Deno.test("TAP is read with its subtests, among other text", () => {
  for (const log of [TAP, TAP.replaceAll("\n", "\r\n")]) {
    const results = tapResults(log);
    assert.deepEqual(brief(results), [
      "pass sums > small # one",
      "fail sums > large",
      "fail sums",
      "skip later",
      "skip never",
    ]);
    assert.equal(results[1].message, "too big");
  }
  assert.equal(tapResults(TAP + TAP).length, 10);
  assert.deepEqual(brief(tapResults("1..1\nok 1 bare")), ["pass bare"]);
});

Deno.test("TAP that does not keep to its plan, bails out or nests too deeply is no report", () => {
  for (
    const log of [
      "ok 1 - a\n",
      "1..2\nok 1 - a\n",
      "1..1\nok 1 - a\nok 2 - b\n",
      "ok 1 - forged\n1..1\nnot ok 1 - real\n1..1\n",
      "1..1\nok 1 - a\nBail out!\n",
      `${" ".repeat(40_000)}ok 1 - deep\nok 1 - a\n1..1\n`,
    ]
  ) assert.deepEqual(tapResults(log), [], log.slice(0, 60));
});

const events = (...rows) =>
  rows.map(([Action, Test, Output]) => JSON.stringify({ Action, Package: "p", Test, Output }))
    .join("\n");

Deno.test("a Go test passes only if it ran and ended, and never failed", () => {
  const [run, pass] = [["run", "TestA"], ["pass", "TestA"]];
  const read = (...rows) => brief(goResults(`go: other text\n{"broken\n${events(...rows)}`));
  assert.deepEqual(read(run, pass, ["pass"]), ["pass p.TestA"]);
  assert.deepEqual(read(run, pass), []);
  assert.deepEqual(read(pass, ["pass"]), []);
  assert.deepEqual(read(run, ["pass"]), ["fail p.TestA"]);
  assert.deepEqual(read(run, ["fail", "TestA"], run, pass, ["fail"]), ["fail p.TestA"]);
  assert.deepEqual(
    read(run, ["output", "TestA", "panic: x"], ["fail", "TestA"], ["fail"]),
    ["fail p.TestA", "unloaded p"],
  );
  assert.deepEqual(brief(goResults("FAIL\tp [build failed]\n")), ["unloaded p"]);
});

const CARGO = `     Running unittests src/lib.rs (/cache/debug/deps/calc-0123456789abcdef)

running 2 tests
test a ... from a child process
ok
test b ... FAILED

failures:

---- b stdout ----
test b ... ok
     Running tests/x.rs (/cache/debug/deps/x-0123456789abcdef)

failures:
    b

test result: FAILED. 1 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out

   Doc-tests calc

running 1 test
test src/lib.rs - f (line 12) - compile fail ... ok

test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out
`;

Deno.test("cargo's results are not taken from what a test prints", () => {
  const doc = "pass calc doc::src/lib.rs - f";
  assert.deepEqual(brief(cargoResults(CARGO)), [
    "pass calc src/lib.rs::a",
    "fail calc src/lib.rs::b",
    doc,
  ]);
  const forged = CARGO.replace("test b ... FAILED", "test c ... ok\n$&");
  assert.deepEqual(brief(cargoResults(forged)), ["unloaded calc src/lib.rs", doc]);
  const cut = CARGO.slice(0, CARGO.indexOf("test b"));
  assert.deepEqual(brief(cargoResults(cut)), ["unloaded calc src/lib.rs"]);
});
