import assert from "node:assert/strict";
import { CheckerPool } from "../../actors/checker/pool.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { parseMissionYaml } from "../../protocol/mission/mission_yaml.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { until } from "../support/cli.ts";
import { bind, GOOD, NOTE_MISSION, post, submit, testHall } from "../support/hall.ts";

const withRule = (name, rule) => ({
  ...NOTE_MISSION,
  roles: { writer: { skills: ["writing"], outputs: { [name]: [rule] } } },
});

async function party(hall) {
  const [requester, helper] = [await hall.agent("Asker"), await hall.agent("Helper", ["writing"])];
  const role = async (mission) => (await hall.hall.query("mission.get", { mission })).roles[0];
  return {
    role,
    async deliver(data, outputs) {
      const mission = await post(requester, data);
      await bind(mission, requester, helper);
      await submit(helper, mission, "writer", outputs);
      return mission;
    },
    async verdict(mission) {
      await until(async () => (await role(mission)).status !== "checking");
      return (await role(mission)).checks[0];
    },
  };
}

/** A schema whose work doubles at each of `depth` levels. */
function doubling(depth) {
  const $defs = { d0: { type: "string" } };
  for (let level = 1; level <= depth; level++) {
    const below = { $ref: `#/$defs/d${level - 1}` };
    $defs[`d${level}`] = { allOf: [below, { ...below }] };
  }
  return { $defs, $ref: `#/$defs/d${depth}` };
}

const LONG_LINE = "a".repeat(LIMITS.fileBytes);
const BAIT = `${"a".repeat(50_000)}!`;
const FORKING = { allOf: [{ items: { $ref: "#" } }, { items: { $ref: "#" } }] };
const NESTED = "[".repeat(50) + "]".repeat(50);
const CASES = [
  ["a pattern that backtracks", "a.txt", { rule: "text", matches: ["^(a+)+$"] }, BAIT],
  ["one in a schema", "a.json", { rule: "schema", schema: { pattern: "^(a+)+$" } }, `"${BAIT}"`],
  ["a schema that doubles with the data", "a.json", { rule: "schema", schema: FORKING }, NESTED],
  ["16 MiB as a header", "a.csv", { rule: "table", columns: { id: "integer" } }, LONG_LINE],
  ["16 MiB under a pattern", "a.txt", { rule: "text", matches: ["(a|b){500}c"] }, LONG_LINE],
];

Deno.test("costly rules and files get a verdict, and other missions complete", async (t) => {
  await using hall = await testHall({ live: true });
  const { deliver, verdict } = await party(hall);
  for (const [what, name, rule, content] of CASES) {
    await t.step(what, async () => {
      const verdicts = await Promise.all([
        deliver(withRule(name, rule), { [name]: content }).then(verdict),
        deliver(NOTE_MISSION, GOOD).then(verdict),
      ]);
      assert.deepEqual(verdicts.map(({ status }) => status), ["fail", "pass"]);
    });
  }
});

Deno.test("rules that could not be run are refused at posting", async () => {
  await using hall = await testHall();
  const agent = await hall.agent("Asker");
  for (
    const [rule, reason] of [
      [{ rule: "text", matches: ["((a{100}){100}){100}"] }, /matches/],
      [{ rule: "schema", schema: doubling(40) }, /schema/],
      [{ rule: "schema", schema: { $ref: "#" } }, /schema/],
      [{ rule: "schema", schema: { $ref: `${hall.url}/schema.json` } }, /\$ref/],
    ]
  ) {
    await assert.rejects(post(agent, withRule("a.json", rule)), ({ code, problems }) => {
      assert.match(JSON.stringify(problems), reason);
      return code === "invalid_input";
    });
  }
  assert.deepEqual((await hall.hall.query("mission.list", {})).missions, []);
});

Deno.test("a mission file whose aliases multiply, or hold themselves, is refused", () => {
  const levels = Array.from(
    { length: 30 },
    (_, level) => `l${level + 1}: &l${level + 1} [${Array(9).fill(`*l${level}`)}]`,
  );
  for (const text of [["l0: &l0 [ha]", ...levels].join("\n"), "roles: &r { again: *r }"]) {
    assert.throws(() => parseMissionYaml(utf8(text)), (error) => {
      assert.match(JSON.stringify(error), /alias|nest/i);
      return ["invalid_input", "too_large"].includes(error.code);
    });
  }
});

/** The real pool, but that the check of the mission titled `Stuck` goes through `hinder`. */
function hindered(hinder) {
  const pool = new CheckerPool();
  const run = (job, given, read) =>
    job === "judge" && given.posting.title === "Stuck"
      ? hinder(pool, given, read)
      : pool.run(job, given, read);
  return { run, close: () => pool.close() };
}

Deno.test("a check that holds its process does not hold up another mission", async () => {
  const [begun, freed] = [Promise.withResolvers(), Promise.withResolvers()];
  const checker = hindered((pool, given, read) =>
    // With no file at hand, the process must ask for one, and is held there.
    pool.run("judge", { ...given, atHand: undefined }, async (file) => {
      begun.resolve();
      await freed.promise;
      return read(file);
    })
  );
  await using hall = await testHall({ live: true, checker });
  const { deliver, verdict, role } = await party(hall);
  const stuck = await deliver({ ...NOTE_MISSION, title: "Stuck" }, GOOD);
  try {
    await begun.promise;
    assert.equal((await verdict(await deliver(NOTE_MISSION, GOOD))).status, "pass");
    assert.equal((await role(stuck)).status, "checking");
  } finally {
    freed.resolve();
  }
  assert.equal((await verdict(stuck)).status, "pass");
});

Deno.test("a check that is killed stays pending, and its role ends unverified", async () => {
  // No process can start, let alone answer, before this pool kills it.
  const hasty = new CheckerPool({ jobMs: 0 });
  const checker = hindered((_, given, read) => hasty.run("judge", given, read));
  await using hall = await testHall({ checker });
  const { deliver, role } = await party(hall);
  const mission = await deliver({ ...NOTE_MISSION, title: "Stuck", time: { check: "1m" } }, GOOD);
  try {
    await hall.settle();
    const killed = await role(mission);
    assert.deepEqual([killed.status, killed.checks[0].status], ["checking", "pending"]);
    await hall.pass(61_000);
    const { status, checks, tenures } = await role(mission);
    assert.deepEqual([status, checks[0].status], ["unverified", "pending"]);
    assert.equal(tenures[0].left, undefined);
    const reported = new Set(hall.faults.splice(0).map(({ message }) => message));
    assert.deepEqual([...reported], ["A check could not be finished."]);
  } finally {
    await hasty.close();
  }
});
