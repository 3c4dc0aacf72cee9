import assert from "node:assert/strict";
import { fileOf, folderOf, RuleTrial, sealedOf, utf16 } from "../../../tests/support/rule_trial.ts";
import { RULE_LIMITS } from "../limits.ts";
import { quotes, type QuotesRule, quotesVersion2 } from "./rule.ts";
import type { Material } from "../rule.ts";

function trial(src: Material, rule: Partial<QuotesRule> = {}): RuleTrial<QuotesRule> {
  return new RuleTrial(
    quotes,
    { rule: "quotes", source: "src", field: "quote", ...rule },
    "out.json",
    { src },
  );
}

function quoting(quote: unknown, path?: string): string {
  return JSON.stringify([{ quote, path }]);
}

const page = trial(fileOf(utf16("The quick brown\r\n    fox\u00a0jumps.\r\n", "le", true)));
const tree = folderOf({ "a.ts": "let one = 1;", "lib/b.ts": "let two = 2;", "logo.png": "\0png" });

Deno.test("a passage may differ from the source only in the amount of white space", async () => {
  await page.passes(quoting(" brown\nfox jumps.\n"));
  await page.fails(quoting("brownfox"), "quote_not_found");
  await page.fails(quoting("the quick"), "quote_not_found");
  await page.fails(
    quoting("quick brown dog"),
    "quote_not_found",
    /as far as "quick brown ".*"dog"/,
  );
});

Deno.test("no findings is a result, but an empty passage or file is not", async () => {
  await page.passes("[]");
  await page.fails("", "empty_file");
  await page.fails(quoting(" \n"), "missing_value");
  await page.fails(quoting(["quick"]), "wrong_type");
  await page.fails('[{"text":"quick"}]', "missing_column");
});

Deno.test("a passage of a folder lies within one of its text files", async () => {
  await trial(tree).passes(quoting("two = 2"));
  for (const quote of ["1;let", "1; let", "png"]) {
    await trial(tree).fails(quoting(quote), "quote_not_found");
  }
});

Deno.test("with file, a passage lies in the file that its record names", async () => {
  const placed = trial(tree, { file: "path" });
  for (
    const path of ["lib/b.ts", "./lib/b.ts", "lib\\b.ts", "src/lib/b.ts", "inputs/src/lib/b.ts"]
  ) {
    await placed.passes(quoting("two", path));
  }
  await placed.fails(quoting("two", "a.ts"), "quote_not_found", /not in "a.ts"/);
  await placed.fails(quoting("two", "b.ts"), "unknown_file", /did you mean "lib\/b.ts"/);
  await placed.fails(quoting("two", ""), "missing_value");
});

Deno.test("too much quoting fails, and an awaited source is pending", async () => {
  await page.fails(quoting("x".repeat(RULE_LIMITS.quotedChars + 1)), "too_large");
  assert.equal((await trial({ kind: "awaited" }).check(quoting("x"))).status, "pending");
});

Deno.test("a source that cannot be quoted is refused at posting", async () => {
  assert.match(await trial(fileOf("\0")).faults(), /^source: .*binary/);
  assert.match(await trial(folderOf({ a: "\0" })).faults(), /no text file/);
  assert.match(await trial(sealedOf("x")).faults(), /sealed/);
  assert.match(await trial(fileOf("x"), { file: "path" }).faults(), /^file: .*not a folder/);
  assert.match(await trial(tree, { file: "Quote" }).faults(), /^file: /);
});

Deno.test("in version 2 a passage may span the lines that one hunk of a diff leaves", async () => {
  const src = fileOf(
    "--- a/f\n+++ b/f\n@@ -1,3 +1,4 @@\n if (a) {\n-  old();\n+  first();\n+  second();\n }\n" +
      "@@ -9 +10 @@\n-x\n+far();\n",
  );
  const rule: QuotesRule = { rule: "quotes", source: "src", field: "quote" };
  const diff = new RuleTrial(quotesVersion2, rule, "out.json", { src });
  const passage = quoting("if (a) {\n  first();\n  second();\n}");
  await trial(src).fails(passage, "quote_not_found");
  await diff.passes(passage);
  await diff.passes(quoting("-  old();\n+  first();"));
  await diff.fails(quoting("old();\n  first();"), "quote_not_found");
  await diff.fails(quoting("}\nfar();"), "quote_not_found");
});
