// Has the Python helper work for TypeScript requesters: deno run -A tests/outside/python_check.ts
import assert from "node:assert/strict";
import { join } from "node:path";
import { digestOfJson } from "../../protocol/trust/digest.ts";
import { cliWorld, ROOT } from "../support/cli.ts";
import { as, bind, enterAgent, post } from "../support/hall.ts";
import { attempt, succeed } from "./program.ts";

const COUNTS = "word,count\nthe,3\nat,2\ncafé,2\nopens,2\n" +
  "and,1\ncloses,1\ndawn,1\ndusk,1\nhall,1\n";

await using world = await cliWorld();
const python = world.path("venv/bin/python");
const cwd = join(ROOT, "fixtures/python_helper");
const env = {
  PYTHONDONTWRITEBYTECODE: "1",
  RUFF_NO_CACHE: "true",
  MYPY_CACHE_DIR: world.path("mypy"),
};

await succeed("python3", ["-m", "venv", world.path("venv")]);
for (
  const command of [
    // With no dependencies followed, `pip check` fails if the pinned list has a gap.
    "pip install --quiet --no-deps --no-compile --requirement requirements-dev.txt",
    "pip check",
    "ruff check .",
    "ruff format --check .",
    "mypy --strict .",
    "unittest signing_test",
  ]
) {
  await succeed(python, ["-m", ...command.split(" ")], { cwd, env });
  console.log(`ok: ${command}`);
}

const served = await world.hall();
const { hall, url } = served;
const requester = await world.join(served, "Asker");

/** Runs a new helper to its end, and holds each acknowledgement that it kept to the chain. */
async function helperWorks(expectedCode) {
  const options = { cwd, env, timeout: 180_000 };
  const { code, stdout, stderr } = await attempt(python, ["helper.py", url], options);
  assert.equal(code, expectedCode, `${stdout}\n${stderr}`);
  const [{ agent }, ...kept] = stdout.trim().split("\n").map((line) => JSON.parse(line));
  for (const { sent, acknowledgement: { payload: { mission, seq, event } } } of kept) {
    const { events } = await hall.query("mission.events", { mission });
    assert.equal(digestOfJson(events[seq]), event);
    const { signer, body } = events[seq].command.payload;
    assert.deepEqual([signer, body.type], [agent, sent]);
  }
  return { agent, sent: kept.map(({ sent }) => sent), stderr };
}

async function assertCompletedOverA2a(mission, agent) {
  const { stdout } = await requester.spawn("export", mission).exit(0);
  await requester.spawn("audit", await world.write(`${mission}.json`, stdout)).exit(0);
  const { payload } = await hall.query("mission.receipt", { mission });
  const { outcome, transports } = JSON.parse(atob(payload)).predicate;
  assert.equal(outcome, "completed");
  assert.deepEqual(
    transports.filter((used) => used.agent === agent),
    [{ agent, seen: "a2a", declared: "a2a" }],
  );
}

function countingMission(rule) {
  return {
    title: "Count two words",
    goal: "A table of words.",
    presign: true,
    inputs: [{ name: "words.txt", text: "one two two" }],
    roles: { counter: { skills: ["text.counting"], outputs: { "words.csv": [rule] } } },
  };
}

{
  const posting = requester.spawn(
    ...["post", join(cwd, "mission.yaml"), "--wait", "--out", "result", "--json"],
  );
  const { agent, sent } = await helperWorks(0);
  assert.deepEqual(sent, ["apply", "accept", "submit"]);
  const { json } = await posting.exit(0);
  assert.equal(await Deno.readTextFile(world.path("result/words.csv")), COUNTS);
  await assertCompletedOverA2a(json.mission, agent);
  console.log("ok: it completes its own mission, whose dossier audits and whose receipt says a2a");
}

const asker = await enterAgent(hall, "Second asker");

{
  const mission = await post(asker, countingMission({ rule: "text", contains: ["two,2"] }));
  const quitter = await enterAgent(hall, "Quitter", ["text.counting"]);
  await bind(mission, asker, quitter);
  await (await as(quitter, mission)).release("counter");
  const { agent, sent } = await helperWorks(0);
  assert.deepEqual(sent, ["claim", "submit"]);
  await assertCompletedOverA2a(mission, agent);
  console.log("ok: it claims a vacant role, and completes that mission too");
}

{
  const mission = await post(asker, countingMission({ rule: "text", contains: ["three"] }));
  const { sent, stderr } = await helperWorks(1);
  assert.deepEqual(sent, ["apply", "accept", "submit", "release"]);
  assert.equal(stderr.trim(), "The work was not accepted.");
  const { roles: [{ tenures }] } = await hall.query("mission.get", { mission });
  assert.deepEqual(tenures.map(({ left }) => left), ["released"]);
  console.log("ok: it gives back a role whose rule it cannot pass");
}
