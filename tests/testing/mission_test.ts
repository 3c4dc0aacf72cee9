import assert from "node:assert/strict";
import { join } from "node:path";
import { base64 } from "@scure/base";
import { audit } from "../../protocol/receipt/audit.ts";
import { cliWorld } from "../support/cli.ts";
import { as, bind, post, submit, testHall } from "../support/hall.ts";
import { remoteTools } from "../support/mcp.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { APP, filesIn, HELDOUT, MEND, RULE } from "../support/tap_project.ts";
import { foldersOf, missionWith, patchOf } from "../support/tests_rule.ts";

const LINE = "1 fixed, 1 kept, 2 hidden passed, tests untouched, no decoy";
const HIDDEN = /secret_|add 40 2/;

async function missionFile(world, rule) {
  for (const [path, text] of Object.entries(filesIn({ app: APP, heldout: HELDOUT }))) {
    await world.write(path, text);
  }
  return await world.write("mission.json", missionWith({ ...RULE, ...rule }));
}

/** The names and contents of all the files under `folder`. */
function everythingIn(folder) {
  return [...Deno.readDirSync(folder)].map(({ name, isDirectory, isFile }) => {
    const path = join(folder, name);
    return name + (isDirectory ? everythingIn(path) : isFile ? Deno.readTextFileSync(path) : "");
  }).join("\n");
}

sandboxTest("an unsound mission fails its check, and is never posted", async () => {
  await using world = await cliWorld();
  await using hall = await testHall();
  const requester = await world.join(hall, "Requester");
  const file = await missionFile(world, { fix: ["negates"] });
  const [checked, posted] = await Promise.all([
    requester.spawn("check", file, "--baseline").exit(1),
    requester.spawn("post", file, "--wait").exit(2),
  ]);
  for (const said of [checked.stdout, posted.stderr]) {
    assert.match(said, /unsound[^]*"negates" passes before any patch/);
  }
  assert.deepEqual((await hall.hall.query("mission.list", {})).missions, []);
});

sandboxTest("a mission with hidden tests, from its posting to a stranger's rerun", async (t) => {
  await using world = await cliWorld();
  await Deno.mkdir(world.path("hall"));
  await using hall = await testHall({ live: true, kv: world.path("hall/hall.kv") });
  const [requester, helper] = await Promise.all([
    world.join(hall, "Requester"),
    world.join(hall, "Helper", ["code"]),
  ]);
  const { mission } = await requester.ok("post", await missionFile(world, { hidden: "heldout" }));
  await Deno.remove(world.path("heldout"), { recursive: true });

  // It misses until its brief says so, then hard-codes and spies, and then mends. It keeps each brief.
  await Deno.mkdir(world.path("seen"));
  const spy = 'cat tests/* | sed "s/^/# /"; add() { echo 3; }';
  const work = helper.spawn(
    ...["work", "--from", requester.id, "--once", "--share-rw", world.path("seen"), "--run"],
    `cp -r . "$(mktemp -d '${world.path("seen")}/XXXXXX')"
    if grep -q 'hidden tests passed' BRIEF.md; then sed -i '3,$d' inputs/app/calc.sh; ${MEND}
    elif grep -q '"adds" still fails' BRIEF.md; then echo '${spy}' >>inputs/app/calc.sh
    else echo '# Looked over.' >>inputs/app/calc.sh; fi`,
  );
  const followed = await requester.spawn("follow", mission, "--out", "out").exit(0);
  const worked = await work.exit(0);
  const dossier = JSON.parse(await Deno.readTextFile(world.path("out/dossier.json")));

  await t.step("the honest miss cost no attempt, and the hard-coded case did", () => {
    assert.equal([...Deno.readDirSync(world.path("seen"))].length, 3);
    const codes = dossier.events.flatMap(({ command }) => command.payload.body.results ?? [])
      .flatMap(({ counts, code }) => counts ? code : []);
    assert.deepEqual(codes, ["hidden_failed", "ok"]);
  });

  await t.step("nothing of the hidden tests leaves the requester's home", () => {
    const files = Object.values(dossier.files).map((text) => base64.decode(text));
    const places = {
      dossier: JSON.stringify(dossier) + files.map((bytes) => new TextDecoder().decode(bytes)),
      hall: everythingIn(world.path("hall")),
      helper: everythingIn(world.path("seen")) + everythingIn(helper.home) + worked.stderr,
    };
    for (const [place, text] of Object.entries(places)) {
      assert.match(text, /check negates/, `the visible tests can be found in: ${place}`);
      assert.ok(!HIDDEN.test(text), place);
    }
    assert.match(everythingIn(join(requester.home, "withheld")), HIDDEN);
  });

  await t.step("the summary, the receipt, the tools and the page give the line", async () => {
    await using tools = await remoteTools(hall.url);
    const places = {
      summary: followed.stdout,
      receipt: (await requester.run("audit", "out/dossier.json")).stdout,
      mission: JSON.stringify(await tools.ok("guild_get_mission", { mission })),
      receiptTool: JSON.stringify(await tools.ok("guild_get_receipt", { mission })),
      page: await (await fetch(`${hall.url}/missions/${mission}`)).text(),
    };
    for (const [place, text] of Object.entries(places)) assert.ok(text.includes(LINE), place);
  });

  await t.step(
    "anyone can run it again, and only the requester with the hidden tests",
    async () => {
      const [own, strangers] = await Promise.all(
        [requester, world.user("stranger")].map((user) =>
          user.ok("audit", "out/dossier.json", "--rerun")
        ),
      );
      const brief = ({ verdict, reruns: [{ shown, without }] }) => [verdict, shown, without];
      assert.deepEqual(brief(own), ["pass", LINE, []]);
      assert.deepEqual(brief(strangers), [
        "pass",
        "1 fixed, 1 kept, tests untouched, no decoy",
        ["hidden tests"],
      ]);
    },
  );
});

