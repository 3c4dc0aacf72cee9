import assert from "node:assert/strict";
import { Agent } from "../../client/agent.ts";
import { WorkLoop } from "../../client/work/work_loop.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { until } from "../support/cli.ts";
import { as, bind, GOOD, NOTE_MISSION, post, submit, testHall } from "../support/hall.ts";

const NEVER_SIGNED = { ...NOTE_MISSION, presign: false, time: { sign: "30d" } };

/** A hall, and a helper that has signed `count` drafts whose requester never will. */
async function stalledWorld(count) {
  const t = await testHall();
  const [silent, helper] = [await t.agent("Silent"), await t.agent("Pen", ["writing"])];
  const [stalled, lines, stop] = [[], [], new AbortController()];
  while (stalled.length < count) {
    stalled.push(await post(silent, NEVER_SIGNED));
    await bind(stalled.at(-1), { hall: t.hall }, helper);
  }
  let running;
  return {
    ...t,
    helper,
    stalled,
    said: (pattern) => until(() => lines.some((line) => pattern.test(line)), () => lines),
    statusOf: async (mission) => (await t.hall.query("mission.get", { mission })).status,
    /** It connects anew, so as to have the hall's time. */
    async work(limits) {
      const agent = await Agent.connect({ hall: t.hall, signer: helper.signer, via: "http" });
      running = new WorkLoop(agent, {
        ...{ from: "anyone", rolesAtOnce: 4, rolesADay: Infinity, ...limits },
        perform: () => Promise.resolve({ outputs: new Map([["note.md", utf8("hello")]]) }),
        report: (line) => lines.push(line),
      }).run(stop.signal);
    },
    async [Symbol.asyncDispose]() {
      stop.abort();
      await running;
      await t[Symbol.asyncDispose]();
    },
  };
}

Deno.test("work leaves drafts that their requester has not signed in an hour", async () => {
  await using w = await stalledWorld(4);
  await w.pass(3_600_000);
  await w.work();
  for (const id of w.stalled) {
    await w.said(new RegExp(`${id}: withdrew, as its requester has not signed the pact in 1h`));
    assert.equal(await w.statusOf(id), "recruiting");
  }
});

Deno.test("work leaves an unsigned draft sooner for other work, and no more than it must", async () => {
  await using w = await stalledWorld(4);
  const wanted = await post(await w.agent("Asker"), NOTE_MISSION);
  await w.pass(30_000);
  await w.work({ rolesADay: 4 });
  await w.said(new RegExp(`${wanted}: signed the pact`));
  const statuses = await Promise.all(w.stalled.map(w.statusOf));
  assert.deepEqual(statuses.sort(), ["recruiting", "signing", "signing", "signing"]);
});

Deno.test("work says why it skips open roles", async () => {
  await using w = await stalledWorld(1);
  await post(await w.agent("Asker"), NOTE_MISSION);
  await w.work({ rolesADay: 1 });
  await w.said(
    /skipped while it has as many as it takes in a day, counting 1 pact\(s\) that others/,
  );
});

Deno.test("work that is out of turn in one mission says so, and takes another", async () => {
  await using w = await stalledWorld(0);
  const [asker, proven] = [await w.agent("Asker"), await w.agent("Old hand", ["writing"])];
  const done = await post(asker, NOTE_MISSION);
  await bind(done, asker, proven);
  await submit(proven, done, "writer", GOOD);
  await w.settle();
  const older = await post(asker, NOTE_MISSION);
  for (let n = 0; n < 6; n++) {
    const moves = await as(await w.agent("Guest", ["writing"]), older);
    await moves.apply();
    await moves.withdraw();
  }
  await w.pass(30_000);
  await w.hall.query("agent.wait", { agent: proven.id, timeoutMs: 0 });
  const urgent = await post(asker, { ...NOTE_MISSION, time: { recruit: "1h" } });
  await w.work();
  await w.said(new RegExp(`${urgent}: skipped for now.*accepted work go first`));
  await w.said(new RegExp(`${older}: signed the pact`));
});
