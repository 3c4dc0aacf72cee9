import assert from "node:assert/strict";
import { formatPath } from "../../protocol/parse.ts";
import { inFlags } from "./task_posts.ts";

Deno.test("a fault in any field of a task's mission is put down to its flag", () => {
  const rules = ["roles", "coder", "outputs", "fix.patch"];
  for (
    const [path, flag] of [
      [["title"], "the task's first line"],
      [["goal"], "the task"],
      [["inputs", 0, "path"], "the repository"],
      [["time", "work"], "--time"],
      [["batch", "task"], "its id"],
      [["roles", "coder", "skills", 2], "--skills"],
      [[...rules, 0, "allow", 1], "--allow"],
      [[...rules, 1], "--test"],
      [[...rules, 1, "run"], "--test"],
      [[...rules, 1, "setup"], "--setup"],
      [[...rules, 1, "fix", 0], "--fix"],
      [[...rules, 1, "hidden"], "--hidden"],
      [[...rules, 1, "score"], "--score"],
      [["helpers"], "helpers"],
    ]
  ) assert.equal(inFlags({ where: formatPath(path), message: "is wrong" }), `${flag} is wrong`);
});
