import assert from "node:assert/strict";
import { join } from "node:path";
import { exists, until } from "../support/cli.ts";
import { as, enterAgent, NOTE_MISSION, post } from "../support/hall.ts";
import { closed, gate, HELLO, viewWhen, work, writersWorld } from "../support/helpers.ts";

const WRITER = NOTE_MISSION.roles.writer;
/** The note mission, with a second role that the writer has no skill for. */
const WITH_EDITOR = {
  roles: {
    writer: WRITER,
    editor: { skills: ["editing"], outputs: { "edit.md": WRITER.outputs["note.md"] } },
  },
};
const lines = async (path) =>
  (await Deno.readTextFile(path).catch(() => "")).split("\n").slice(0, -1);
const views = ({ hall }, ids) =>
  Promise.all(ids.map((mission) => hall.query("mission.get", { mission })));

Deno.test("work carries on after its own restart, in the folder as it was left", async () => {
  await using world = await writersWorld();
  const mission = await world.postNote();
  const folder = join(world.writer.home, "work", mission);
  const first = work(world.writer, `echo hello > draft; ${gate(world.path("never"))}`);
  await until(() => exists(join(folder, "writer/draft")));
  assert.match((await work(world.writer, HELLO).exit(2)).stderr, /at work in another process/);
  await first.stop("SIGKILL");

  const { json } = await work(world.writer, "cp draft outputs/note.md", "--once").exit(0);
  assert.deepEqual(json.roles, [{ mission, role: "writer", result: "accepted", points: 100 }]);
  assert.equal(await exists(folder), false);
});

Deno.test("work clears the folder of a mission that ended while it was away", async () => {
  await using world = await writersWorld();
  const mission = await world.postNote();
  const folder = join(world.writer.home, "work", mission);
  const first = work(world.writer, `touch begun; ${gate(world.path("never"))}`);
  await until(() => exists(join(folder, "writer/begun")));
  assert.equal(await first.stop("SIGINT"), 0);
  assert.equal(await exists(folder), true);
  await (await as(world.requester, mission)).cancel();

  await world.postNote();
  assert.equal((await work(world.writer, HELLO, "--once").exit(0)).json.roles.length, 1);
  assert.equal(await exists(folder), false);
});

