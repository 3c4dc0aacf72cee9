import assert from "node:assert/strict";
import { cp } from "node:fs/promises";
import { HallFolder } from "../../cli/home/hall_folder.ts";
import { Home } from "../../cli/home/home.ts";
import { auditLog } from "../../client/log_audit.ts";
import { audit } from "../../protocol/receipt/audit.ts";
import { cliWorld, ROOT } from "../support/cli.ts";
import { bind, GOOD, submit, testHall } from "../support/hall.ts";
import { operatorOf, ownerApiOf } from "../support/owners.ts";

const FROZEN = `${ROOT}fixtures/format_1`;
const { at, answers } = JSON.parse(await Deno.readTextFile(`${FROZEN}/answers.json`));
const idOf = (title) => answers["/missions"].missions.find((each) => each.title === title).id;

async function openHall(data) {
  const folder = new HallFolder(data);
  return await testHall({ seed: await folder.key(), kv: folder.kv, clock: { now: at } });
}

/** A later release may add to an answer, but all that it held must still be there. */
async function expectAnswers({ url }, paths = Object.keys(answers)) {
  for (const path of paths) {
    const answer = await (await fetch(`${url}/api/v1${path}`)).json();
    assert.partialDeepStrictEqual(answer, answers[path]);
  }
}

Deno.test("what format 1 stored opens whole", async (test) => {
  await using world = await cliWorld();
  await cp(FROZEN, world.path("frozen"), { recursive: true });
  await using t = await openHall(world.path("frozen/hall"));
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
    assert.deepEqual(found.sort(), [["pass", 0], ["pass", 2], ["pass", 3]]);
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
    assert.equal(standing, 100 + 50 + 25);
    // KV expires a sign-in by the real clock, so the owner signs in again.
    assert.ok(await homes[1].ownerApi());
    const again = { name: "helpers", again: true };
    const { secret: invitation } = await (await operatorOf(t)).manage("operator.invite", again);
    const { secret } = await t.hall.manage("owner.signIn", { invitation });
    const { agents } = await ownerApiOf(t, secret).manage("owner.get", {});
    assert.deepEqual(agents.map(({ id }) => id), [helper.id]);
  });

  await test.step("its backup restores", async () => {
    const data = world.path("restored");
    const key = await Deno.readTextFile(`${FROZEN}/hall/hall.jwk`);
    await world.user("operator", { GUILDHALL_KEY: key })
      .ok("restore", `${FROZEN}/hall.backup`, "--data", data);
    await using copy = await testHall({ seed: t.seed, kv: `${data}/hall.kv`, clock: { now: at } });
    await expectAnswers(copy, ["/log/checkpoint", "/rankings", `/missions/${idOf("Done")}`]);
  });
});
