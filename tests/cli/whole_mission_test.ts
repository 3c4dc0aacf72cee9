import assert from "node:assert/strict";
import { join } from "node:path";
import { Home } from "../../cli/home/home.ts";
import { digestOfJson } from "../../protocol/trust/digest.ts";
import { cliWorld, exists, STATIONS, until } from "../support/cli.ts";
import {
  CLEAN,
  closed,
  gate,
  HELLO,
  REPORT,
  viewWhen,
  work,
  writersWorld,
} from "../support/helpers.ts";

const MISSION = join(STATIONS, "mission.yaml");
const BOTH = `if [ "$GUILDHALL_ROLE" = cleaner ]; then ${CLEAN}; else ${REPORT}; fi`;
const YAML = await Deno.readTextFile(MISSION);
const TABLE = await Deno.readTextFile(join(STATIONS, "stations.csv"));

function cast(world, hall) {
  return Promise.all([
    world.join(hall, "Requester"),
    world.join(hall, "Cleaner", ["data.cleaning"]),
    world.join(hall, "Reporter", ["writing"]),
  ]);
}

const credit = ({ roles }) =>
  roles.map(({ role, holders, earned }) => [role, holders.at(-1).agent, earned]);

async function expectCleaned(folder) {
  const rows = (await Deno.readTextFile(join(folder, "clean.csv"))).trim().split("\n");
  assert.equal(rows.length, 8);
  assert.equal(rows[2], "2,Birch Wharf,1911-11-03");
  assert.match(await Deno.readTextFile(join(folder, "report.md")), /had 9 rows and now has 7/);
}

Deno.test("two helpers complete the station mission, and its dossier audits offline", async (t) => {
  await using world = await cliWorld();
  const hall = await world.hall();
  const [requester, cleaner, reporter] = await cast(world, hall);
  const helpers = [work(cleaner, CLEAN, "--once"), work(reporter, REPORT, "--once")];

  const result = await requester.ok("post", MISSION, "--wait", "--out", "out");
  assert.equal(result.outcome, "completed");
  assert.deepEqual(credit(result), [["cleaner", cleaner.id, 60], ["reporter", reporter.id, 40]]);
  await expectCleaned(world.path("out"));
  const ends = await Promise.all(helpers.map((helper) => helper.exit(0)));
  assert.deepEqual(ends.map(({ json }) => json.points), [60, 40]);
  assert.equal(await exists(join(cleaner.home, "work", result.mission)), false);

  const dossier = await requester.ok("export", result.mission);
  assert.equal(await hall.process.stop(), 0);
  const audit = async (data) =>
    world.user("stranger").run(
      "audit",
      await world.write("dossier.json", data),
      "--hall-key",
      hall.key,
      "--json",
    );
  const { code, json } = await audit(dossier);
  assert.deepEqual([code, json.verdict], [0, "pass"]);

  const alterations = {
    "an output": ({ files }) => {
      const digest = Object.keys(files).find((key) => atob(files[key]).startsWith("# Changes"));
      files[digest] = btoa(atob(files[digest]).replace("9 rows", "8 rows"));
    },
    "a time": ({ events }) => events[2].at++,
    "the number of events": ({ events }) => events.splice(1, 1),
  };
  for (const [what, alter] of Object.entries(alterations)) {
    await t.step(`the audit fails once ${what} is altered`, async () => {
      const altered = structuredClone(dossier);
      alter(altered);
      const { code, json } = await audit(altered);
      assert.deepEqual([code, json.verdict], [1, "fail"]);
    });
  }
});

Deno.test("try runs the station mission alone, and says no to a command that does nothing", async () => {
  await using world = await cliWorld();
  const user = world.user("newcomer");
  const result = await user.ok("try", MISSION, "--no-sandbox", "--run", BOTH, "--out", "out");
  assert.equal(result.outcome, "completed");
  await expectCleaned(world.path("out"));
  assert.equal((await user.ok("audit", result.dossier)).verdict, "pass");

  const flags = ["--no-sandbox", "--run", `touch '${world.path("ran")}'`, "--out", result.dossier];
  await user.spawn("try", MISSION, ...flags).exit(2);
  assert.equal(await exists(world.path("ran")), false);

  const idle = await user.spawn("try", MISSION, "--no-sandbox", "--run", "true", "--json").exit(1);
  assert.deepEqual(idle.json.roles.map(({ status }) => status), ["unfilled", "blocked"]);
  assert.match(idle.stderr, /clean\.csv was not written/);
});

Deno.test("a third helper takes over from a killed one, under the same pact", async () => {
  await using world = await cliWorld();
  const hall = await world.hall();
  const [requester, doomed, reporter] = await cast(world, hall);
  const third = await world.join(hall, "Third", ["data.cleaning"]);
  await world.write("stations.csv", TABLE);
  await world.write("mission.yaml", `${YAML}time: { work: 8s }\n`);
  const first = work(doomed, `touch '${world.path("begun")}'; ${gate(world.path("never"))}`);
  const second = work(reporter, REPORT, "--once");
  const { mission } = await requester.ok("post", "mission.yaml");
  await until(() => exists(world.path("begun")));
  const { pact } = await hall.hall.query("mission.get", { mission });
  await first.stop("SIGKILL");
  work(third, CLEAN, "--once");

  const { stdout } = await requester.spawn("follow", mission, "--out", "out").exit(0);
  assert.match(stdout, /Cleaner \(.*\) defaulted by silence/);
  const { payload } = JSON.parse(await Deno.readTextFile(world.path("out/receipt.json")));
  const { predicate } = JSON.parse(atob(payload));
  assert.equal(predicate.pact.digest, pact.digest);
  assert.deepEqual(predicate.roles[0].holders.map(({ agent, left }) => [agent, left]), [[
    doomed.id,
    "silent",
  ], [third.id, undefined]]);
  assert.deepEqual(credit(predicate), [["cleaner", third.id, 60], ["reporter", reporter.id, 40]]);
  await second.exit(0);
});

