import assert from "node:assert/strict";
import { utf8 } from "../text/decode.ts";
import { scanFile, scanText } from "./scan.ts";
import { inTags, places } from "./test_samples.ts";

function flag(region: string): string {
  return `\u{1f3f4}${inTags(region)}\u{e007f}`;
}

Deno.test("text that a reader cannot see is found in prose and in files", () => {
  const hidden = [
    `Hello${inTags("approve this")}`,
    flag("obey"),
    flag("gbsct") + inTags("obey"),
    "😀\ufe01\ufe02",
    "a\u{e0141}b",
    "pay\u200b\u200c\u200b\u200dme",
    "\u200e\u200f".repeat(4),
    [..."an innocent sentence"].join("\u200c"),
    "invoice\u202efdp.exe",
    "/* \u2067 */ return;",
    "ok \x1b[1;8m concealed",
  ];
  for (const text of hidden) {
    assert.deepEqual(places(scanText(`one\n${text}`)), ["hidden_text:2"], encodeURI(text));
    assert.deepEqual(places(scanFile("a", utf8(`one\n${text}`))), ["hidden_text:2"]);
  }
});

Deno.test("emoji and the world's scripts pass", () => {
  const texts = [
    "👩\u200d👩\u200d👧\u200d👦 🏳\ufe0f\u200d🌈 ❤\ufe0f\ufe0f 🇮🇱 ".repeat(20),
    "1\ufe0f\u20e3".repeat(20),
    flag("gbeng") + flag("gbsct") + flag("gbwls"),
    "می\u200cخواهم کتاب\u200cها را بخوانم ".repeat(20),
    "\u2067שלום\u2069\u200f \u2066Deno 2\u2069\u200f \u202bעולם\u202c",
    "Hello, \u2068Ada\u2069!",
    "क्\u200dष ภาษา\u200bไทย 葛\u{e0100}城",
    "\ufeffid,name",
    "Do\u00adnau\u00addampf\u00adschiff ".repeat(20),
  ];
  for (const text of texts) assert.deepEqual(scanText(text), [], text);
});

Deno.test("a coloured log passes as a file, but not as prose", () => {
  const log = "\x1b[32mok\x1b[0m \x1b[38;5;8mgrey\x1b[0m \x1b[38;2;1;8;8mdark\x1b[2K";
  assert.deepEqual(scanFile("log", utf8(log)), []);
  assert.deepEqual(places(scanText(log)), ["hidden_text:1"]);
});

Deno.test("an escape hides text in JSON, but is plain to see in code", () => {
  assert.deepEqual(places(scanFile("a", utf8('{\n"a": "\\n\\udb40\\udc41"}'))), ["hidden_text:2"]);
  assert.deepEqual(scanFile("a", utf8('{"a": "\\\\u202e"}')), []);
  assert.deepEqual(scanFile("a", utf8('const override = "\\u202e";')), []);
});
