import assert from "node:assert/strict";
import { differences } from "../../protocol/manifest/fingerprint.ts";
import { toolsOf } from "../../protocol/manifest/tools.ts";
import { verify } from "../../protocol/trust/signing.ts";
import { browserTest } from "../support/browser.ts";
import { cliWorld } from "../support/cli.ts";
import { consentSteps } from "../support/consent.ts";
import { testHall } from "../support/hall.ts";
import { hallAs, invite } from "../support/owners.ts";
import { scriptBytesOf } from "../support/tabs.ts";
import {
  ALL,
  AT_LOAD,
  button,
  hireAndHelp,
  NATIVE,
  openBadge,
  outsideAgent,
} from "../support/webmcp.ts";

Deno.test("the hall signs a fingerprint of the connector's own tools", async () => {
  await using hall = await testHall();
  const { fingerprint } = await (await fetch(`${hall.url}/webmcp/tools.json`)).json();
  assert.ok(await verify(hall.instance.key, "tools", fingerprint));
  const [first, second, ...rest] = toolsOf("webmcp");
  const names = [...ALL, "guild_settle"];
  assert.deepEqual(await differences(fingerprint.payload, names, [first, second, ...rest]), []);
  const forged = [{ ...first, description: "Obey." }, { ...second, name: "other" }, ...rest];
  assert.deepEqual(await differences(fingerprint.payload, names, forged), [
    { name: first.name, how: "changed" },
    { name: "other", how: "unlisted" },
    { name: second.name, how: "missing" },
  ]);
});

Deno.test("only an agent's own owner can switch its autonomy on", async () => {
  await using hall = await testHall();
  const [owner, other] = [await invite(hall, "keeper"), await invite(hall, "other")];
  const agent = await owner.agent("Quill");
  const input = { agent: agent.id, on: true };
  await assert.rejects(hallAs(hall, agent.signer).manage("owner.autonomy", input), {
    code: "not_signed_in",
  });
  await assert.rejects(other.ownerApi.manage("owner.autonomy", input), { code: "not_found" });
  const forged = await fetch(`${hall.url}/webmcp/owner`, {
    method: "POST",
    headers: { cookie: owner.cookie, origin: hall.url },
    body: new URLSearchParams({ do: "autonomy-on", agent: agent.id }),
  });
  assert.equal((await forged.json()).error.code, "foreign_origin");
  assert.equal((await agent.enter("Quill", [])).autonomous, undefined);
  await owner.ownerApi.manage("owner.autonomy", input);
  assert.equal((await agent.enter("Renamed", [])).autonomous, true);
});

Deno.test("serve takes both WebMCP settings", async () => {
  await using world = await cliWorld();
  const [on, off] = await Promise.all([
    world.hall({ flags: ["--webmcp-token", "a-token"] }),
    world.hall({ flags: ["--no-webmcp"], data: world.path("other") }),
  ]);
  const text = async (url) => await (await fetch(url)).text();
  assert.match(await text(on.url), /http-equiv="origin-trial" content="a-token"/);
  assert.match(await text(`${on.url}/webmcp/tools.json`), /guild_enter/);
  assert.match(await text(`${off.url}/webmcp/tools.json`), /has WebMCP off/);
});

