import assert from "node:assert/strict";
import { RuleTrial, utf16 } from "../../../tests/support/rule_trial.ts";
import { countWords } from "./prose.ts";
import { text, type TextRule } from "./rule.ts";

function trial(rule: Omit<TextRule, "rule">): RuleTrial<TextRule> {
  return new RuleTrial(text, { rule: "text", ...rule }, "report.md");
}

Deno.test("phrases are found across wrapped lines, in their own letter case", async () => {
  const phrases = trial({ contains: ["two rows"], absent: ["TO DO"] });
  await phrases.passes(utf16("Merged two\r\n  rows, to do it.", "le", true));
  await phrases.fails("Two rows", "missing_phrase", /"two rows"/);
  await phrases.fails("two    rows\r\n\r\n\r\n  TO\nDO", "forbidden_phrase", /line 4/);
  await phrases.fails("two rows\0", "not_text");
});

Deno.test("a pattern's anchors match at every line, whatever the line end", async () => {
  const total = trial({ matches: ["^Total: \\d+$"] });
  await total.passes("a\r\nTotal: 3\r\nb");
  await total.fails("Total: 3 rows", "pattern_mismatch");
  await trial({ matches: ["(a+)+b{50}|a"] }).fails("a".repeat(4_000_000), "too_costly");
});

Deno.test("a heading is a heading, not a mention", async () => {
  const changes = trial({ headings: ["Changes"] });
  const headings = [
    "# Changes",
    "x\n### **CHANGES:** ##\r\n",
    "Changes\n---",
    '<h2 id="c"><b>Changes</b></h2>',
    "```\n```\n# Changes",
  ];
  for (const content of headings) await changes.passes(content);
  const mentions = [
    "Changes",
    "#Changes",
    "````\n```\n# Changes\n````",
    "    # Changes",
    "<!--\n# Changes\n-->",
    "Changes\n\n---",
    "---\na: 1\n# Changes\n---\n",
  ];
  for (const content of mentions) await changes.fails(content, "missing_heading");
  await changes.fails("# Change", "missing_heading", /"## Changes"; found "Change"/);
});

Deno.test("words hold a letter or digit, and each Chinese character is one", async () => {
  assert.equal(countWords("## It's a well-known fact — | 42 | سلام 😀"), 6);
  assert.equal(countWords("你好。ok"), 3);
  const short = trial({ words: { min: 2, max: 3 } });
  await short.passes("one two");
  await short.fails("- - - one", "word_count", /at least 2 words, found 1 word/);
  await short.fails("a b c d", "word_count", /at most 3/);
});

Deno.test("a rule that says nothing, or can never pass, is refused", async () => {
  for (const rule of [{}, { contains: [] }, { words: { min: 0 } }]) {
    assert.match(await trial(rule).faults(), /no condition/);
  }
  assert.match(await trial({ words: { min: 3, max: 2 } }).faults(), /^words.min/);
  assert.match(await trial({ matches: ["a", "*"] }).faults(), /^matches.1/);
  assert.match(await trial({ absent: [" "] }).faults(), /blank/);
  assert.match(await trial({ contains: ["a cat"], absent: ["cat"] }).faults(), /absent forbids/);
  assert.match(await trial({ headings: ["a b"], words: { max: 1 } }).faults(), /words.max/);
});
