import assert from "node:assert/strict";
import { join } from "node:path";
import { prepareFile } from "../../cli/files/read_mission.ts";
import { cliWorld, ROOT, until } from "../support/cli.ts";
import { bind, submit, testHall } from "../support/hall.ts";
import { sandboxTest } from "../support/sandbox.ts";

const example = (...parts) => join(ROOT, "fixtures/missions", ...parts);

/** The flags with which a helper hands in one of an example's deliveries. */
function deliver(name, delivery) {
  const folder = example(name, delivery);
  return ["--share", folder, "--run", `cp '${folder}'/* outputs/`];
}

function delivery(name, which) {
  return Object.fromEntries(
    [...Deno.readDirSync(example(name, which))].map((
      file,
    ) => [file.name, Deno.readFileSync(example(name, which, file.name))]),
  );
}

const WRONG = {
  "fix-test": [/fix\.patch: the command exited with 1/, /hello-world-/],
  "hidden-tests": [/0 of 2 hidden tests passed/],
  "clean-table": [/line 2, row 1, field "placed".*03\/02\/2025/, /decimal comma/, /"0022"/],
  "label-data": [/too few answers match the hidden sample/],
  "translate": [/lacks "\{name\}"/, /not translated: 2 of 6/],
  "review-code": [/row 2, field "quote".*eval\(request\.body\)/],
};

for (const [name, reasons] of Object.entries(WRONG)) {
  sandboxTest(`the ${name} recipe completes when right, and says why when wrong`, async () => {
    await using world = await cliWorld();
    const [right, wrong] = ["right", "wrong"].map((which) =>
      world.user(which).spawn(
        ...["try", example(name, "mission.yaml"), ...deliver(name, which), "--out", which],
        ...["--share", Deno.execPath(), "--share", "deno", "--json"],
      )
    );
    assert.equal((await right.exit(0)).json.outcome, "completed");
    for (const [file, bytes] of Object.entries(delivery(name, "right"))) {
      assert.deepEqual(await Deno.readFile(world.path("right", file)), bytes);
    }
    const { json, stderr } = await wrong.exit(1);
    assert.deepEqual([json.outcome, json.outputs, json.roles[0].earned], ["failed", {}, 0]);
    for (const reason of reasons) assert.match(stderr, reason);
    await world.user("stranger").ok("audit", "right/dossier.json");
  });
}

sandboxTest("the fix-test example runs on a machine that has only Deno", async () => {
  await using world = await cliWorld();
  await Deno.mkdir(world.path("bin"));
  await Deno.symlink(Deno.execPath(), world.path("bin/deno"));
  for (const program of ["bwrap", "cp", "sh", "sleep"]) {
    const found = await new Deno.Command("sh", { args: ["-c", `command -v ${program}`] }).output();
    await Deno.symlink(new TextDecoder().decode(found.stdout).trim(), world.path("bin", program));
  }
  const { outcome } = await world.user("user", { PATH: world.path("bin") }).ok(
    ...["try", example("fix-test/mission.yaml"), ...deliver("fix-test", "right")],
    ...["--share", "deno", "--share", world.path("bin")],
  );
  assert.equal(outcome, "completed");
});

async function underReview(world, hall, command) {
  const [requester, helper] = await Promise.all([
    world.join(hall, "Requester"),
    world.join(hall, "Helper", ["writing"]),
  ]);
  const { mission } = await requester.ok("post", example("sourced-brief/mission.yaml"));
  const work = helper.spawn(
    ...["work", "--from", requester.id, "--once", "--json", "--share", example("sourced-brief")],
    ...["--run", command],
  );
  const role = async () => (await hall.hall.query("mission.get", { mission })).roles[0];
  const awaitsReview = (attempt) =>
    until(async () => {
      const { tenures, checks } = await role();
      return tenures[0]?.attempts === attempt &&
        checks.every(({ rule, status }) => status === (rule === "review" ? "pending" : "pass"));
    });
  return { requester, mission, work, role, awaitsReview };
}

