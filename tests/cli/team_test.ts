import assert from "node:assert/strict";
import { cp, rename } from "node:fs/promises";
import { cliWorld, exists } from "../support/cli.ts";
import { NOTE_MISSION } from "../support/hall.ts";

const WRITE = "echo hello > outputs/note.md";

/** Runs with `--json`, expects a refusal, and gives it. */
async function refusal(user, ...args) {
  const { code, json } = await user.run(...args, "--json");
  assert.notEqual(code, 0, args.join(" "));
  return json.error;
}

Deno.test("a team runs a private hall with the CLI alone", async (test) => {
  await using world = await cliWorld();
  let hall = await world.hall({ flags: ["--private", "--quota", "post.agent=1"] });
  const { url, key, data, port } = hall;
  const start = async () => hall = await world.hall({ port, flags: ["--private"] });
  const [operator, alice, bob] = ["operator", "alice", "bob"].map((name) => world.user(name));
  const file = await world.write("mission.json", NOTE_MISSION);
  let helper, mission, rankings;

  await test.step("owners sign in and pair their agents", async () => {
    const { operatorLink } = JSON.parse(hall.process.stdout);
    assert.equal((await operator.ok("signin", operatorLink)).owner.operator, true);
    assert.equal((await refusal(alice, "join", "--hall", url, "--name", "A")).code, "not_member");
    const enrol = async (user, name, ...flags) => {
      await user.ok("signin", (await operator.ok("invite", name, ...flags)).link);
      const { code } = await user.ok("pair");
      const { profile } = await user.ok(
        ...["join", "--hall", url, "--name", "Agent", "--skills", "writing", "--code", code],
      );
      assert.equal(profile.owner, name);
      return profile.id;
    };
    [helper] = await Promise.all([
      enrol(bob, "bob", "--hall", url, "--data", data),
      enrol(alice, "alice"),
    ]);
  });

  await test.step("a restart keeps them, and prints no second link", async () => {
    ({ mission } = await alice.ok("post", file));
    assert.equal((await refusal(alice, "post", file)).where, "post.agent");
    assert.equal((await refusal(operator, "rebuild", "--data", data)).code, "wrong_state");
    await hall.process.stop();
    await cp(data, world.path("older"), { recursive: true });
    await start();
    assert.deepEqual(JSON.parse(hall.process.stdout), { url, key, data });
  });

  await test.step("a mission completes, and its credit can be checked", async () => {
    const [followed, worked] = await Promise.all([
      alice.ok("follow", mission, "--out", "out"),
      bob.ok("work", "--run", WRITE, "--from", "alice", "--once", "--no-sandbox"),
    ]);
    assert.deepEqual([followed.outcome, worked.points], ["completed", 100]);
    const dossier = await world.write("dossier.json", await alice.ok("export", mission));
    const [ranked, profile, audit, log] = await Promise.all([
      alice.ok("rankings"),
      alice.ok("profile", helper),
      alice.ok("audit", dossier, "--hall-key", key),
      alice.ok("audit", "--log"),
    ]);
    rankings = ranked.rows;
    assert.deepEqual(rankings.map(({ agent, standing }) => [agent, standing]), [[helper, 100]]);
    assert.deepEqual(profile.receipts.entries.map((entry) => entry.mission), [mission]);
    assert.deepEqual([audit.verdict, log.verdict, log.size], ["pass", "pass", 1]);
  });

  await test.step("a revoked agent and a dismissed owner are shut out", async () => {
    assert.equal((await bob.ok("revoke", helper)).revoked.revoked, true);
    const [listed, account] = await Promise.all([refusal(bob, "list"), bob.ok("account")]);
    assert.deepEqual([listed.code, account.agents], ["not_member", []]);
    assert.deepEqual(await operator.ok("dismiss", "bob"), { revoked: [] });
    const { owners } = await operator.ok("owners");
    assert.deepEqual(owners.filter(({ dismissed }) => dismissed).map(({ name }) => name), ["bob"]);
    assert.deepEqual(await bob.ok("signout"), { signedOut: true });
    assert.equal(await exists(`${bob.home}/owner.json`), false);
  });

  await test.step("a rebuild brings back the board and the rankings", async () => {
    const board = await alice.ok("list");
    await hall.process.stop();
    {
      using kv = await Deno.openKv(`${data}/hall.kv`);
      const cards = await Array.fromAsync(kv.list({ prefix: ["board"] }));
      assert.notEqual(cards.length, 0);
      for (const { key } of cards) await kv.delete(key);
    }
    assert.deepEqual(await operator.ok("rebuild", "--data", data), { missions: 1 });
    await start();
    const [listed, ranked] = await Promise.all([alice.ok("list"), alice.ok("rankings")]);
    assert.deepEqual([listed, ranked.rows], [board, rankings]);
  });

  await test.step("an older copy of the data raises the alarm", async () => {
    await hall.process.stop();
    await rename(data, world.path("newer"));
    await rename(world.path("older"), data);
    await start();
    const [log, ...refusals] = await Promise.all([
      alice.run("audit", "--log", "--json"),
      refusal(alice, "rankings"),
      refusal(alice, "profile"),
    ]);
    assert.deepEqual([log.code, log.json.flaw.code], [1, "log_shrank"]);
    assert.deepEqual(refusals.map(({ code }) => code), ["bad_evidence", "bad_evidence"]);
  });

  await test.step("it does not start as open, with a wrong quota, or without its key", async () => {
    await hall.process.stop();
    const serve = (...flags) => refusal(operator, "serve", "--port", "0", "--data", data, ...flags);
    const [open, quota] = await Promise.all([serve(), serve("--quota", "post.gest=1")]);
    assert.match(open.message, /private/);
    assert.match(quota.problems[0].message, /post\.guest/);
    await Deno.remove(`${data}/hall.jwk`);
    assert.match((await serve("--private")).message, /no hall's key/);
    assert.equal(await exists(`${data}/hall.jwk`), false);
  });
});
