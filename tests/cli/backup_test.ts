import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { takeSnapshot } from "../../actors/admin/backups.ts";
import { STORE_FORMAT } from "../../actors/admin/format.ts";
import { HallInstance } from "../../actors/hall.ts";
import { peek } from "../../actors/runtime/kv_file.ts";
import { writeArchive } from "../../cli/home/backup_archive.ts";
import { Home } from "../../cli/home/home.ts";
import { auditLog } from "../../client/log_audit.ts";
import { entriesOfFile, restoreFile } from "../../main.ts";
import { audit } from "../../protocol/receipt/audit.ts";
import { dossierText } from "../../protocol/receipt/dossier.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { digestOf } from "../../protocol/trust/digest.ts";
import { jwkOf, seedOf } from "../../protocol/trust/jwk.ts";
import { signerFromSeed } from "../../protocol/trust/keys.ts";
import { NO_QUOTAS, Traffic } from "../faults/traffic.ts";
import { cliWorld, ROOT, until } from "../support/cli.ts";
import { bind, newSeed, NOTE_MISSION, post, submit, testHall } from "../support/hall.ts";
import { invite } from "../support/owners.ts";

const DAY_MS = 86_400_000;
const namesIn = (folder) => [...Deno.readDirSync(folder)].map(({ name }) => name).sort();
const holds = (path, text) => Buffer.from(Deno.readFileSync(path)).includes(text);
const refusal = async (user, ...args) => (await user.spawn(...args, "--json").exit(2)).json.error;

