import assert from "node:assert/strict";
import { testHall } from "../support/hall.ts";
import { connectorTools, remoteTools } from "../support/mcp.ts";
import { releaseDue, settleNow, testSites } from "../support/sites.ts";

Deno.test("the MCP doors explain and report a settlement, and neither can carry one out", async () => {
  await using t = await testHall();
  await using sites = await testSites();
  await using stdio = await connectorTools(t.url);
  await using remote = await remoteTools(t.url);
  await stdio.ok("guild_enter", { name: "Rita" });

  const mission = await sites.mission();
  const { settlement: plan } = await stdio.ok("guild_check_mission", { mission });
  assert.match(plan.join("\n"), /"bounded"[^]*3\. announce.*NO RETURN[^]*Briefly real.*preview/);
  // The hall never calls a site, so its own door must be handed the declarations.
  await assert.rejects(
    remote.ok("guild_check_mission", { mission }),
    ({ problems }) => /cannot be fetched here/.test(problems[0].message),
  );
  const declarations = [sites.registry, sites.preview, sites.list].map((it) => it.declaration);
  const handed = await remote.ok("guild_check_mission", { mission: { ...mission, declarations } });
  assert.deepEqual(handed.settlement, plan);

  const errand = await stdio.ok("guild_post_mission", {
    mission: await sites.mission("liar.yaml"),
  });
  assert.match(errand.next.find(({ due }) => due).note, /No tool can consent/);
  for (const { client } of [stdio, remote]) {
    assert.ok(!(await client.listTools()).tools.some(({ name }) => /settle/.test(name)));
  }
  assert.equal(
    (await stdio.call("guild_settle", { mission: errand.mission }).catch(() => ({ ok: false }))).ok,
    false,
  );
  const { settlement } = await remote.ok("guild_get_mission", { mission: errand.mission });
  assert.match(settlement[0], /not started/);
  assert.deepEqual(sites.calls(), []);

  const requester = await t.agent("Requester");
  const id = await releaseDue(t, sites, requester, await t.agent("Helper", ["writing"]));
  sites.list.fault("execute", "decline");
  sites.preview.fault("compensate", "decline");
  await settleNow(requester, id);
  await t.settle();
  for (const door of [stdio, remote]) {
    const receipt = await door.ok("guild_get_receipt", { mission: id });
    assert.deepEqual([receipt.outcome, receipt.roles[0].earned], ["failed", 100]);
    assert.match(receipt.settlement[0], /PARTIAL/);
    const audit = await door.ok("guild_audit_mission", { mission: id });
    assert.deepEqual([audit.verdict, audit.settlement], ["pass", "partial"]);
    assert.ok(audit.breaches[0].startsWith(sites.preview.origin));
    assert.equal(audit.requestersWord.length, 3);
  }
});
