import assert from "node:assert/strict";
import { receiptLines } from "../../cli/output/receipt_text.ts";
import { workRole } from "../../client/work/role_work.ts";
import { addUsage, formatUsd, Usage } from "../../protocol/mission/usage.ts";
import { summaryOf } from "../../protocol/receipt/log_entry.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { as, bind, NOTE_MISSION, post, testHall } from "../support/hall.ts";

const TRY = { harness: "claude", model: "opus", inputTokens: 1000, costUsd: 0.1, ms: 2000 };
const note = (text, usage) => ({ outputs: new Map([["note.md", utf8(text)]]), usage });

async function held(world, changes) {
  const requester = await world.agent("Requester");
  const helper = await world.agent("Helper", ["writing"]);
  const mission = await post(requester, { ...NOTE_MISSION, ...changes });
  await bind(mission, requester, helper);
  const moves = await as(helper, mission);
  const lines = [];
  return {
    moves,
    lines,
    /** Works the role with these tries, and gives the mission's view. */
    async work(...tries) {
      const worker = {
        perform: () => Promise.resolve(tries.shift()),
        report: lines.push.bind(lines),
      };
      await workRole(moves, "writer", worker, new AbortController().signal);
      await world.settle();
      return await world.hall.query("mission.get", { mission });
    },
  };
}

Deno.test("usage: failed tries count, in the view and the receipt, and the log has none", async () => {
  await using world = await testHall();
  const { work, moves } = await held(world, { rulesVersion: 2 });
  const view = await work(note("no", TRY), note("no", TRY), note("hello", TRY));
  const sum = { ...TRY, inputTokens: 3000, costUsd: 0.3, ms: 6000 };
  assert.deepEqual(view.roles[0].tenures[0].usage, sum);
  assert.deepEqual(view.messages, []);
  await moves.mirror.sync();
  const { receipt } = await moves.mirror.receipt();
  assert.deepEqual(receipt.predicate.roles[0].holders[0].usage, sum);
  assert.match(
    receiptLines(receipt, String).join("\n"),
    /by the helper's own word: claude, opus, 3,000 tokens in, \$0\.30, 6s/,
  );
  assert.doesNotMatch(JSON.stringify(summaryOf(receipt)), /usage|opus/);
});

Deno.test("usage: a released role keeps its cost, and a name that is a secret is left out", async () => {
  await using world = await testHall();
  const { work, moves, lines } = await held(world, { rulesVersion: 2 });
  const model = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6";
  await assert.rejects(moves.release("writer", undefined, { model }), { code: "unsafe_content" });
  const view = await work({ failure: "No.", final: true, usage: { model, costUsd: 2 } });
  const [{ left, usage }] = view.roles[0].tenures;
  assert.deepEqual([left, usage], ["released", { costUsd: 2 }]);
  assert.match(lines.join("\n"), /the model of its usage cannot go on the record/);
});

Deno.test("usage: version 1 refuses the field, and hears of more than time in a message", async () => {
  await using world = await testHall();
  const costly = await held(world);
  await assert.rejects(costly.moves.release("writer", undefined, TRY), { code: "invalid_input" });
  const view = await costly.work(note("hello", TRY));
  assert.equal(view.status, "completed");
  assert.deepEqual(view.messages.map(({ kind, text }) => [kind, text]), [
    ["progress", "Used, by the helper's own word: claude, opus, 1,000 tokens in, $0.10, 2s."],
  ]);
  assert.deepEqual((await (await held(world)).work(note("hello", { ms: 5 }))).messages, []);
});

Deno.test("usage: a sum stays within the bounds, and invents no figure", () => {
  const most = { costUsd: 1_000_000, outputTokens: 10 ** 12 };
  assert.deepEqual(Usage.parse(addUsage(most, most)), most);
  assert.deepEqual(addUsage({ model: "a" }, { model: "b", ms: 1 }), { model: "several", ms: 1 });
  assert.deepEqual(
    [0, 0.00001, 0.0042, 0.125, 0.5, 12.345678].map(formatUsd),
    ["$0.00", "under $0.0001", "$0.0042", "$0.125", "$0.50", "$12.35"],
  );
});
