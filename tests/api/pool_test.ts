import assert from "node:assert/strict";
import { briefOf } from "../../cli/work/brief.ts";
import { WorkLoop } from "../../client/work/work_loop.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { until } from "../support/cli.ts";
import { as, BAD, bind, NOTE_MISSION, post, submit, testHall } from "../support/hall.ts";

const hello = ({ role }) => ({
  outputs: new Map(role.outputs.map(({ name }) => [name, utf8("hello")])),
});
const noteRole = (name, skills = ["writing"], more = []) => ({
  skills,
  outputs: { [`${name}.md`]: [{ rule: "text", contains: ["hello"] }, ...more] },
});
const REVIEWED = { roles: { writer: noteRole("note", ["writing"], [{ rule: "review" }]) } };

/** A live hall with a requester, and helpers whose work goes on when the test lets it. */
async function poolWorld() {
  const t = await testHall({ live: true, quotas: { "post.guest": 200 } });
  const asker = await t.agent("Asker");
  const stop = new AbortController();
  const loops = [];
  const read = async (id) => (await asker.mirror(id)).mission;
  return {
    t,
    asker,
    read,
    post: (changes = {}) => post(asker, { ...NOTE_MISSION, ...changes }),
    when: (id, holds) => until(async () => holds(await read(id))),
    ended: (id) => until(async () => (await read(id)).stage.ending),
    /** With `held`, each job waits in `jobs` until its `finish` is called. */
    start(agent, { held = false, ...options } = {}) {
      const [jobs, lines] = [[], []];
      const perform = (job, signal) =>
        new Promise((resolve) => {
          const finish = () => resolve(hello(job));
          jobs.push({ ...job, finish });
          signal.addEventListener("abort", finish);
          if (!held) finish();
        });
      const report = (line) => lines.push(line);
      const limits = { rolesAtOnce: 1, rolesADay: Infinity };
      const loop = new WorkLoop(agent, { from: "anyone", ...limits, perform, report, ...options });
      loops.push(loop.run(stop.signal));
      return { jobs, lines, job: (index) => until(() => jobs[index]) };
    },
    writers: (count) =>
      Promise.all(Array.from({ length: count }, (_, n) => t.agent(`Pen ${n}`, ["writing"]))),
    async [Symbol.asyncDispose]() {
      stop.abort();
      await Promise.all(loops);
      await t[Symbol.asyncDispose]();
    },
  };
}

Deno.test("a pool shares a batch: all stay busy, in rough order, and nobody is barred", async () => {
  await using w = await poolWorld();
  const ids = [];
  while (ids.length < 15) ids.push(await w.post());
  const pool = (await w.writers(3)).map((agent) => w.start(agent, { held: true }));
  for (let wave = 0; wave < 5; wave++) {
    const jobs = await Promise.all(pool.map((helper) => helper.job(wave)));
    const missions = await Promise.all(ids.map(w.read));
    const open = missions.filter(({ stage }) => stage.phase === "recruiting");
    assert.equal(open.length, 12 - 3 * wave);
    assert.deepEqual(open.flatMap(({ applicants }) => applicants), []);
    for (const job of jobs) assert.ok(ids.indexOf(job.mission) < 3 * wave + 11);
    for (const job of jobs) job.finish();
  }
  for (const id of ids) assert.equal(await w.ended(id), "all_accepted");
  for (const id of ids) assert.deepEqual((await w.read(id)).dropped, []);
});

Deno.test("work under review holds no slot, and gets the next one when it is sent back", async () => {
  await using w = await poolWorld();
  const ids = [
    await w.post({ ...REVIEWED, time: { alive: "1m" } }),
    await w.post(),
    await w.post(),
  ];
  const helper = w.start((await w.writers(1))[0], { held: true });
  (await helper.job(0)).finish();
  const second = await helper.job(1);
  await w.when(ids[0], ({ roles }) => roles[0].submission.results.length > 0);
  const { submission } = (await w.read(ids[0])).roles[0];
  const signs = [];
  const send = w.t.hall.send.bind(w.t.hall);
  w.t.hall.send = (name, input) => {
    if (name === "role.alive") signs.push(input.sign.payload.mission);
    return send(name, input);
  };
  await (await as(w.asker, ids[0])).review("writer", submission.id, "Warmer, please.");
  await until(() => helper.lines.some((line) => /as soon as a slot is free/.test(line)));
  await until(() => signs.includes(ids[0]));
  assert.equal(helper.jobs.length, 2);
  second.finish();
  const again = await helper.job(2);
  assert.deepEqual(again.feedback, [{ message: "Warmer, please." }]);
  assert.equal((await w.read(ids[2])).stage.phase, "recruiting");
  again.finish();
  await helper.job(3);
  assert.deepEqual(helper.jobs.map(({ mission }) => mission), [ids[0], ids[1], ids[0], ids[2]]);
});