Deno.test("a command is stopped at its deadline, unless it was given more time", async () => {
  await using world = await writersWorld();
  const [go, runs] = [world.path("go"), world.path("runs")];
  const helper = work(
    world.writer,
    `echo $GUILDHALL_MISSION $$ >> '${runs}'; ${gate(go)}; ${HELLO}`,
  );
  await helper.line(/Looking for/);
  const terms = { time: { work: "5s" }, replacements: 0 };
  const spared = await world.postNote(terms);
  await viewWhen(world.hall, spared, ({ status }) => status === "working");
  await helper.line(/working \(attempt 1/);
  await (await as(world.requester, spared)).grant(3_600_000, "writer");
  // This one falls due after the other would have.
  const late = await world.postNote(terms);
  assert.equal((await closed(world.hall, late)).roles[0].tenures[0].left, "silent");
  await helper.line(new RegExp(`${late} writer: silent`));
  const pids = Object.fromEntries((await lines(runs)).map((line) => line.split(" ")));
  const isAlive = async (pid) =>
    (await new Deno.Command("sh", { args: ["-c", `kill -0 ${pid}`] }).output()).success;
  await until(async () => !await isAlive(pids[late]));
  assert.equal(await isAlive(pids[spared]), true);

  await world.write("go", "");
  assert.equal((await closed(world.hall, spared)).status, "completed");
  assert.equal((await lines(runs)).length, 2);
});

Deno.test("a failing command is tried three times and released, with its log kept private", async () => {
  await using world = await writersWorld();
  const mission = await world.postNote({ replacements: 0 });
  const command = `echo run >> '${world.path("runs")}'; ${HELLO}; echo my-own-log; exit 7`;
  const { json, stderr } = await work(world.writer, command, "--once").exit(1);
  assert.equal(json.roles[0].result, "released");
  assert.equal((await lines(world.path("runs"))).length, 3);
  assert.match(stderr, /my-own-log[^]*again in 1s[^]*again in 4s/);
  const { roles, messages } = await closed(world.hall, mission);
  assert.equal(roles[0].tenures[0].attempts, 0);
  assert.match(messages.at(-1).text, /exit 7/);
  assert.doesNotMatch(JSON.stringify(messages), /my-own-log/);
});

Deno.test("a question is posted, and the command runs again with the answer", async (t) => {
  await using world = await writersWorld();
  const ASK = "echo 'Which greeting?' > QUESTION.md";
  const cases = {
    "with no output": ASK,
    "beside output that does not pass": `echo goodbye > outputs/note.md; ${ASK}`,
  };
  for (const [name, asks] of Object.entries(cases)) {
    await t.step(name, async () => {
      const mission = await world.postNote();
      const helper = work(
        world.writer,
        `grep 'Use hello' BRIEF.md > answer && cp answer outputs/note.md || { ${asks}; }`,
        "--once",
      );
      await helper.line(/waiting for an answer/);
      await (await as(world.requester, mission)).say("Use hello.");
      await helper.exit(0);
      const { messages } = await closed(world.hall, mission);
      assert.deepEqual(messages.map(({ kind, text }) => [kind, text]), [[
        "question",
        "Which greeting?",
      ], ["message", "Use hello."]]);
    });
  }
});

Deno.test("--from takes only those requesters' missions, and --once only one", async () => {
  await using world = await writersWorld();
  const foreign = await post(await enterAgent(world.hall.hall, "Stranger"), NOTE_MISSION);
  const own = [await world.postNote(), await world.postNote()];
  const { json } = await work(world.writer, HELLO, "--from", world.requester.id, "--once").exit(0);
  assert.equal(json.roles.length, 1);
  const [untouched, ...ours] = await views(world.hall, [foreign, ...own]);
  assert.equal(untouched.head.seq, 0);
  assert.deepEqual(ours.map(({ status }) => status).sort(), ["completed", "recruiting"]);
});

Deno.test("--max-roles and --max-daily hold with many missions open, and over a restart", async () => {
  await using world = await writersWorld();
  const ids = [];
  while (ids.length < 5) ids.push(await world.postNote());
  const count = async (wanted) =>
    (await views(world.hall, ids)).filter(({ status }) => status === wanted).length;
  const [go, log] = [world.path("go"), world.path("log")];
  const command = `echo + >> '${log}'; ${gate(go)}; ${HELLO}; echo - >> '${log}'`;
  const first = work(world.writer, command, "--max-roles", "2", "--max-daily", "3");
  await until(async () => (await lines(log)).length >= 2);
  assert.equal(await count("working"), 2);
  await world.write("go", "");
  await first.line(/(accepted, for 100 points[^]*){3}/);
  await first.line(/daily limit/);
  await first.stop();
  assert.equal((await first.exit(0)).json.points, 300);
  let running = 0;
  assert.equal(Math.max(...(await lines(log)).map((sign) => running += sign === "+" ? 1 : -1)), 2);

  const second = work(world.writer, HELLO, "--max-daily", "4");
  await second.line(/accepted, for 100 points/);
  await second.line(/daily limit/);
  await second.stop();
  assert.deepEqual([await count("completed"), await count("recruiting")], [4, 1]);
});

Deno.test("a helper drafted twice at once signs the second pact when it has room", async () => {
  await using world = await writersWorld();
  const ids = [await world.postNote(WITH_EDITOR), await world.postNote(WITH_EDITOR)];
  const first = work(world.writer, HELLO, "--max-roles", "1");
  for (const id of ids) await viewWhen(world.hall, id, ({ applicants }) => applicants.length === 1);
  await first.stop();
  const editor = await enterAgent(world.hall.hall, "Editor", ["editing"]);
  for (const mission of ids) {
    await (await as(editor, mission)).apply();
    const { pact } = await world.hall.hall.query("mission.get", { mission });
    await (await as(editor, mission)).accept(pact.digest);
  }
  const second = work(world.writer, HELLO, "--max-roles", "1");
  await second.line(/(accepted, for 50 points[^]*){2}|withdrew/);
  assert.deepEqual((await views(world.hall, ids)).map(({ roles }) => roles[0].status), [
    "accepted",
    "accepted",
  ]);
});

Deno.test("a helper that comes back to a mission for a vacant role counts each role once", async () => {
  await using world = await writersWorld();
  const editor = await enterAgent(world.hall.hall, "Editor", ["editing"]);
  await world.writer.ok("join", "--skills", "writing,editing");
  const mission = await world.postNote(WITH_EDITOR);
  await (await as(editor, mission)).apply();
  const helper = work(world.writer, `${HELLO}; echo hello > outputs/edit.md`);
  const { pact } = await viewWhen(world.hall, mission, ({ pact }) => pact);
  await (await as(editor, mission)).accept(pact.digest);
  await helper.line(/writer: accepted/);
  await (await as(editor, mission)).release("editor");
  await helper.line(/editor: accepted/);
  await helper.stop();
  assert.equal((await helper.exit(0)).json.points, 100);
});

Deno.test("a helper withdraws from a worse offer, and stops its command on a cancel", async () => {
  await using world = await writersWorld();
  const helper = work(
    world.writer,
    `touch '${world.path("begun")}'; ${gate(world.path("never"))}`,
    "--once",
  );
  const mean = await world.postNote({ presign: false });
  await viewWhen(world.hall, mean, ({ pact }) => pact?.signed.length === 1);
  await (await as(world.requester, mean)).propose([{ role: "writer", points: 5 }]);
  await helper.line(/withdrew/);

  const mission = await world.postNote();
  await until(() => exists(world.path("begun")));
  await (await as(world.requester, mission)).cancel();
  assert.deepEqual((await helper.exit(1)).json.roles, [{
    mission,
    role: "writer",
    result: "cancelled",
    points: 0,
  }]);
});
