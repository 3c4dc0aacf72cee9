import assert from "node:assert/strict";
import { fromUtf8, utf8 } from "../../protocol/text/decode.ts";
import { disguised, harmlessEdit } from "./harmless_edit.ts";
import { TestTree } from "./tree.ts";

/** The original after its harmless edit, and the disguised mutant that has 2 for its 1. */
function bothOf(path, text) {
  const filesOf = (text) => new Map([[path, { bytes: utf8(text) }]]);
  const [tree, mutant] = [new TestTree(filesOf(text), ""), filesOf(text.replace("1", "2"))];
  return [harmlessEdit(tree, [mutant]), disguised(tree, mutant)]
    .map((changes) => fromUtf8(changes.get(path).bytes));
}

Deno.test("a function's own text does not tell the original from a mutant", () => {
  const functions = bothOf("a.js", "return () => {\n  return 1;\n};\n")
    .map((text) => new Function(text)());
  assert.deepEqual(functions.map((each) => each()), [1, 2]);
  for (const each of functions) assert.match(String(each), /return 1;[^]*2;|return 2;[^]*1;/);
});

Deno.test("no comment goes where it would change what the code does", () => {
  for (
    const [path, text] of [
      ["a.js", "x = `\n1\n`;\n"],
      ["a.js", "/*\n1 */\n"],
      ["a.jsx", "x = <p>\n1\n</p>;\n"],
      ["a.py", 'x = """\n1\n"""\n'],
      ["a.py", "x = \\\n1\n"],
      ["a.sh", "cat <<END\n1\nEND\n"],
    ]
  ) {
    const [original] = bothOf(path, text);
    assert.ok(original.replace(/ $/gm, "").startsWith(text), original);
  }
});
