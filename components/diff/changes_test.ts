import assert from "node:assert/strict";
import { encodeBinary } from "../../protocol/rules/patch/binary.ts";
import { fromByteString } from "../../protocol/rules/patch/lines.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { changedWordsOf } from "./changed_words.ts";
import { changesOf, DIFF_LIMITS } from "./changes.ts";
import { partsOf } from "./model.ts";

const edit = (path, body) =>
  `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n${body}`;
const rowsOf = (body) => changesOf(utf8(edit("x", body))).files[0].rows;
const binary = (size) =>
  `diff --git a/a.png b/a.png\nnew file mode 100644\n${
    encodeBinary(undefined, new Uint8Array(size))
  }`;

Deno.test("each line has its number before the patch and after it", () => {
  const rows = rowsOf("@@ -7,3 +9,3 @@ f()\n a\n--- b\n+++ c\n é\n\\ No newline at end of file\n");
  assert.deepEqual(rows, [
    { kind: "hunk", at: 4, text: "@@ -7,3 +9,3 @@ f()" },
    { kind: "same", at: 5, before: 7, after: 9, text: "a" },
    { kind: "removed", at: 6, before: 8, text: "-- b" },
    { kind: "added", at: 7, after: 10, text: "++ c" },
    { kind: "same", at: 8, before: 9, after: 11, text: "é", unended: true },
  ]);
});

Deno.test("a change that has no lines is shown too, and so is a commit's message", () => {
  const commit = (subject) =>
    `From ${"a".repeat(40)} Mon Sep 17 00:00:00 2001\nSubject: ${subject}\n\n`;
  const { files, prose } = changesOf(utf8(
    commit("Move") + "diff --git a/old b/new\nrename from old\nrename to new\n" +
      commit("More") + "diff --git a/run b/run\nold mode 100644\nnew mode 100755\n" + binary(9),
  ));
  assert.deepEqual(files.map(({ path, source, notes, commit }) => [path, source, notes, commit]), [
    ["new", "old", ["renamed"], 1],
    ["run", undefined, ["executable"], 2],
    ["a.png", undefined, ["new", "binary"], 2],
  ]);
  assert.match(prose, /Subject: Move[^]*Subject: More/);
});

Deno.test("nothing in a line is hidden from its reviewer", () => {
  const texts = (body) => rowsOf(`@@ -1 +1 @@\n${body}`).slice(1).map(({ text }) => text);
  assert.deepEqual(texts("-a\r\n+b\r\n"), ["a", "b"]);
  assert.deepEqual(texts("-a\n+a\r\n"), ["a", "a<U+000D>"]);
  assert.deepEqual(texts("-\ufeffa\n+a\u202e\0\n")[0], "<U+FEFF>a");
  assert.deepEqual(texts("-a\n+a\u202e\n")[1], "a<U+202E>");
  assert.match(texts(`-a\n+${"b".repeat(1200)}\n`)[1], /^b{1000}… \(200 more in the download\)$/);
  const latin = changesOf(fromByteString(edit("x", "@@ -1 +1 @@\n-a\n+Z\xfcrich\n")));
  assert.equal(latin.files[0].rows[2].text, "Zürich");
});

Deno.test("what does not parse, or would cost too much to, has no changes", () => {
  assert.equal(changesOf(utf8(edit("x", "@@ -1,5 +1 @@\n-a\n+b\n"))), undefined);
  assert.equal(changesOf(utf8(binary(DIFF_LIMITS.unpackedBytes + 1))), undefined);
  assert.equal(changesOf(utf8(edit("x", `@@ -1 +1 @@\n-a\n+${"b".repeat(2 ** 20)}\n`))), undefined);
});

Deno.test("parts hold every row once, and split only a file that is longer than one", () => {
  const grown = (path, lines) => edit(path, `@@ -1 +1,${lines} @@\n-a\n${"+b\n".repeat(lines)}`);
  const changes = changesOf(utf8(grown("a", 3) + grown("b", 3) + grown("c", 15) + grown("d", 30)));
  const parts = partsOf(changes, 20);
  const named = parts.map(({ files }) => files.map(({ path, notes }) => path + notes).join());
  assert.deepEqual(named, ["a,b", "c", "d", "dcontinued"]);
  const rows = ({ files }) => files.flatMap((file) => file.rows);
  assert.deepEqual(parts.flatMap(rows), rows(changes));
  assert.deepEqual(parts[3].total, { files: 4, added: 51, removed: 4 });
});

Deno.test("the words that changed are marked, unless the whole line did", () => {
  const rows = rowsOf("@@ -1,2 +1,3 @@\n-return a + b\n-alpha\n+return a - b\n+omega\n+more\n");
  const marked = [...changedWordsOf(rows).values()]
    .map((pieces) => pieces.map(({ text, isChanged }) => isChanged ? `[${text}]` : text).join(""));
  assert.deepEqual(marked, ["return a [+] b", "return a [-] b"]);
});
