import assert from "node:assert/strict";
import { undoEscapes } from "./json.ts";
import { SAFETY_LIMITS } from "./limits.ts";
import { scanText } from "./scan.ts";
import { places } from "./test_samples.ts";

Deno.test("nesting passes at the limit, and not one level beyond", () => {
  const shapes: ((depth: number) => string)[] = [
    (depth) => "[".repeat(depth) + "]".repeat(depth),
    (depth) => `${'{"a]":1,"b":'.repeat(depth)}1${"}".repeat(depth)}`,
    (depth) => `title: ${"{a: ".repeat(depth)}`,
  ];
  for (const shape of shapes) {
    assert.deepEqual(scanText(shape(SAFETY_LIMITS.nestingDepth)), []);
    assert.deepEqual(places(scanText(shape(SAFETY_LIMITS.nestingDepth + 1))), ["too_deep:1"]);
  }
});

Deno.test("brackets in strings, and unclosed ones in text, are not nesting", () => {
  assert.deepEqual(scanText(JSON.stringify({ a: `"${"[".repeat(500)}` })), []);
  assert.deepEqual(scanText("in the range [0, 1)\n".repeat(500)), []);
});

Deno.test("undoing escapes adds no line, and leaves what is not an escape", () => {
  assert.equal(undoEscapes("\\u0041\\n\\u000a\\/\\\\u0041\\q\\u12\\"), "A\t\t/\\u0041\\q\\u12\\");
  assert.equal(undoEscapes("\\u0041".repeat(10_000)), "A".repeat(10_000));
});
