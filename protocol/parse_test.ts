import assert from "node:assert/strict";
import { LIMITS } from "./limits.ts";
import { formatPath, parseJson, quote } from "./parse.ts";
import { utf8 } from "./text/decode.ts";

Deno.test("a path reads as it would be written", () => {
  assert.equal(formatPath(["roles", "a", "b.csv", 0]), 'roles.a["b.csv"][0]');
  assert.equal(formatPath([]), "(top level)");
});

Deno.test("a quoted value is short, escaped and well formed", () => {
  assert.equal(quote("a\n\u001b"), '"a\\n\\u001b"');
  const long = quote(`a${"😀".repeat(100)}`);
  assert.ok(long.length <= 80 && long.isWellFormed());
});

Deno.test("JSON with no canonical form, or too deep, is refused", () => {
  const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
  assert.equal(
    JSON.stringify(parseJson(utf8(nested(LIMITS.jsonDepth)), "It")),
    nested(LIMITS.jsonDepth),
  );
  const texts = [
    "",
    "{",
    '"\\ud800"',
    '{"\\ud800":1}',
    "1e999",
    '{"__proto__":1}',
    nested(LIMITS.jsonDepth + 1),
    nested(100_000),
  ];
  for (const bytes of [...texts.map(utf8), Uint8Array.of(34, 255, 34)]) {
    assert.throws(() => parseJson(bytes, "It"), { code: "invalid_input" });
  }
});
