import assert from "node:assert/strict";
import { LIMITS } from "../../protocol/limits.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { readBacklog } from "./backlog.ts";

const read = (name, text) => readBacklog({ name, bytes: utf8(text) });
function refusal(name, text) {
  try {
    read(name, text);
  } catch (error) {
    return JSON.stringify(error).replaceAll('\\"', "'");
  }
  assert.fail("it was read");
}

Deno.test("a spreadsheet's export gives tasks, with overrides where cells are filled", () => {
  const csv =
    '\ufeffID;Task;Fix;allow;tset\r\na;"Two\r\nlines";"t[1, 2]\nadds up";"x/**; y/**";\r\n' +
    'b;Plain;;;\r\nc;Green;[];"[""a;b""]";\r\n';
  const { tasks, warnings } = read("b.csv", csv);
  assert.deepEqual(tasks, [
    { id: "a", task: "Two\nlines", fix: ["t[1, 2]", "adds up"], allow: ["x/**", "y/**"] },
    { id: "b", task: "Plain" },
    { id: "c", task: "Green", fix: [], allow: ["a;b"] },
  ]);
  assert.match(warnings.join(), /under "tset".*meant to be "test"/);
});

Deno.test("JSON Lines and GitHub's issues are backlogs", () => {
  assert.deepEqual(read("b.jsonl", '{"id":7,"task":"x","fix":["a"],"hidden":"h","test":null}'), {
    tasks: [{ id: "7", task: "x", fix: ["a"], hidden: "h" }],
    warnings: [],
  });
  const issues = [{ body: "One\r\nTwo", number: 12, title: "T" }, { number: 3, title: "U" }];
  assert.deepEqual(read("issues.json", JSON.stringify(issues)), {
    tasks: [{ id: "12", task: "T\n\nOne\nTwo" }, { id: "3", task: "U" }],
    warnings: [],
  });
});

Deno.test("a Markdown list keeps its ids when items are ticked or added", () => {
  const list = [
    "# Backlog",
    "Some prose.",
    "- [ ] Fix dedent",
    "  for tabs",
    "",
    "  ```",
    "  - not a task",
    "  ```",
    "  - [ ] a step",
    "<!--",
    "- [ ] commented out",
    "-->",
    "* id:wrap Wrap long words",
    "1. 修复",
  ].join("\r\n");
  const { tasks, warnings } = read("TODO.md", list);
  assert.deepEqual(tasks.map(({ task }) => task), [
    "Fix dedent\nfor tabs\n\n```\n- not a task\n```\n- [ ] a step",
    "Wrap long words",
    "修复",
  ]);
  assert.match(tasks.map(({ id }) => id).join(), /^fix-dedent-for-[\w-]+,wrap,task-[0-9a-f]{6}$/);
  assert.match(warnings.join(), /1 line outside its list, from line 2/);
  const later = read("TODO", `- New\n${list.replace("- [ ] Fix", "- [x] Fix")}`);
  assert.deepEqual(later.tasks.slice(1), tasks.slice(1));
  assert.match(later.warnings[0], /skipped 1 ticked item/);
});

Deno.test("a backlog that was pasted or exported reads as a clean one", () => {
  const pasted = "-\u00a0[\u00a0]\u00a0One\n\x1b[32m- [ ] Two\x1b[0m\n- [x ] Done\n";
  assert.deepEqual(read("b.md", pasted).tasks, read("b.md", "- One\n- Two").tasks);
  assert.equal(read("i.json", '[{"number":12.0,"title":"T"}]').tasks[0].id, "12");
  assert.match(refusal("b.jsonl", '{"task":"a\\u0000"}'), /task holds a NUL/);
});

Deno.test("faulty tasks are refused together, with their lines", () => {
  const text = refusal("b.csv", `id,task,fix\na,x,\na,y,\nb,,\n${"c".repeat(101)},z,\nd,w,[“t”]\n`);
  for (const part of [/line 3.*line 2 has the same id/, /line 4[^}]*empty/, /line 5/]) {
    assert.match(text, part);
  }
  assert.match(text, /line 6","message":"fix is no list/);
  assert.match(refusal("b.csv", "id,tasks\na,x\n"), /is 'tasks' meant to be 'task'/);
  assert.match(refusal("b.md", "- [x] done\n"), /no task to do.*1 ticked/);
  const many = Array.from({ length: LIMITS.batchTasks + 1 }, (_, n) => `- task ${n}\n`).join("");
  assert.match(refusal("b.md", many), /too_large.*line 2001/);
});

Deno.test("a backlog that is not UTF-8 says how it was read", () => {
  const { tasks, warnings } = readBacklog({
    name: "b.csv",
    bytes: Uint8Array.of(...utf8("task\ncaf"), 0xe9),
  });
  assert.equal(tasks[0].task, "café");
  assert.match(warnings[0], /Windows-1252.*line 2/);
});
