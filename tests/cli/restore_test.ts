import assert from "node:assert/strict";
import { join } from "node:path";
import { openCheckpoint } from "../../protocol/trust/checkpoint.ts";
import { verify } from "../../protocol/trust/signing.ts";
import { cliWorld, exists, until } from "../support/cli.ts";
import { NOTE_MISSION } from "../support/hall.ts";

/** It does a role at once, unless its brief says to wait for the file `go`. */
const script = (go) =>
  `if grep -rq patiently . ; then until [ -e ${go} ]; do sleep 0.1; done; fi; ` +
  "echo hello > outputs/note.md";

Deno.test("the users of a hall that is restored from a backup", async (test) => {
  await using world = await cliWorld();
  const operator = world.user("operator");
  const first = await world.hall();
  const [alice, bob] = await Promise.all([
    world.join(first, "Alice"),
    world.join(first, "Bob", ["writing"]),
  ]);
  const quick = await world.write("quick.json", NOTE_MISSION);
  const slow = await world.write("slow.json", { ...NOTE_MISSION, goal: "Say hello, patiently." });
  const post = async (file) => (await alice.ok("post", file)).mission;
  const startWork = () =>
    bob.spawn("work", "--from", "anyone", "--no-sandbox", "--run", script(world.path("go")));

  // The backup has the pact. A message from each, and all of another mission, come after it.
  const undone = await post(slow);
  let work = startWork();
  await work.line(/working \(attempt 1/);
  await operator.ok("backup", world.path("backup"), "--data", first.data, "--with-key");
  const [gone] = await Promise.all([
    post(quick),
    bob.ok("say", undone, "Nearly there."),
    alice.ok("say", undone, "Take your time."),
    operator.ok("restore", world.path("backup"), "--data", world.path("restored")),
  ]);
  const following = alice.spawn("follow", undone);
  await Promise.all([alice.ok("follow", gone), following.line(/Take your time/)]);
  await Promise.all([work.stop(), first.process.stop()]);
  const { hall, key } = await world.hall({ port: first.port, data: world.path("restored") });
  work = startWork();

  await test.step("a running follow ends, and says what happened", async () => {
    assert.match((await following.exit(1)).stderr, /no longer holds[^]*restored/);
  });

  await test.step("work sets the one mission aside, and does a new one", async () => {
    await work.line(new RegExp(`${undone}: set aside.*no longer holds.*accept-restore`));
    await work.line(new RegExp(`${await post(quick)} writer: accepted`));
  });

  await test.step("follow and export take a new mission, with a warning", async () => {
    const fresh = await post(quick);
    // Where `work` has ended, another helper has to do it.
    if (work.ended) {
      (await world.join(first, "Carol", ["writing"]))
        .spawn("work", "--from", "anyone", "--no-sandbox", "--run", script("/"));
    }
    for (const command of ["follow", "export"]) {
      const { stderr } = await alice.spawn(command, fresh).exit(0);
      assert.match(stderr, /Warning: The log forked.*accept-restore/);
    }
    assert.ok(await exists(world.path("guildhall-out", fresh, "note.md")));
  });

  await test.step("follow --all sets it aside, and rankings still refuse", async () => {
    const [all, rankings] = await Promise.all([
      alice.spawn("follow", "--all", "--json").exit(1),
      alice.spawn("rankings", "--json").exit(1),
    ]);
    assert.deepEqual(all.json.setAside, [undone]);
    assert.match(rankings.json.error.next, /accept-restore/);
  });

  await test.step("accept-restore keeps what the hall signed, and all goes on", async () => {
    const [accepted] = await Promise.all([alice.ok("accept-restore"), bob.ok("accept-restore")]);
    assert.deepEqual(
      new Set(accepted.missions),
      new Set([
        { mission: undone, commandsLost: 1, isGone: false },
        { mission: gone, commandsLost: 1, isGone: true },
      ]),
    );
    assert.ok(accepted.evidence.startsWith(join(alice.home, "restores")));
    const { log, missions } = JSON.parse(await Deno.readTextFile(accepted.evidence));
    assert.equal((await openCheckpoint(key, log.before)).size, 1);
    assert.equal(log.after, (await hall.query("log.checkpoint", {})).checkpoint);
    for (const { acknowledgements: [lost] } of missions) {
      assert.ok(await verify(key, "acknowledgement", lost));
    }

    await world.write("go", "");
    const { stderr } = await alice.spawn("follow", undone).exit(0);
    assert.doesNotMatch(stderr, /Warning/);
    await until(() => work.stderr.includes(`${undone}: taken up again`));
    const [again] = await Promise.all([alice.ok("accept-restore"), alice.ok("audit", "--log")]);
    assert.equal(again.evidence, null);
  });
});
