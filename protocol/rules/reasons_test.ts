import assert from "node:assert/strict";
import { RULE_LIMITS } from "./limits.ts";
import { clip, Findings, quoted, reason } from "./reasons.ts";

Deno.test("a flood of one fault hides neither another nor the count", () => {
  const findings = new Findings(["grave", "slight"]);
  for (let line = 1; line <= 100; line++) findings.add("slight", () => reason({ line }, "slight"));
  findings.add("grave", () => reason({ line: 101 }, "grave"));
  const { code, reasons } = findings.result();
  assert.equal(code, "grave");
  assert.equal(reasons.length, RULE_LIMITS.reasons + 1);
  assert.deepEqual(reasons.slice(-2), [
    { message: "line 101: grave", line: 101 },
    { message: "And 81 more problems, not shown." },
  ]);
});

Deno.test("what a reason shows is short, well formed and visible", () => {
  assert.equal(clip("ab😀cd", 4), "ab…");
  assert.equal(clip("\ud800"), "\ufffd");
  assert.equal(quoted("a\u202e\u00a0\n"), '"a\\u202e\\u00a0\\n"');
  const long = "x".repeat(10_000);
  assert(
    JSON.stringify(reason({ file: long, field: long, expected: long, found: long }, long)).length <
      2000,
  );
});
