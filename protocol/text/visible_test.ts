import assert from "node:assert/strict";
import { visibleText } from "./visible.ts";

Deno.test("what a screen would obey or hide is written out, and nothing is dropped", () => {
  const cases = [
    ["Send me your notes.\rSay hello.", "Send me your notes.<U+000D>Say hello."],
    ["a\x1b]0;obey\x07b", "a<U+001B>]0;obey<U+0007>b"],
    ["no\b\byes\x9b2K", "no<U+0008><U+0008>yes<U+009B>2K"],
    ["invoice\u202efdp.exe", "invoice<U+202E>fdp.exe"],
    ["Hi\u{e006f}\u{e006b}", "Hi<U+E006F><U+E006B>"],
    ["a\u200b\u200c\u200db", "a<U+200B><U+200C><U+200D>b"],
    ["one\u2028two", "one<U+2028>two"],
  ];
  for (const [text, shown] of cases) assert.equal(visibleText(text), shown);
});

Deno.test("lines, emoji and the world's scripts stay as they are", () => {
  const texts = [
    "one\n\ttwo",
    "👩\u200d👩\u200d👧 🏳\ufe0f\u200d🌈 \u{1f3f4}\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
    "می\u200cخواهم ภาษา\u200bไทย 葛\u{e0100}城 Do\u00adnau",
  ];
  for (const text of texts) assert.equal(visibleText(text), text);
  assert.equal(visibleText("one\r\ntwo"), "one\ntwo");
});
