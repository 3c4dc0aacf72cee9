import assert from "node:assert/strict";
import { folderNameOf } from "../../cli/batches/saving.ts";
import { cliWorld, exists } from "../support/cli.ts";
import { as, bind, GOOD, NOTE_MISSION, submit, testHall } from "../support/hall.ts";
import { work } from "../support/helpers.ts";

async function stage() {
  const stack = new AsyncDisposableStack();
  const hall = stack.use(await testHall({ live: true }));
  const world = stack.use(await cliWorld());
  const requester = await world.join(hall, "Requester");
  return { hall, world, requester, [Symbol.asyncDispose]: () => stack.disposeAsync() };
}

Deno.test("a table is labelled in shards and joined by two commands", async () => {
  await using s = await stage();
  const ids = Array.from({ length: 90 }, (_, n) => (n * 37) % 90);
  const labelled = (some) => `id,label\n${some.map((id) => `${id},${id % 2}\n`).join("")}`;
  await s.world.write("rows.csv", `id,text\n${ids.map((id) => `${id},"a\nb"\n`).join("")}`);
  await s.world.write("gold.csv", labelled(ids.filter((_, n) => n % 10 === 0)));
  const rules = [
    { rule: "covers", source: "rows.csv", key: "id", exact: true },
    { rule: "answers", sealed: "gold.csv", key: "id", field: "label" },
  ];
  const roles = { labeller: { skills: ["labels"], outputs: { "labels.csv": rules } } };
  await s.world.write("m.json", { title: "Label", goal: "Odd?", inputs: ["rows.csv"], roles });
  const post = (...flags) => ["post", "m.json", "--split", "rows.csv", ...flags];
  const { batch, posted } = await s.requester.ok(...post("--into", "3"));
  assert.equal(posted, 3);
  const other = await s.requester.run(...post("--into", "4", "--name", batch));
  assert.match(other.stderr, /was posted from other files or flags/);

  const label = `awk -F, 'NR > 1 && NF == 2 { print $1 % 2 "," $1 }' inputs/rows.csv | sort`;
  const helper = await s.world.join(s.hall, "Helper", ["labels"]);
  work(helper, `(echo label,id; ${label}) > outputs/labels.csv`);
  const { joined, tasks } = await s.requester.ok("follow", "--batch", batch, "--out", "out");
  assert.equal(
    await Deno.readTextFile(s.world.path(joined["labels.csv"])),
    labelled(ids).replace(/^(\w+),(\w+)$/gm, "$2,$1"),
  );
  assert.ok(await exists(s.world.path(tasks[2].receipt)));
});

Deno.test("rows are posted once, followed with a shared runner, and cancelled", async () => {
  await using s = await stage();
  const rule = { rule: "command", run: 'grep -qF -- "{{word}}" note.md' };
  const roles = { writer: { skills: ["writing"], outputs: { "note.md": [rule] } } };
  await s.world.write("m.json", { title: "Say {{word}}", goal: "Do.", roles });
  const post = ["post", "m.json", "--each", "rows.csv"];
  const rows = 'id,word\n../a,"$(exit 1)"" it\'s"\nb,two\n';
  await s.world.write("rows.csv", `${rows}c,"two\nlines"\n`);
  const faulty = await s.requester.run(...post);
  assert.match(faulty.stderr, /Nothing was posted.\n {2}rows.csv, line 4: title: must be one line/);
  assert.deepEqual((await s.hall.hall.query("mission.list", {})).missions, []);

  await s.world.write("rows.csv", rows);
  const { batch } = await s.requester.ok(...post);
  await s.world.write("rows.csv", `${rows.replace("two", "2")}c,three\n`);
  const { json: again, stderr } = await s.requester.run(...post, "--json");
  assert.deepEqual([again.batch, again.posted, again.tasks.length], [batch, 1, 3]);
  assert.match(stderr, /changed since they were posted, and stay as posted: "b"\./);

  const lone = await s.requester.ok("post", await s.world.write("lone.json", NOTE_MISSION));
  const following = s.requester.spawn("follow", "--all", "--no-sandbox", "--out", "out", "--json");
  await following.line(/All: /);
  const helper = await s.hall.agent("Helper", ["writing"]);
  const [first, second] = again.tasks.map(({ mission }) => mission);
  for (const id of [first, second, lone.mission]) await bind(id, { hall: s.hall.hall }, helper);
  await (await as(helper, second)).say("Which two?", "question");
  await following.line(/b waits for you.\n +\| Which two\?/);
  await submit(helper, first, "writer", { "note.md": "$(exit 1)\" it's" });
  await submit(helper, lone.mission, "writer", GOOD);
  await following.line(/\.\.\/a +completed/);
  assert.equal((await s.requester.ok("cancel", "--batch", batch)).cancelled.length, 2);

  const { batches: [{ tasks }], missions } = (await following.exit(1)).json;
  assert.deepEqual(tasks.map(({ outcome }) => outcome), ["completed", "cancelled", "cancelled"]);
  assert.match(tasks[0].outputs["note.md"], new RegExp(`^out/${batch}/_a-\\w+/note.md$`));
  assert.equal(
    await Deno.readTextFile(s.world.path(missions[0].outputs["note.md"])),
    "hello there",
  );
});

Deno.test("a row whose tests are unsound stops the whole batch", async () => {
  await using s = await stage();
  await s.world.write(
    "repo/tests/run.sh",
    "printf '1..2\\nok 1 - adds\\nnot ok 2 - wraps\\n'; exit 1",
  );
  const rules = [{ rule: "patch" }, { rule: "tests", run: "sh tests/run.sh", fix: ["{{test}}"] }];
  const roles = { coder: { skills: ["code"], outputs: { "fix.patch": rules } } };
  await s.world.write("m.json", { title: "Fix {{test}}", goal: "Do.", inputs: ["repo"], roles });
  await s.world.write("rows.csv", "test\nwraps\nadds\n");
  const post = ["post", "m.json", "--each", "rows.csv", "--baseline", "--no-sandbox"];
  const { stderr } = await s.requester.spawn(...post).exit(2);
  assert.match(stderr, /has a fault. Nothing was posted.\n {2}rows.csv, line 3: .*adds/);
  assert.deepEqual((await s.hall.hall.query("mission.list", {})).missions, []);
});

Deno.test("every task gets a folder of its own, on any file system", () => {
  const ids = ["PROJ-12", "a", "A", "a b", "a  b", "..", "a/b", "con.txt", "x.", "修复", "修理"];
  const names = ids.map((id) => folderNameOf(id, ids));
  assert.equal(new Set(names.map((name) => name.toLowerCase())).size, ids.length);
  assert.deepEqual(names.filter((name) => !/^_[a-z0-9-]+$/.test(name)), ["PROJ-12"]);
});