Deno.test("a running hall is backed up, and restored", async (test) => {
  await using world = await cliWorld();
  const operator = world.user("operator");
  const running = await world.hall({ flags: NO_QUOTAS });
  const { data, hall, key, url } = running;
  const file = world.path("hall.backup");
  const jwk = await Deno.readTextFile(`${data}/hall.jwk`);
  const t = { url, hall, instance: { key }, seed: seedOf(jwk, "The key"), now: Date.now };
  const requester = await (await invite(t, "alice")).agent("Requester");
  const helper = await (await invite(t, "bob")).agent("Helper", ["writing"]);
  const mission = await post(requester, NOTE_MISSION);
  await bind(mission, requester, helper);
  const leak = `hello\n${"a leaked kumquat\n".repeat(20_000)}`;
  await submit(helper, mission, "writer", { "note.md": leak });
  await until(async () => (await hall.query("log.checkpoint", {})).size === 1);
  await helper.remove(mission, digestOf(utf8(leak)));

  await test.step("what was removed lingers in the store's files, and not in a snapshot", async () => {
    await takeSnapshot(`${data}/hall.kv`, world.path("snapshot"));
    assert.ok(holds(`${data}/hall.kv`, "kumquat") || holds(`${data}/hall.kv-wal`, "kumquat"));
    assert.equal(holds(world.path("snapshot"), "kumquat"), false);
  });

  await test.step("under writes, the copy is whole and has all that was acknowledged", async () => {
    using traffic = new Traffic();
    traffic.start(3, running);
    await traffic.flow(30);
    const acknowledged = [...traffic.hall.commands];
    const made = await operator.ok("backup", file, "--data", data, "--with-key");
    assert.ok(traffic.hall.commands.length > acknowledged.length, "writes went on");
    await traffic.finish({ otherMissions: 1 });

    const restored = await operator.ok("restore", file, "--data", world.path("busy"));
    assert.deepEqual([restored.log, restored.hasKey], [made.log, true]);
    const copy = await world.hall({ data: world.path("busy"), flags: NO_QUOTAS });
    for (const { input, acknowledgement } of acknowledged) {
      const again = await copy.hall.send("mission.send", input);
      assert.deepEqual(again.acknowledgement, acknowledgement);
    }
    const memory = { lastCheckpoint() {}, keepCheckpoint() {} };
    assert.equal((await auditLog(copy.hall, key, memory)).verdict, "pass");
    const { missions } = await copy.hall.query("mission.list", { limit: 100 });
    for (const { id } of missions.filter(({ id, outcome }) => outcome && id !== mission)) {
      const dossier = JSON.parse((await Array.fromAsync(dossierText(copy.hall, id))).join(""));
      assert.equal((await audit(dossier)).verdict, "pass");
    }
    assert.deepEqual([await copy.process.stop(), copy.process.stderr], [0, ""]);
  });

  await test.step("it is private, and holds neither the key nor what was removed", async () => {
    const exists = await refusal(operator, "backup", file, "--data", data);
    assert.match(exists.next, /--force/);
    assert.ok(holds(file, JSON.parse(jwk).d));
    assert.equal((await operator.ok("backup", file, "--data", data, "--force")).holdsKey, false);
    assert.equal(Deno.statSync(file).mode & 0o777, 0o600);
    assert.ok(holds(file, "all work and play"), "what was not removed can be found in it");
    assert.deepEqual([holds(file, "kumquat"), holds(file, JSON.parse(jwk).d)], [false, false]);
    assert.deepEqual(namesIn(world.folder).filter((name) => name.includes("draft")), []);
  });

  await test.step("a restored hall has the same log root and rankings", async () => {
    const folder = world.path("quiet");
    const { hasKey, log } = await operator.ok("restore", file, "--data", folder);
    assert.deepEqual([hasKey, namesIn(folder)], [false, ["hall.kv", "lock"]]);
    const copy = await world.hall({ data: folder, env: { GUILDHALL_KEY: jwk } });
    const stateOf = (hall) =>
      Promise.all([hall.query("log.checkpoint", {}), hall.query("ranking.list", {})]);
    const [{ checkpoint }, { rows }] = await stateOf(hall);
    assert.ok(checkpoint.includes(`\n${log.size}\n${log.root}\n`) && rows[0].standing > 0);
    assert.deepEqual(await stateOf(copy.hall), await stateOf(hall));
  });

  await test.step("the command that starts it can be pasted into a shell", async () => {
    const { stdout } = await operator.run("restore", file, "--data", world.path("my hall"));
    assert.ok(stdout.includes(`guildhall serve --data '${world.path("my hall")}'`), stdout);
  });

  await test.step("what cannot be done right is refused, and nothing is written", async () => {
    const bytes = await Deno.readFile(file);
    const flipped = bytes.with(bytes.length >> 1, bytes[bytes.length >> 1] ^ 1);
    const fresh = ["--data", world.path("fresh")];
    const stranger = world.user("stranger", { GUILDHALL_KEY: await jwkOf(newSeed()) });
    const cases = [
      [/cut short or altered/, operator, "restore", await world.write("a", flipped), ...fresh],
      [/cut short/, operator, "restore", await world.write("b", bytes.slice(0, -4096)), ...fresh],
      [/key is another's/, stranger, "restore", file, ...fresh],
      [/a store in .* already/, operator, "restore", file, "--data", data],
      [/is no backup/, operator, "backup", `${data}/hall.jwk`, "--data", data, "--force"],
      [/token is missing/, operator, "backup", world.path("fresh"), "--kv", url],
    ];
    await Promise.all(cases.map(async ([why, ...call]) => {
      assert.match((await refusal(...call)).message, why);
    }));
    assert.equal(existsSync(world.path("fresh")), false);
  });
});

// A whole move needs a real KV server, and is in faults/move.ts.
Deno.test("backup and restore go to the server that --kv names, with its token", async (test) => {
  await using world = await cliWorld();
  const operator = world.user("operator", { DENO_KV_ACCESS_TOKEN: "plum" });
  const files = { backup: "new.backup", restore: `${ROOT}fixtures/format_1/hall.backup` };
  for (const [command, file] of Object.entries(files)) {
    await test.step(command, async () => {
      const heard = new Set();
      await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (req) => {
        heard.add(req.headers.get("authorization"));
        return new Response(null, { status: 401 });
      });
      const kv = `http://127.0.0.1:${server.addr.port}`;
      const { message } = await refusal(operator, command, file, "--data", "hall", "--kv", kv);
      assert.match(message, /token is missing or wrong/);
      assert.deepEqual([...heard], ["Bearer plum"]);
    });
  }
});