Deno.test("work that is sent back and finds no slot is released before it is a default", async () => {
  await using w = await poolWorld();
  const id = await w.post({ ...REVIEWED, time: { work: "3s" } });
  await w.post();
  const helper = w.start((await w.writers(1))[0], { held: true });
  (await helper.job(0)).finish();
  await helper.job(1);
  await w.when(id, ({ roles }) => roles[0].submission.results.length > 0);
  await (await as(w.asker, id)).review("writer", (await w.read(id)).roles[0].submission.id, "No.");
  assert.equal(await w.when(id, ({ roles }) => roles[0].tenures[0].left), "released");
});

Deno.test("missions that keep an applicant waiting do not keep it from other work", async () => {
  await using w = await poolWorld();
  const roles = { writer: noteRole("note"), editor: noteRole("edit", ["editing"]) };
  const slow = [];
  for (const changes of [{ select: "pick" }, { select: "best" }, { roles }]) {
    for (let n = 0; n < 4; n++) slow.push(await w.post(changes));
  }
  const unsigned = [await w.post({ presign: false }), await w.post({ presign: false })];
  const ready = await w.post();
  const [pen] = await w.writers(1);
  const helper = w.start(pen);
  assert.equal(await w.ended(ready), "all_accepted");
  assert.deepEqual((await w.read(unsigned[1])).applicants, []);
  assert.equal(helper.lines.filter((line) => /skipped until its requester/.test(line)).length, 1);

  await w.when(slow[0], ({ applicants }) => applicants.length === 1);
  await (await as(w.asker, slow[0])).select([{ role: "writer", helper: pen.id }]);
  assert.equal(await w.ended(slow[0]), "all_accepted");
  await (await as(w.asker, unsigned[0])).accept((await w.read(unsigned[0])).stage.draft.digest);
  assert.equal(await w.ended(unsigned[0]), "all_accepted");
  await w.when(unsigned[1], ({ stage }) => stage.draft?.signatures.length === 1);
});

for (const [roleCount, helpers, rolesAtOnce] of [[5, 3, 4], [6, 3, 2], [4, 4, 1]]) {
  Deno.test(`${helpers} racing helpers with room for ${rolesAtOnce} fill ${roleCount} roles`, async () => {
    await using w = await poolWorld();
    const names = Array.from({ length: roleCount }, (_, n) => `part${n}`);
    const id = await w.post({ roles: Object.fromEntries(names.map((n) => [n, noteRole(n)])) });
    const pens = await w.writers(helpers);
    // The worst end of a race: all have asked for the same roles.
    for (const pen of pens) await (await as(pen, id)).apply(names.slice(0, rolesAtOnce));
    for (const pen of pens) w.start(pen, { rolesAtOnce });
    assert.equal(await w.ended(id), "all_accepted");
  });
}

Deno.test("a helper gives way to a later one that can do only its role", async () => {
  await using w = await poolWorld();
  const id = await w.post({ roles: { a: noteRole("a"), b: noteRole("b", ["editing"]) } });
  w.start(await w.t.agent("Both", ["writing", "editing"]));
  assert.deepEqual(await w.when(id, ({ applicants }) => applicants[0]?.roles), ["a"]);
  w.start((await w.writers(1))[0]);
  assert.equal(await w.ended(id), "all_accepted");
});

Deno.test("a vacancy comes first, with why each earlier holder failed", async () => {
  await using w = await poolWorld();
  await w.post();
  const id = await w.post({ attempts: 1, replacements: 2 });
  const [first, second, third] = await w.writers(3);
  const pact = await bind(id, w.asker, first);
  await submit(first, id, "writer", BAD);
  await w.when(id, ({ roles }) => roles[0].state.status === "vacant");
  await (await as(second, id)).claim("writer", pact);
  await (await as(second, id)).release("writer", "The tone eludes me.");

  const job = await w.start(third).job(0);
  assert.equal(job.mission, id);
  assert.deepEqual(job.failures.map(({ agent, left }) => [agent, left]), [
    [first.id, "attempts"],
    [second.id, "released"],
  ]);
  assert.match(
    briefOf(job).split("## Why earlier holders")[1],
    /used up its attempts\.\n\n> .*hello[^]*gave the role back\.\n\n> The tone eludes me/,
  );
});

Deno.test("a hall of the first release is not asked for a number of offers", async () => {
  await using w = await poolWorld();
  const [pen] = await w.writers(1);
  pen.info.rulesVersion = 1;
  const asked = new Set();
  const query = w.t.hall.query.bind(w.t.hall);
  w.t.hall.query = (name, input, signal) => {
    if (name === "agent.wait") { for (const field in input) asked.add(field); }
    return query(name, input, signal);
  };
  const ids = [];
  while (ids.length < 10) ids.push(await w.post());
  const { jobs } = w.start(pen);
  for (const id of ids) await w.ended(id);
  assert.deepEqual(jobs.map(({ mission }) => mission), ids);
  assert.deepEqual([...asked].sort(), ["agent", "from", "skip", "timeoutMs", "unless"]);
});