sandboxTest("a sourced brief is sent back with reasons, mended and accepted", async () => {
  await using world = await cliWorld();
  await using hall = await testHall({ live: true });
  const { requester, mission, work, awaitsReview } = await underReview(
    world,
    hall,
    `which=wrong; grep -q 'Weigh the costs' BRIEF.md && which=right
    cp '${example("sourced-brief")}'/$which/* outputs/`,
  );
  await awaitsReview(1);
  const { outputs, criteria } = await requester.ok("review", mission);
  assert.match(await Deno.readTextFile(world.path(outputs["brief.md"])), /everywhere/);
  assert.equal(criteria.length, 2);
  await requester.ok("review", mission, "--changes", "Weigh the costs in costs.md too.");
  await awaitsReview(2);
  await requester.ok("review", mission, "--accept");
  assert.equal((await work.exit(0)).json.points, 100);
  assert.equal((await requester.ok("follow", mission, "--out", "out")).outcome, "completed");
  assert.match(await Deno.readTextFile(world.path("out/brief.md")), /not for releases/);
});

sandboxTest("a helper whose brief is turned down is rejected, and does not default", async () => {
  await using world = await cliWorld();
  await using hall = await testHall({ live: true });
  const command = deliver("sourced-brief", "wrong").at(-1);
  const { requester, mission, work, role, awaitsReview } = await underReview(world, hall, command);
  for (const attempt of [1, 2]) {
    await awaitsReview(attempt);
    await requester.ok("review", mission, "--changes", "It leaves out the costs.");
  }
  assert.equal((await work.exit(1)).json.roles[0].result, "rejected");
  const { tenures, submission } = await role();
  assert.equal(tenures[0].left, "rejected");
  assert.deepEqual(submission.reasons, [{ message: "It leaves out the costs." }]);
});

const EDITS_THE_TEST = `--- a/spec/slug.spec.mjs
+++ b/spec/slug.spec.mjs
@@ -4,3 +4,2 @@
 assert.equal(slug("Night trains"), "night-trains");
-assert.equal(slug("  Hello, world!  "), "hello-world");
 console.log("Both slugs are right.");
`;
const MOVES_THE_TEST = `diff --git a/spec/slug.spec.mjs b/src/slug.spec.mjs
similarity index 100%
rename from spec/slug.spec.mjs
rename to src/slug.spec.mjs
`;

Deno.test("the hall itself fails work that a helper did not check first", async (t) => {
  await using hall = await testHall();
  const requester = await hall.agent("Requester");
  const cheats = [
    ["an edited test", "fix-test", { "fix.patch": EDITS_THE_TEST }, /spec\/slug\.spec\.mjs/],
    ["a moved test", "fix-test", { "fix.patch": MOVES_THE_TEST }, /spec\/slug\.spec\.mjs/],
    ["an invented quotation", "review-code", delivery("review-code", "wrong"), /eval\(request/],
    ["no findings", "review-code", { "findings.json": "[]" }, /found 0|0 records|no records/],
    ["an empty table", "clean-table", { "clean.csv": "id,item,placed,total,state\n" }, /least 1/],
    ["an empty file", "clean-table", { "clean.csv": "" }, /empty/],
    ["a badly cleaned table", "clean-table", delivery("clean-table", "wrong"), /decimal comma/],
  ];
  for (const [what, name, outputs, reason] of cheats) {
    await t.step(what, async () => {
      const prepared = await prepareFile(example(name, "mission.yaml"));
      const [{ name: role, skills }] = prepared.terms.roles;
      const helper = await hall.agent("Helper", skills);
      const { mission } = await requester.post(prepared);
      await bind(mission, requester, helper);
      await submit(helper, mission, role, outputs);
      await hall.settle();
      const [view] = (await hall.hall.query("mission.get", { mission })).roles;
      assert.deepEqual([view.status, view.tenures[0].attempts], ["working", 1]);
      assert.match(view.submission.reasons.map(({ message }) => message).join("\n"), reason);
    });
  }
});