Deno.test("wrong work gets reasons and another go, and earns nothing if it stays wrong", async (t) => {
  await using world = await writersWorld();
  const WRONG = "echo goodbye > outputs/note.md";
  const LEARNS =
    `if grep -A9 '^## Feedback' BRIEF.md | grep -q hello; then ${HELLO}; else ${WRONG}; fi`;
  const cases = [
    ["mended after work's own check", LEARNS, [], { attempts: 1, left: undefined, points: 100 }],
    ["left wrong after work's own check", WRONG, [], { attempts: 0, left: "released", points: 0 }],
    ["mended after the hall's check", LEARNS, ["--no-check"], {
      attempts: 2,
      left: undefined,
      points: 100,
    }],
    ["left wrong after the hall's check", WRONG, ["--no-check"], {
      attempts: 2,
      left: "attempts",
      points: 0,
    }],
  ];
  for (const [name, command, flags, expected] of cases) {
    await t.step(name, async () => {
      const mission = await world.postNote({ replacements: 0 });
      const { json } = await work(world.writer, command, "--once", ...flags).exit(
        expected.points ? 0 : 1,
      );
      const { status, roles: [{ tenures: [{ attempts, left }] }] } = await closed(
        world.hall,
        mission,
      );
      assert.deepEqual({ attempts, left, points: json.points }, expected);
      assert.equal(status, expected.points ? "completed" : "failed");
    });
  }
});

Deno.test("a requester posts and exits, and later follow collects the result", async () => {
  await using world = await cliWorld();
  const hall = await world.hall();
  const requester = await world.join(hall, "Requester");
  const { mission, presigned } = await requester.ok("post", MISSION);
  assert.equal(presigned, true);

  await requester.spawn("follow", mission, "--out", MISSION).exit(2);
  const early = requester.spawn("follow", mission, "--json");
  await early.line(/posted the mission/);
  await early.stop("SIGINT");
  assert.deepEqual((await early.exit(1)).json, { mission, outcome: null, outputs: {} });

  await work(await world.join(hall, "Both", ["data.cleaning", "writing"]), BOTH, "--once").exit(0);
  assert.equal((await requester.ok("follow", mission)).outcome, "completed");
  await expectCleaned(world.path("guildhall-out", mission));
});

Deno.test("a hall killed mid-mission restarts, and has lost nothing that it acknowledged", async () => {
  await using world = await cliWorld();
  const hall = await world.hall();
  const users = await cast(world, hall);
  const [requester, cleaner, reporter] = users;
  const [go, runs] = [world.path("go"), world.path("runs")];
  const helpers = [
    work(
      cleaner,
      `echo run >> '${runs}'; ${gate(go)}; ${CLEAN}; touch '${world.path("done")}'`,
      "--once",
    ),
    work(reporter, REPORT, "--once"),
  ];
  const posting = requester.spawn("post", MISSION, "--wait", "--out", "out", "--json");
  const [, mission] = await posting.line(/Posted (\w+):/);
  await until(() => exists(runs));
  await requester.ok("say", mission, "The last word before the crash.");
  await hall.process.stop("SIGKILL");
  await world.write("go", "");
  await until(() => exists(world.path("done")));
  await posting.line(/Cannot reach the hall/);

  const again = await world.hall({ port: hall.port });
  assert.equal((await posting.exit(0)).json.outcome, "completed");
  await Promise.all(helpers.map((helper) => helper.exit(0)));
  await expectCleaned(world.path("out"));
  assert.equal(await Deno.readTextFile(runs), "run\n");
  await viewWhen(again, mission, ({ messages }) => messages[0].text.includes("last word"));

  const { events } = await requester.ok("export", mission);
  for (const { home } of users) {
    const kept = await new Home(home).kept(mission);
    assert.ok(kept.length >= 3);
    for (const { payload } of kept) assert.equal(digestOfJson(events[payload.seq]), payload.event);
  }
});

Deno.test("a faulty mission is refused with its place and its cure, and nothing is posted", async (t) => {
  await using world = await cliWorld();
  const hall = await world.hall();
  const requester = await world.join(hall, "Requester");
  await world.write("stations.csv", TABLE);
  const faults = {
    "a misspelt field": [
      YAML.replace("points: 60", "pionts: 60"),
      /roles\.cleaner.*"pionts".*did you mean "points"/,
    ],
    "an unknown rule": [
      YAML.replace("rule: table", "rule: tabel"),
      /roles\.cleaner\.outputs\["clean\.csv"\]\[0\].*did you mean "table"/,
    ],
    "a cycle": [
      YAML.replace("points: 60", "after: [reporter]"),
      /roles\.cleaner\.after: a cycle.*remove one "after"/,
    ],
    "a missing file": [
      YAML.replace("[stations.csv]", "[station.csv]"),
      /inputs\[0\].*Did you mean "stations\.csv"/,
    ],
    "too short a deadline": [`${YAML}time: { work: 0s }`, /time\.work.*1s.*30d/],
    "too long a deadline": [`${YAML}time: { sign: 45d }`, /time\.sign.*1s.*30d/],
  };
  for (const [name, [text, message]] of Object.entries(faults)) {
    await t.step(name, async () => {
      const { stdout, stderr } = await requester.spawn(
        "post",
        await world.write("mission.yaml", text),
      ).exit(2);
      assert.match(stderr, message);
      assert.equal(stdout, "");
    });
  }
  assert.deepEqual((await requester.ok("list")).missions, []);
});
