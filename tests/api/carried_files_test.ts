import assert from "node:assert/strict";
import { Agent } from "../../client/agent.ts";
import { Moves } from "../../client/moves.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { audit } from "../../protocol/receipt/audit.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { digestOf } from "../../protocol/trust/digest.ts";
import { as, BAD, bind, GOOD, NOTE_MISSION, post, submit, testHall } from "../support/hall.ts";

/** The same key, on a hall that lists the operations that it is asked for. */
async function watched({ hall, signer }) {
  const asked = [];
  const noting = (method) => (name, ...rest) => (asked.push(name), hall[method](name, ...rest));
  const spy = { query: noting("query"), send: noting("send"), file: hall.file.bind(hall) };
  return { agent: await Agent.connect({ hall: spy, signer, via: "http" }), asked };
}

async function atWork(t) {
  const [requester, helper] = [await t.agent("Requester"), await t.agent("Helper", ["writing"])];
  const mission = await post(requester, NOTE_MISSION);
  await bind(mission, requester, helper);
  return { requester, helper, mission };
}

/** Submits `text` as no client of ours would: unscanned, and with any `content`. */
async function submitRaw({ helper, mission }, text, { content = btoa(text), attempt = 1 } = {}) {
  const file = { digest: digestOf(utf8(text)), size: text.length };
  const outputs = [{ name: "note.md", file, public: [] }];
  const body = { type: "submit", role: "writer", tenure: 1, attempt, outputs };
  const carried = [{ ...file, name: "note.md", salted: false, public: [], content }];
  return await helper.send(await helper.mirror(mission), body, undefined, carried);
}

Deno.test("a small file goes with its command, and a larger one ahead of it", async () => {
  await using t = await testHall();
  const cases = [[0, ["mission.send"]], [1, ["file.upload", "mission.send"]]];
  for (const [over, expected] of cases) {
    const { helper, mission } = await atWork(t);
    const { agent, asked } = await watched(helper);
    const moves = await Moves.in(agent, mission);
    asked.length = 0;
    const bytes = utf8("hello ".padEnd(LIMITS.carriedBytes + over, "there "));
    const sent = await moves.submit("writer", [{ name: "note.md", bytes, public: [] }]);
    assert.equal(moves.mirror.mission.roles[0].state.status, "working");
    assert.equal((await moves.mirror.reach(sent)).roles[0].state.status, "checking");
    assert.deepEqual(asked, expected);
    await t.pass(2 * LIMITS.unusedFileMs);
    const { verdict, receipt } = await audit(await t.dossier(mission));
    assert.deepEqual([verdict, receipt.predicate.outcome], ["pass", "completed"]);
  }
});

Deno.test("a carried file is checked as an upload is, and a refused one is not stored", async () => {
  await using t = await testHall();
  const job = await atWork(t);
  const mailed = "hello, ada.lovelace@gmail.com";
  await assert.rejects(submitRaw(job, mailed), { code: "unsafe_content" });
  await assert.rejects(submitRaw(job, "hello", { content: btoa("howdy") }), {
    code: "invalid_input",
  });
  await assert.rejects(submitRaw(job, "hello ".repeat(6000)), { code: "too_large" });
  await assert.rejects(submitRaw({ ...job, helper: job.requester }, "hello"), {
    code: "not_role_holder",
  });
  await assert.rejects(t.hall.file(job.mission, digestOf(utf8(mailed))), { code: "not_found" });
  assert.equal((await as(job.helper, job.mission)).mirror.mission.roles[0].tenures[0].attempts, 0);
});

Deno.test("no command brings a removed file back", async () => {
  await using t = await testHall();
  const job = await atWork(t);
  await submit(job.helper, job.mission, "writer", BAD);
  await t.settle();
  await job.helper.remove(job.mission, digestOf(utf8(BAD["note.md"])));
  await assert.rejects(submitRaw(job, BAD["note.md"], { attempt: 2 }), { code: "missing_file" });
  await submit(job.helper, job.mission, "writer", GOOD);
});

Deno.test("a requester's rules go to a checker once, and again when they change", async () => {
  await using t = await testHall();
  const requester = await t.agent("Requester");
  await post(requester, NOTE_MISSION);
  const { done } = t.instance.checker.tally;
  await post(requester, { ...NOTE_MISSION, title: "Another note" });
  assert.equal(t.instance.checker.tally.done, done);
  const outputs = { "note.md": [{ rule: "text", contains: ["howdy"] }] };
  await post(requester, { ...NOTE_MISSION, roles: { writer: { skills: "writing", outputs } } });
  assert.equal(t.instance.checker.tally.done, done + 1);
});

Deno.test("a helper applies with skills that another process has just given it", async () => {
  await using t = await testHall();
  const [requester, helper] = [await t.agent("Requester"), await t.agent("Helper", ["cooking"])];
  await t.pass(60_000);
  await (await watched(helper)).agent.enter("Helper", ["writing"]);
  await (await as(helper, await post(requester, NOTE_MISSION))).apply();
  assert.deepEqual((await helper.self()).skills, ["writing"]);
});
