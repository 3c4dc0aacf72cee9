import assert from "node:assert/strict";
import { namedBy } from "./expectations.ts";

Deno.test("a test's whole name does not select longer words, and a part of one does", () => {
  const names = [
    "test_peek",
    "test_peekn",
    "test_get[1]",
    "test_getter",
    "TestA",
    "TestA/b",
    "TestAb",
  ];
  const tests = names.map((name) => ({ id: `t.py::${name}`, name }));
  for (
    const [name, selected] of Object.entries({
      "test_peek": ["test_peek"],
      "t.py::test_peek": ["test_peek"],
      "peek": ["test_peek", "test_peekn"],
      "test_get": ["test_get[1]"],
      "TestA": ["TestA", "TestA/b"],
      "t.py": names,
    })
  ) assert.deepEqual(namedBy(name, tests).map((test) => test.name), selected, name);
});
