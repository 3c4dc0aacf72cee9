import assert from "node:assert/strict";
import * as fc from "fast-check";
import { RE2JS } from "re2js";
import { RULE_LIMITS } from "./limits.ts";
import { compilePattern, PatternBudget, vettedPattern } from "./pattern.ts";

function faultOf(source: string): string {
  const compiled = compilePattern(source);
  return compiled.ok ? "" : compiled.fault;
}

Deno.test("a pattern that cannot run alike everywhere, or cheaply, is refused with the cure", () => {
  assert.match(faultOf("(a"), /not valid \(missing closing \)/);
  assert.match(faultOf("(?=a)"), /no lookaround/);
  assert.match(faultOf("[\\p{L}]"), /list the ranges/);
  assert.match(faultOf("a".repeat(1001)), /shorten/);
  assert.match(faultOf(`(${"ab".repeat(400)}){1000}`), /large counts/);
  assert.match(faultOf(`(?i)${"[B-\\x{1e900}]".repeat(5)}`), /drop \(\?i\)/);
  assert.equal(faultOf("\\\\p^[A-Z]{2}\\d{1,1000}$"), "");
});

Deno.test("a pattern that would backtrack for ever just fails to match", () => {
  assert.equal(new PatternBudget().test(vettedPattern("^(a+)+$"), `${"a".repeat(50_000)}!`), false);
});

Deno.test("a budget refuses before it matches, and stays spent", () => {
  const budget = new PatternBudget();
  const pattern = vettedPattern("a{1000}");
  assert.equal(budget.test(pattern, "a".repeat(RULE_LIMITS.patternSteps / 1000)), undefined);
  assert.equal(budget.test(vettedPattern("a"), "a"), undefined);
  assert(budget.spent);
});

Deno.test("a pattern's size is never far below the engine's own", () => {
  const unit = fc.constantFrom(
    ..."ab()|*+?.^[]\\",
    "{20}",
    "{0,30}",
    "{9,}",
    "(?:",
    "(?i)",
    "\\Q",
    "\\E",
    "[a-c]",
    "(ab)",
  );
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 10 }), (source) => {
      const compiled = compilePattern(source);
      return !compiled.ok || RE2JS.compile(source).programSize() <= 2 * compiled.pattern.size;
    }),
    { seed: 9, numRuns: 5000 },
  );
});
