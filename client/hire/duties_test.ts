import assert from "node:assert/strict";
import { until } from "../../tests/support/cli.ts";
import {
  as,
  BAD,
  bind,
  GOOD,
  NOTE_MISSION,
  post,
  submit,
  testHall,
} from "../../tests/support/hall.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { postOnce, readBatch } from "./batch.ts";
import { serveDuties } from "./duties.ts";
import { prepare } from "./prepare.ts";
import { repostFailed } from "./repost.ts";
import { SharedInputs } from "./shared_inputs.ts";

const withRules = (...rules) => ({
  ...NOTE_MISSION,
  roles: { writer: { skills: ["writing"], outputs: { "note.md": rules } } },
});

Deno.test("duties are served past a run that is held up, and a question is told once", async () => {
  await using hall = await testHall({ live: true });
  const [requester, helper] = [await hall.agent("R"), await hall.agent("H", ["writing"])];
  const mission = { ...withRules({ rule: "command", run: "true" }), presign: false };
  const [stuck, free, other] = await Promise.all([1, 2, 3].map(() => post(requester, mission)));
  const view = (mission) => hall.hall.query("mission.get", { mission });
  const [told, ran] = [[], []];
  const stop = new AbortController();
  const serving = serveDuties(requester, {
    wants: (id) => id !== other,
    atOnce: 1,
    onDuty: (_, { mission, action }) => void told.push([mission, action]),
    runner({ mission }, { output, index }) {
      ran.push(mission);
      const ranAs = { exit: 0, log: `sha256:${"0".repeat(64)}` };
      const result = { output, index, status: "pass", code: "ok", ran: ranAs };
      return Promise.resolve(mission === stuck ? { obstacle: "no tool" } : { result, reasons: [] });
    },
  }, stop.signal);
  try {
    await bind(other, { hall: hall.hall }, helper);
    for (const id of [stuck, free]) {
      await bind(id, { hall: hall.hall }, helper);
      await until(async () => (await view(id)).roles[0]?.status === "working");
      if (id === stuck) await (await as(helper, id)).say("Which?", "question");
      await submit(helper, id, "writer", GOOD);
      await until(() => ran.includes(id));
    }
    await until(async () => (await view(free)).ending);
    assert.deepEqual(told, [[stuck, "say"]]);
    assert.deepEqual((await view(other)).pact.unsigned, [requester.id]);
  } finally {
    stop.abort();
    await serving;
  }
});

Deno.test("a failed task is posted again from the hall's copy, with what went wrong", async () => {
  await using hall = await testHall({ live: true });
  const [requester, helper] = [await hall.agent("R"), await hall.agent("H", ["writing"])];
  let opened = 0;
  const folder = [{ path: "a/b.txt", bytes: utf8("b"), executable: true }];
  const files = {
    open: (name) =>
      Promise.resolve((opened++, { kind: "folder", name, files: folder, skipped: [] })),
  };
  const shared = new SharedInputs();
  const ids = [];
  for (const [index, task] of ["good", "bad", "open"].entries()) {
    const mission = {
      ...NOTE_MISSION,
      ...{ inputs: ["tree"], sealed: [{ name: "s.csv", text: "id\n1\n" }], replacements: 0 },
      batch: { name: "b", task, index, round: 1 },
    };
    ids.push(await postOnce(requester, await prepare(mission, files, { shared })));
  }
  assert.equal(opened, 1);
  const view = (mission) => hall.hall.query("mission.get", { mission });
  const finish = async (id, outputs, note) => {
    await bind(id, requester, helper);
    await submit(helper, id, "writer", outputs);
    await until(async () => (await view(id)).roles[0].status !== "checking");
    if (note) await (await as(helper, id)).release("writer", note);
    await until(async () => (await view(id)).ending);
  };
  const repost = async () => await repostFailed(requester, await readBatch(requester, "b"));
  const postingOf = async (id) => await (await requester.mirror(id)).posting();
  await finish(ids[0], GOOD);
  await finish(ids[1], BAD, "Too hard.");

  const { posted: [second, ...others], refused, warnings } = await repost();
  assert.deepEqual([second.task, others, refused], ["bad", [], []]);
  assert.match(warnings[0], /"s.csv" opened/);
  const again = await postingOf(second.mission);
  assert.deepEqual([again.batch.round, again.inputs], [2, (await postingOf(ids[1])).inputs]);
  assert.match(again.roles[0].brief, /Attempt 1: note.md.*hello.*\n- A helper gave up: Too hard/);
  assert.deepEqual((await repost()).posted, []);

  await finish(second.mission, BAD, "Still hard.");
  const { brief } = (await postingOf((await repost()).posted[0].mission)).roles[0];
  assert.deepEqual([/Too hard/.test(brief), /Still hard/.test(brief)], [false, true]);
});