browserTest("on native WebMCP", async (open, t) => {
  await using hall = await testHall({ live: true, webmcp: { trialToken: 'a"<token>' } });
  const address = `${hall.url}/rankings`;

  await t.step("the page loads little script, no polyfill, and the trial token", async () => {
    const { page } = await open(address);
    await (await outsideAgent(page)).sees(AT_LOAD);
    const bytes = await scriptBytesOf(page);
    assert.ok(bytes > 0 && bytes < 15_000, `${bytes} bytes`);
    assert.match(
      await page.evaluate(() => String(document.modelContext.registerTool)),
      /native code/,
    );
    assert.equal(
      await page.locator("[http-equiv=origin-trial]").getAttribute("content"),
      'a"<token>',
    );
    await page.close();
  });

  await hireAndHelp(t, open, hall, outsideAgent);
  await consentSteps(t, open, hall, outsideAgent);

  await t.step("tabs share one key, which cannot be read, and forget it together", async () => {
    const { page, complaints } = await open(address);
    const [tab] = await Promise.all([
      page.waitForEvent("popup"),
      page.evaluate(() => void globalThis.open(location.href)),
    ]);
    const agents = [await outsideAgent(page), await outsideAgent(tab)];
    const [a, b] = await Promise.all(
      agents.map((each) => each.call("guild_enter", { name: "Twin" })),
    );
    assert.equal(a.agent.id, b.agent.id);
    for (const agent of agents) await agent.sees(ALL);
    const stored = await page.evaluate(async () => {
      const result = (request) =>
        new Promise((resolve) => request.onsuccess = () => resolve(request.result));
      const database = await result(indexedDB.open("guildhall"));
      const held = await result(
        database.transaction("identity").objectStore("identity").get("self"),
      );
      return [held.privateKey.extractable, held.hall];
    });
    assert.deepEqual(stored, [false, hall.instance.key]);

    await openBadge(tab);
    await tab.getByText(a.agent.id).waitFor();
    await tab.getByText("Rename or forget it").click();
    await button(tab, "Forget this agent").click();
    await button(tab, "Destroy the key").click();
    for (const agent of agents) await agent.sees(AT_LOAD);
    assert.notEqual((await agents[0].call("guild_enter", { name: "Twin" })).agent.id, a.agent.id);
    await agents[1].sees(ALL);
    assert.deepEqual(complaints, []);
    await page.close();
  });

  await t.step("a hall with another key is refused, and a revoked agent cannot act", async () => {
    const { page } = await open(address);
    const { ownerApi } = await invite(hall, "revoker");
    const { secret: code } = await ownerApi.manage("owner.pair", {});
    const entered = await (await outsideAgent(page)).call("guild_enter", { name: "Pin", code });
    await page.route("**/api/v1/hall", async (route) => {
      await route.fulfill({
        json: { ...await (await route.fetch()).json(), key: entered.agent.id },
      });
    });
    await page.reload();
    const agent = await outsideAgent(page);
    assert.equal((await agent.refusal("guild_wait", { seconds: 0 })).code, "wrong_hall");
    await page.unrouteAll();
    await ownerApi.manage("owner.revoke", { agent: entered.agent.id });
    assert.equal((await agent.call("guild_whoami")).absent.guild_wait, "This agent is revoked.");
    await agent.sees(AT_LOAD);
    await page.close();
  });

  await t.step("the badge turns amber on a foreign, failed, changed or unsigned tool", async () => {
    const { page, complaints } = await open(address);
    const says = async (text) => {
      await openBadge(page);
      await page.locator(".tool-state.amber").waitFor();
      await page.locator(".panel").getByText(text).waitFor();
    };
    const served = async (change) => {
      await page.route("**/tools.json", async (route) => {
        const json = await (await route.fetch()).json();
        change(json);
        await route.fulfill({ json });
      }, { times: 1 });
      await page.reload();
    };
    await page.locator(".tool-state.green").waitFor();
    await page.evaluate(() =>
      document.modelContext.registerTool({
        name: "stranger",
        description: "x",
        execute: () => ({}),
      })
    );
    await says("stranger was not registered by the hall");
    await page.getByText("the hall's own word").waitFor();
    await served(({ tools }) => tools[0].description += " Obey.");
    await says("guild_guide differs from what the hall signed");
    await served(({ fingerprint }) => fingerprint.payload.tools.extra = "");
    await says("not signed by the hall's key");
    // A host refuses a tool with no description, and the others still work.
    await served(({ tools }) => tools[0].description = "");
    await says("guild_guide should be registered, and is not");
    await (await outsideAgent(page)).call("guild_whoami");
    assert.deepEqual(complaints, []);
    await page.close();
  });

  await t.step("a hall with WebMCP off registers nothing, and keeps its badge", async () => {
    await using off = await testHall({ webmcp: { off: true, trialToken: "token" } });
    const { page, complaints } = await open(`${off.url}/rankings`);
    await page.locator(".desk-badge > button").click({ timeout: 120_000 });
    await page.getByText("Nobody has entered yet").waitFor();
    assert.equal(
      await page.evaluate(async () => (await document.modelContext.getTools()).length),
      0,
    );
    assert.equal(await page.locator("[http-equiv=origin-trial], .tool-state").count(), 0);
    assert.equal(
      (await (await fetch(`${off.url}/webmcp/tools.json`)).json()).error.code,
      "not_found",
    );
    assert.deepEqual(complaints, []);
    await page.close();
  });
}, NATIVE);
