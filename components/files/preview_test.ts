import assert from "node:assert/strict";
import { utf8 } from "../../protocol/text/decode.ts";
import { GLANCE, previewOf } from "./preview.ts";

const preview = (name, text, limits = GLANCE) => previewOf(name, utf8(text), limits);

Deno.test("records are a table, whatever their format", () => {
  const table = {
    kind: "table",
    columns: ["id", "name"],
    rows: [["1", "a, b"], ["2", ""]],
    cut: false,
  };
  assert.deepEqual(preview("x.csv", 'id,name\r\n1,"a, b"\r\n2\r\n'), table);
  assert.deepEqual(preview("x.CSV", "\ufeffid;name\n1;a, b\n2;"), table);
  assert.deepEqual(preview("x.tsv", "id\tname\n1\ta, b\n2\t"), table);
  assert.deepEqual(preview("x.json", '[{"id":1,"name":"a, b"},{"id":2}]'), table);
  assert.deepEqual(preview("x.jsonl", '{"id":1,"name":"a, b"}\n\n{"id":2}\n'), table);
  assert.deepEqual(preview("x.json", '[{"id":12345678901234567890123}]').rows, [[
    "12345678901234567890123",
  ]]);
});

Deno.test("what is no table is text, and what is no text says so", () => {
  for (
    const [name, text] of [["x.csv", 'a\n"open'], ["x.json", "{"], ["x.json", "[]"], [
      "x.json",
      "[1]",
    ], ["x.jsonl", "null"]]
  ) {
    assert.deepEqual(preview(name, text), { kind: "text", text, cut: false });
  }
  assert.equal(preview("x.json", "[".repeat(50_000) + "]".repeat(50_000)).kind, "text");
  assert.equal(preview("x.txt", "").kind, "none");
  assert.equal(previewOf("x.png", new Uint8Array([137, 80, 0, 0, 0, 1, 2]), GLANCE).kind, "none");
});

Deno.test("a preview is bounded in every direction, and says when it is cut", () => {
  const limits = { bytes: 100_000, lines: 3 };
  const files = {
    "rows.csv": "a\n1\n2\n3\n4\n",
    "columns.csv": "a,".repeat(200),
    "cell.csv": `a\n${"x".repeat(9000)}`,
    "rows.jsonl": '\n\n\n\n{"a":1}\n'.repeat(4),
    "lines.txt": "x\n".repeat(9000),
    "line.patch": "x".repeat(200_000),
  };
  for (const [name, text] of Object.entries(files)) {
    const shown = preview(name, text, limits);
    assert.equal(shown.cut, true, name);
    assert.ok(JSON.stringify(shown).length < 1200, name);
  }
  assert.equal(preview("x.csv", "a\n1\n2\n3\n", limits).cut, false);
  assert.equal(preview("x.txt", "ééé", { bytes: 5, lines: 3 }).text, "éé");
});

Deno.test("a diff's lines are told apart by their hunk's counts", () => {
  const patch = "--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n same\n--- a comment\n+++ another\n--- a/y\n";
  assert.deepEqual(preview("x.patch", patch).lines.map(({ kind }) => kind), [
    "file",
    "file",
    "hunk",
    "same",
    "removed",
    "added",
    "file",
  ]);
});

Deno.test("a preview says when its file was not read as UTF-8", () => {
  assert.equal(preview("a.txt", "Zürich").notice, undefined);
  const { notice } = previewOf("a.txt", Uint8Array.of(...utf8("Zürich\n"), 0x92), GLANCE);
  assert.match(notice, /read as Windows-1252.*line 2/);
});
