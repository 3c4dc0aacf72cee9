import assert from "node:assert/strict";
import { OwnHall } from "../../cli/hire/own_hall.ts";
import { Home } from "../../cli/home/home.ts";
import { recentReceipts } from "../../client/recent_receipts.ts";
import { WorkLoop } from "../../client/work/work_loop.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { cliWorld } from "../support/cli.ts";
import { NOTE_MISSION, post, testHall } from "../support/hall.ts";

/** Has `helper` do one mission, of rules version 2 if there is a `usage`. */
async function done(requester, helper, usage, batch) {
  const label = batch && { batch: { name: batch, task: "a", index: 0, round: 1 } };
  await post(requester, { ...NOTE_MISSION, rulesVersion: usage ? 2 : 1, ...label });
  const perform = () => Promise.resolve({ outputs: new Map([["note.md", utf8("hello")]]), usage });
  await new WorkLoop(helper, { from: "anyone", rolesAtOnce: 1, rolesADay: 1, once: true, perform })
    .run(new AbortController().signal);
}

Deno.test("stats covers hire's own hall and the joined one, and can be narrowed", async () => {
  await using world = await cliWorld();
  await using t = await testHall({ live: true });
  const user = await world.join(t, "Asker");
  const home = new Home(user.home);
  const [asker, other] = [await home.agent(), await t.agent("Other")];
  const pen = await t.agent('=Pen, "the" ü', ["writing"]);
  await done(asker, pen, { model: "big", costUsd: 3 });
  await done(other, pen);
  {
    await using own = await OwnHall.open(home);
    const local = await own.helper("chores", "Local", ["writing"]);
    await done(await own.requester(), local, { model: "big", costUsd: 1 }, "chores");
  }
  const costs = async (...flags) =>
    (await user.ok("stats", "--by", "model", ...flags)).rows
      .map(({ name, accepted, cost }) => [name, accepted, cost.perAcceptedUsd]);
  assert.deepEqual(await costs(), [["big", 2, 2], ["not reported", 1, null]]);
  assert.deepEqual(await costs("--mine"), [["big", 2, 2]]);
  assert.deepEqual(await costs("--batch", "chores"), [["big", 1, 1]]);

  const { stdout } = await user.run("stats", "--limit", "1");
  assert.match(stdout, /100% \(1\) +\d+s \(1\) +unknown \(0\) {2}=Pen/);
  assert.match(stdout, /helpers' own word[^]*Older ones are left out/);
  const csv = (await user.run("stats", "--csv")).stdout.split("\r\n");
  assert.match(csv[1], /^"'=Pen, ""the"" ü \(.*\)","did:key:\w+",2,2,1,2,[\d.]+,2,3,3,1,1$/);
  const typo = await user.run("stats", "--batch", "chorse");
  assert.deepEqual([typo.code, /did you mean "chores"/.test(typo.stderr)], [2, true]);
});

Deno.test("a receipt whose usage the log does not pin is refused", async () => {
  await using t = await testHall({ live: true });
  const [asker, pen] = [await t.agent("Asker"), await t.agent("Pen", ["writing"])];
  await done(asker, pen, { costUsd: 3 });
  const memory = { lastCheckpoint: () => undefined, keepCheckpoint() {} };
  assert.equal((await recentReceipts(asker, memory, { limit: 5 })).receipts.length, 1);

  const query = t.hall.query.bind(t.hall);
  t.hall.query = async (name, input) => {
    const answer = await query(name, input);
    if (name !== "mission.receipt") return answer;
    return { ...answer, payload: btoa(atob(answer.payload).replace('"costUsd":3', '"costUsd":1')) };
  };
  await assert.rejects(recentReceipts(asker, memory, { limit: 5 }), { code: "bad_evidence" });
});
