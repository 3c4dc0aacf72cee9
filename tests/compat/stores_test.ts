import assert from "node:assert/strict";
import { cp } from "node:fs/promises";
import { HallFolder } from "../../cli/home/hall_folder.ts";
import { Home } from "../../cli/home/home.ts";
import { auditLog } from "../../client/log_audit.ts";
import { audit } from "../../protocol/receipt/audit.ts";
import { VERSION_HEADER } from "../../protocol/versions.ts";
import { cliWorld, ROOT } from "../support/cli.ts";
import { bind, GOOD, submit, testHall } from "../support/hall.ts";
import { operatorOf, ownerApiOf } from "../support/owners.ts";

/**
 * `acknowledged` counts what the requester kept of each closed mission, and `standing` is the
 * helper's once it has finished the two open ones.
 */
const STORES = [
  { format: 1, folder: "format_1", acknowledged: [0, 2, 3], standing: 100 + 50 + 25 },
  {
    format: 2,
    folder: "release_2",
    acknowledged: [0, 0, 1, 1, 1, 1, 1, 1, 1, 2],
    standing: 100 + 50 + 25 + 12 + 6 + 3 + 1,
    keyedBackup: "hall_with_key.backup",
  },
];

const readJson = async (path) => JSON.parse(await Deno.readTextFile(path));

async function openHall(data, at) {
  const folder = new HallFolder(data);
  return await testHall({ seed: await folder.key(), kv: folder.kv, clock: { now: at } });
}

for (const store of STORES) {
  Deno.test(`what format ${store.format} stored opens whole`, (test) => expectOpens(store, test));
}

async function expectOpens({ format, folder, keyedBackup, ...expected }, test) {
  const frozen = `${ROOT}fixtures/${folder}`;
  const { at, answers } = await readJson(`${frozen}/answers.json`);
  const idOf = (title) => answers["/missions"].missions.find((each) => each.title === title).id;
  // A client of the first release names no version.
  const headers = format === 1 ? {} : { [VERSION_HEADER]: String(format) };

  /** A later release may add to an answer, but all that it held must still be there. */
  async function expectAnswers({ url }, paths = Object.keys(answers)) {
    for (const path of paths) {
      const answer = await (await fetch(`${url}/api/v1${path}`, { headers })).json();
      assert.partialDeepStrictEqual(answer, answers[path]);
    }
  }

  await using world = await cliWorld();
  await cp(frozen, world.path("frozen"), { recursive: true });
  await using t = await openHall(world.path("frozen/hall"), at);
  const homes = ["requester", "helper"].map((name) => new Home(world.path("frozen", name)));

  await test.step("its titles and skills are found by today's search, with no rebuild", async () => {
    const { missions } = await t.hall.query("mission.list", { text: "RÉCRUIT writ" });
    assert.deepEqual(missions.map(({ title }) => title), ["Recruiting"]);
  });

  await test.step("the hall answers as it did, and again after a rebuild", async () => {
    await expectAnswers(t);
    await t.instance.rebuild();
    await expectAnswers(t);
  });

  await test.step("its dossiers and log agree with what the agents kept", async () => {
    const [home] = homes;
    const hallKey = Object.values((await home.halls()).keys)[0];
    const checkpoint = await home.lastCheckpoint(hallKey);
    assert.ok(checkpoint);
    assert.equal((await auditLog(t.hall, hallKey, home)).verdict, "pass");
    const closed = answers["/missions"].missions.filter(({ status }) =>
      ["completed", "cancelled"].includes(status)
    );
    const found = [];
    for (const { id } of closed) {
      const kept = async () => ({ acknowledgements: await home.kept(id) });
      const { verdict, acknowledged } = await audit(await t.dossier(id), { hallKey, kept });
      found.push([verdict, acknowledged]);
    }
    assert.deepEqual(found.sort(), expected.acknowledged.map((count) => ["pass", count]));
  });

  await test.step("its agents and owners carry on where they stopped", async () => {
    // The hall has another port now, so each folder pins its key there, as `join --repin` does.
    for (const home of homes) await home.pin(t.url, t.instance.key);
    const [requester, helper] = await Promise.all(homes.map((home) => home.agentAt(t.url, "http")));
    await bind(idOf("Recruiting"), requester, helper);
    for (const title of ["At work", "Recruiting"]) {
      await submit(helper, idOf(title), "writer", GOOD);
      await t.settle();
      const { verdict, receipt } = await audit(await t.dossier(idOf(title)));
      assert.deepEqual([verdict, receipt.predicate.outcome], ["pass", "completed"]);
    }
    const { standing } = await t.hall.query("agent.reputation", { agent: helper.id });
    assert.equal(standing, expected.standing);
    // KV expires a sign-in by the real clock, so the owner signs in again.
    assert.ok(await homes[1].ownerApi());
    const again = { name: "helpers", again: true };
    const { secret: invitation } = await (await operatorOf(t)).manage("operator.invite", again);
    const { secret } = await t.hall.manage("owner.signIn", { invitation });
    const { agents } = await ownerApiOf(t, secret).manage("owner.get", {});
    assert.deepEqual(agents.map(({ id }) => id), [helper.id]);
  });

  async function expectRestores(backup, env) {
    const data = world.path("restored", backup);
    await world.user("operator", env).ok("restore", `${frozen}/${backup}`, "--data", data);
    const seed = env ? t.seed : await new HallFolder(data).key();
    await using copy = await testHall({ seed, kv: `${data}/hall.kv`, clock: { now: at } });
    await expectAnswers(copy, ["/log/checkpoint", "/rankings", `/missions/${idOf("Done")}`]);
  }

  await test.step("its backup restores", async () => {
    const key = await Deno.readTextFile(`${frozen}/hall/hall.jwk`);
    await expectRestores("hall.backup", { GUILDHALL_KEY: key });
  });

  if (keyedBackup) {
    await test.step("so does the one that holds the key", () => expectRestores(keyedBackup));
  }
}

Deno.test("a batch that release 2 hired for is still known to its home", async () => {
  await using world = await cliWorld();
  const hirer = world.user("hirer");
  await cp(`${ROOT}fixtures/release_2/hirer`, hirer.home, { recursive: true });
  const hired = await readJson(`${ROOT}fixtures/release_2/hired.json`);
  assert.partialDeepStrictEqual(await hirer.ok("status", hired.batch), hired);
  assert.deepEqual(await new Home(hirer.home).postedIn(hired.batch), [
    { mission: hired.tasks[0].mission, task: "task" },
    { mission: "iop44qmcpk6zuf5n57bm", task: "task" },
  ]);

  const dossier = await hirer.spawn("export", hired.tasks[0].mission).exit(0);
  assert.equal((await audit(JSON.parse(dossier.stdout))).verdict, "pass");
});
