// What the release left on disk, taken over by HEAD.
import assert from "node:assert/strict";
import { until } from "../support/cli.ts";
import { expectAuditPasses, expectCompleted, ORDINARY, partyAt, workOnce } from "./worlds.ts";

const { writer } = ORDINARY.mission.roles;
const TWO_ROLES = {
  ...ORDINARY.mission,
  party: { min: 1, max: 1 },
  roles: {
    writer,
    editor: { ...writer, after: ["writer"], outputs: { "edit.md": writer.outputs["note.md"] } },
  },
};

/**
 * The release closes one mission, and is stopped in the second role of another. HEAD opens its
 * store and both homes, and finishes that mission.
 */
export async function expectUpgrade(released, head) {
  const old = await released.hall({ data: released.path("upgraded") });
  const [requester, helper] = await partyAt(released, old);
  const closed = (await requester.ok("post", await released.missionFile(ORDINARY))).mission;
  await workOnce(helper, requester, ORDINARY.run).exit(0);
  const oldDossier = await Deno.readTextFile(await expectCompleted(requester, closed));

  const { mission } = await requester.ok(
    "post",
    await released.missionFile({ mission: TWO_ROLES }),
  );
  const stalls = `if [ $GUILDHALL_ROLE = writer ]; then ${ORDINARY.run}; else sleep 300; fi`;
  const interrupted = workOnce(helper, requester, stalls);
  const statuses = async ({ hall }) =>
    (await hall.query("mission.get", { mission })).roles.map(({ status }) => status).join();
  await until(async () => await statuses(old) === "accepted,working");
  await interrupted.line(/editor/);
  await interrupted.stop();
  assert.equal(await old.process.stop(), 0);

  const hall = await head.hall({ data: old.data, port: old.port });
  assert.equal(hall.key, old.key);
  assert.equal(await statuses(hall), "accepted,working");
  const [asker, doer] = [requester, helper].map(head.as);
  const { missions } = await asker.ok("list", "--mine");
  assert.deepEqual(missions.map(({ id }) => id), [mission, closed]);
  const exported = (await asker.spawn("export", closed).exit(0)).stdout;
  assert.deepEqual(JSON.parse(exported), JSON.parse(oldDossier));

  await workOnce(doer, asker, "echo hello again > outputs/edit.md").exit(0);
  const dossier = await expectCompleted(asker, mission);
  for (const auditor of [asker, doer, requester, helper]) {
    const { verdict, acknowledged } = await auditor.ok("audit", dossier);
    assert.equal(verdict, "pass");
    assert.ok(acknowledged > 0);
  }
  await expectAuditPasses(asker, await head.write("closed.json", oldDossier));
  for (const auditor of [asker, requester]) {
    const { size, rankings } = await auditor.ok("audit", "--log");
    assert.deepEqual([size, rankings.map(({ agent }) => agent)], [2, [helper.id]]);
  }
  await hall.process.stop();
}
