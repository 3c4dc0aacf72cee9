import assert from "node:assert/strict";
import { compare } from "./comparison.ts";

Deno.test("an awaited test is told why its own file did not load", () => {
  const files = {
    "a.py": "def test_one(): ...",
    "b.py": "def test_one(): ...\ndef test_two(): ...",
  };
  const results = Object.keys(files).map((file) => (
    { id: file, name: file, file, status: "fail", unloaded: `${file}::` }
  ));
  const known = new Map(results.map((test) => [test.id, test]));
  const awaited = ["test_two", "b.py::test_one[1]", "test_one"];
  const expected = { known, awaited, fix: [], keep: [], decoys: [], decoyNames: [] };
  const causes = (results) =>
    compare(expected, results, { text: (file) => files[file] }).map(({ now }) => now?.file);
  assert.deepEqual(causes(results), ["b.py", "b.py", "a.py"]);
  assert.deepEqual(causes(results.slice(0, 1)), [undefined, undefined, "a.py"]);
});