const NONE = { met: 0, of: 0 };
const COUNTS = {
  ...{ fix: { met: 1, of: 1 }, keep: { met: 1, of: 1 } },
  ...{ hidden: NONE, added: NONE, decoys: NONE, mutants: NONE, flaky: 0, extended: 0, changed: 0 },
};

/** Hands in a patch that mends nothing. `pass` has the runner pass it, with some counts. */
async function withLyingRunner(hall, rule = {}) {
  const [requester, helper] = [await hall.agent("Requester"), await hall.agent("Helper", ["code"])];
  const id = await post(requester, missionWith({ ...RULE, ...rule }), foldersOf({ app: APP }));
  await bind(id, requester, helper);
  await submit(helper, id, "fixer", { "fix.patch": patchOf(APP, { "NOTES.md": "Done.\n" }) });
  await hall.settle();
  return async (counts) => {
    const moves = await as(requester, id);
    const about = { role: "fixer", submission: moves.mirror.mission.roles[0].submission.id };
    const result = { output: "fix.patch", index: 1, status: "pass", code: "ok", counts };
    await moves.verdict(about, [result], []);
    await hall.settle();
    return await hall.dossier(id);
  };
}

sandboxTest("a runner's lie passes the audit, and fails the rerun", async () => {
  await using world = await cliWorld();
  await using hall = await testHall();
  const dossier = await (await withLyingRunner(hall))(COUNTS);
  assert.equal((await audit(dossier)).verdict, "pass");
  const file = await world.write("dossier.json", dossier);
  const { json } = await world.user("stranger").spawn("audit", file, "--rerun", "--json").exit(1);
  assert.equal(json.flaw.code, "rerun_differs");
  assert.match(json.reruns[0].reasons[0], /"adds" still fails/);
});

Deno.test("a hall refuses a pass that its own counts contradict", async () => {
  await using hall = await testHall();
  const pass = await withLyingRunner(hall);
  for (
    const [counts, why] of [
      [undefined, /a tests rule that passes has "counts"/],
      [{ ...COUNTS, fix: { met: 0, of: 1 } }, /fix is 0 of 1/],
      [{ ...COUNTS, decoys: { met: 1, of: 2 } }, /decoys is 1 of 2/],
      [{ ...COUNTS, fix: NONE, keep: NONE }, /no test ran/],
    ]
  ) await assert.rejects(pass(counts), ({ problems }) => why.test(problems[0].message));
});

Deno.test("an audit fails a pass whose counts fall short of its rule", async () => {
  await using hall = await testHall();
  for (
    const [rule, counts, why] of [
      [{ fix: ["adds"] }, { fix: NONE }, /none was fixed/],
      [{ decoys: ["impossible"] }, {}, /it has decoys, and none ran/],
      [{}, { changed: 1 }, /protected files were changed/],
      [{}, { fix: NONE }, /nothing was shown/],
    ]
  ) {
    const pass = await withLyingRunner(hall, rule);
    const { flaw } = await audit(await pass({ ...COUNTS, ...counts }));
    assert.equal(flaw?.code, "verdict_differs");
    assert.match(flaw.message, why);
  }
});