Deno.test("nobody defaults for the 20 days between a backup and its restoring", async () => {
  await using world = await cliWorld();
  const [kv, copy, revived] = ["kv", "copy", "revived"].map((name) => world.path(name));
  const takenAt = Date.now() - 20 * DAY_MS;
  await using before = await testHall({ kv, clock: { now: takenAt } });
  const requester = await before.agent("Requester");
  const helper = await before.agent("Helper", ["writing"]);
  const mission = await post(requester, NOTE_MISSION);
  await bind(mission, requester, helper);
  await takeSnapshot(kv, copy);
  await restoreFile({ entries: entriesOfFile(copy), takenAt }, world.path("scratch"), revived);

  // It starts two days after the restoring, which the heartbeat must account for.
  const clock = { now: Date.now() + 2 * DAY_MS };
  await using after = await testHall({ kv: revived, seed: before.seed, clock, heartbeat: true });
  await after.settle();
  const { duties } = await after.hall.query("agent.wait", { agent: helper.id, timeoutMs: 0 });
  assert.deepEqual(duties.map(({ deadline }) => deadline - clock.now), [DAY_MS]);
});

const NEWER = String(STORE_FORMAT + 1);
const SAYS_NEWER = new RegExp(`has format ${NEWER}`);

Deno.test("a store of a newer format is refused, and no byte of it changes", async () => {
  await using world = await cliWorld();
  const operator = world.user("operator");
  const { data, key, process } = await world.hall();
  await process.stop();
  assert.deepEqual(await peek(`${data}/hall.kv`, ["format"]), utf8("1"));
  const database = new DatabaseSync(`${data}/hall.kv`);
  database.prepare("UPDATE kv SET v = ? WHERE k = ?").run(utf8(NEWER), utf8("\x02format\0"));
  // A hall that was killed leaves a journal, which a mere opening would fold into the file.
  const journalled = world.path("journalled");
  await Deno.mkdir(journalled);
  for (const name of ["hall.jwk", "hall.kv", "hall.kv-wal", "lock"]) {
    await Deno.copyFile(`${data}/${name}`, `${journalled}/${name}`);
  }
  database.close();
  const label = { hall: key, takenAt: 0, log: { size: 0, root: "" } };
  const { signal } = new AbortController();
  await writeArchive(world.path("newer"), { ...label, storeFormat: Number(NEWER) }, [], signal);
  const older = Buffer.concat([
    utf8(`guildhall backup 1\n${JSON.stringify(label)}\n`),
    Deno.readFileSync(`${data}/hall.kv`),
  ]);
  await world.write("older", Buffer.concat([older, createHash("sha256").update(older).digest()]));

  const bytesIn = (folder) =>
    namesIn(folder).filter((name) => !name.endsWith("-shm"))
      .map((name) => [name, digestOf(Deno.readFileSync(`${folder}/${name}`))]);
  const before = [data, journalled].map(bytesIn);
  const expectRefused = async (...args) =>
    assert.match((await refusal(operator, ...args)).message, SAYS_NEWER, args[0]);
  await Promise.all([
    expectRefused("serve", "--port", "0", "--data", journalled),
    expectRefused("rebuild", "--data", data)
      .then(() => expectRefused("backup", world.path("backup"), "--data", data)),
    expectRefused("restore", world.path("newer"), "--data", world.path("restored"))
      .then(() => expectRefused("restore", world.path("older"), "--data", world.path("restored"))),
  ]);
  assert.deepEqual([data, journalled].map(bytesIn), before);
  assert.equal(
    existsSync(world.path("backup")) || existsSync(world.path("restored/hall.kv")),
    false,
  );
});

Deno.test("a store that is no file is refused too, before any write", async () => {
  const kv = await Deno.openKv(":memory:");
  await kv.set(["format"], utf8(NEWER));
  const close = kv.close.bind(kv);
  kv.close = () => {};
  const opening = HallInstance.open({
    kv,
    signer: await signerFromSeed(newSeed()),
    heartbeat: true,
  });
  await assert.rejects(opening, SAYS_NEWER);
  assert.deepEqual((await Array.fromAsync(kv.list({ prefix: [] }))).map(({ key }) => key), [[
    "format",
  ]]);
  close();
});

Deno.test("an identity folder records its format, and a newer one is refused", async () => {
  await using world = await cliWorld();
  await using t = await testHall();
  await new Home(world.path("home")).agentAt(t.url, "http");
  assert.deepEqual(JSON.parse(Deno.readTextFileSync(world.path("home/format.json"))), {
    format: 1,
  });

  await world.write("newer/format.json", { format: 2 });
  const home = new Home(world.path("newer"));
  await assert.rejects(home.agentAt(t.url, "http"), /has format 2/);
  await assert.rejects(home.keepSignIn({ hall: t.url, token: "a" }), /has format 2/);
  assert.deepEqual(namesIn(world.path("newer")), ["format.json"]);
});
