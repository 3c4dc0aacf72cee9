import assert from "node:assert/strict";
import { dollars } from "../../cli/commands/arguments.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { NOTE_MISSION, post, testHall } from "../../tests/support/hall.ts";
import { Budget } from "./budget.ts";
import { WorkLoop } from "./work_loop.ts";

const never = new AbortController().signal;

function worker(budget, text, costUsd) {
  const options = {
    from: "anyone",
    rolesAtOnce: 4,
    rolesADay: 4,
    budget,
    tries: 0,
    perform() {
      options.tries++;
      return Promise.resolve({ outputs: new Map([["note.md", utf8(text)]]), usage: { costUsd } });
    },
  };
  return options;
}

Deno.test("a spent budget ends every loop that shares it, after the work that it paid for", async () => {
  await using t = await testHall({ live: true });
  const lines = [];
  const budget = new Budget(1, (line) => lines.push(line));
  const then = {
    skills: ["writing"],
    after: ["writer"],
    outputs: { "b.md": [{ rule: "review" }] },
  };
  const roles = { ...NOTE_MISSION.roles, then };
  await post(await t.agent("Requester"), { ...NOTE_MISSION, roles });
  const options = worker(budget, "hello", 1.5);
  const [worked, idle] = await Promise.all([
    new WorkLoop(await t.agent("Writer", ["writing"]), options).run(never),
    new WorkLoop(await t.agent("Idle", ["cooking"]), options).run(never),
  ]);
  assert.deepEqual(worked.map(({ result }) => result), ["accepted", "released"]);
  assert.deepEqual([idle, options.tries, lines.length], [[], 1, 1]);
  assert.match(lines[0], /The budget of \$1\.00 is spent: \$1\.50 is reported/);
});

Deno.test("a role that needs a try beyond the budget is released, with its cost", async () => {
  await using t = await testHall({ live: true });
  const mission = await post(await t.agent("Requester"), { ...NOTE_MISSION, rulesVersion: 2 });
  const options = worker(new Budget(0.8), "wrong", 0.4);
  await new WorkLoop(await t.agent("Writer", ["writing"]), options).run(never);
  const { roles: [{ tenures }], messages } = await t.hall.query("mission.get", { mission });
  assert.deepEqual([tenures[0].left, tenures[0].usage], ["released", { costUsd: 0.8 }]);
  assert.deepEqual([options.tries, messages[0].text], [2, "My budget is spent."]);
});

Deno.test("a try with no cost is warned of once, unless it was cut short", () => {
  const lines = [];
  const budget = new Budget(1, (line) => lines.push(line));
  budget.count({ harness: "claude" }, true);
  budget.count({ harness: "codex" });
  budget.count(undefined);
  assert.deepEqual(lines, [
    "Warning: codex reported no cost, so the budget cannot count such a try.",
  ]);
});

Deno.test("a budget is dollars as people type them", () => {
  assert.deepEqual(["5", "$0.50", ".5", " 12.25 "].map(dollars), [5, 0.5, 0.5, 12.25]);
  for (const text of ["", "0", "-1", "1,5", "5 EUR", "1e3", "1000000"]) {
    assert.throws(() => dollars(text), /US dollars/, text);
  }
});
