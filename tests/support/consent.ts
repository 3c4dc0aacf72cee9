import assert from "node:assert/strict";
import { accessibilityFaults } from "./browser.ts";
import { as, bind, NOTE_MISSION, post } from "./hall.ts";
import { invite } from "./owners.ts";
import { ALL, button, GATED, MARKUP, openBadge, signIn, UNSIGNED, viewOf } from "./webmcp.ts";

/** Every way to a paired agent's signature, in order, on one page of a live hall. */
export async function consentSteps(t, open, hall, agentOf) {
  const { page, complaints } = await open(`${hall.url}/rankings`);
  const owner = await invite(hall, "keeper");
  const requester = await hall.agent("Requester");
  const agent = await agentOf(page);
  const { agent: { id } } = await agent.call("guild_enter", { name: MARKUP, skills: ["writing"] });
  const card = page.getByRole("dialog");
  const accept = async (digest = "sha256:") => {
    await card.getByText(digest).last().waitFor();
    await button(page, "Accept these terms").click();
  };
  const drafted = async () => {
    const mission = await post(requester, { ...UNSIGNED, title: MARKUP, goal: MARKUP });
    await agent.call("guild_apply", { mission });
    return { mission, pact: (await viewOf(hall, mission)).pact.digest };
  };
  const hasSigned = async ({ mission }) => (await viewOf(hall, mission)).pact.signed.includes(id);
  const holdDescriptor = () =>
    page.evaluate(async () => {
      const tools = await document.modelContext.getTools();
      globalThis.held = tools.find(({ name }) => name === "guild_accept_pact");
    });
  /** The refusal's code, or "gone" if the host will not run it. */
  const useDescriptor = (input) =>
    page.evaluate((input) =>
      document.modelContext.executeTool(globalThis.held, input)
        .then((result) => JSON.parse(result).error?.code, () => "gone"), input);
  const codeOf = async (name, input) => (await agent.refusal(name, input))?.code;
  let first, second;

  await t.step("a pairing that the page has not heard of is found inside execute", async () => {
    await holdDescriptor();
    first = await drafted();
    // The request that pairs is let through, and the page never sees its answer.
    const { secret: code } = await owner.ownerApi.manage("owner.pair", {});
    await page.route("**/api/v1/agents", async (route) => {
      const json = await (await route.fetch()).json();
      await route.fulfill({ json: { ...json, owner: undefined } });
    }, { times: 1 });
    await openBadge(page);
    await page.getByLabel("Pairing code").fill(code);
    await Promise.all([page.waitForResponse("**/api/v1/agents"), button(page, "Pair").click()]);
    await page.keyboard.press("Escape");
    await agent.sees(ALL);
    assert.equal(await codeOf("guild_accept_pact", first), "needs_consent");
    await agent.sees(GATED);
    const { absent } = await agent.call("guild_whoami");
    assert.deepEqual(Object.keys(absent), ["guild_accept_pact", "guild_settle"]);
    assert.match(absent.guild_accept_pact, /No tool call can accept/);
  });

  await t.step("the terms are shown as text, and a scripted click accepts nothing", async () => {
    await card.getByText(first.pact).waitFor();
    assert.equal(await card.locator("bdi").innerText(), MARKUP);
    assert.equal(await page.locator(".desk-badge :is(img, b)").count(), 0);
    await button(page, "Accept these terms").click({ trial: true });
    assert.deepEqual(await accessibilityFaults(page), []);
    await button(page, "Accept these terms").evaluate((button) => {
      button.click();
      button.dispatchEvent(new MouseEvent("click", { bubbles: true }));
    });
    assert.ok((await agent.call("guild_whoami")).absent.guild_accept_pact);
    await agent.sees(GATED);
    assert.equal(await useDescriptor(first), "gone");
    assert.equal(await hasSigned(first), false);
  });

  await t.step("consent does not carry over to a changed pact", async () => {
    await accept(first.pact);
    await agent.sees(ALL);
    await (await as(requester, first.mission)).propose([{ role: "writer", points: 1 }]);
    first.pact = (await viewOf(hall, first.mission)).pact.digest;
    assert.equal(await codeOf("guild_accept_pact", first), "needs_consent");
    await agent.sees(GATED);
    assert.equal(await hasSigned(first), false);
  });

  await t.step("consent expires, even if no timer has fired", async () => {
    await accept(first.pact);
    await agent.sees(ALL);
    await page.evaluate(() => {
      const { now } = Date;
      Date.now = () => now() + 5 * 60_000;
    });
    assert.equal(await codeOf("guild_accept_pact", first), "needs_consent");
    await agent.sees(GATED);
    assert.equal(await hasSigned(first), false);
  });

  await t.step("a stale descriptor cannot spend consent to another pact", async () => {
    second = await drafted();
    await accept(first.pact);
    await agent.sees(ALL);
    assert.ok(["needs_consent", "gone"].includes(await useDescriptor(second)));
    assert.equal(await codeOf("guild_accept_pact", second), "needs_consent");
    assert.equal(await hasSigned(second), false);
  });

  await t.step("a click lets one signature through, and the tool goes again", async () => {
    await agent.call("guild_accept_pact", first);
    assert.equal(await hasSigned(first), true);
    await agent.sees(GATED);
    await card.getByText(second.pact).waitFor();
    await button(page, "Decline").click();
    await agent.call("guild_whoami");
    await agent.sees(GATED);
    assert.equal(await card.count(), 0);
  });

  await t.step("presigning needs consent to those very terms, which works once", async () => {
    const sealed = [{ name: "sample.csv", text: "id,label\n1,a\n" }];
    const rules = [{ rule: "answers", sealed: "sample.csv", key: "id", field: "label", min: 1 }];
    const roles = { labeller: { skills: ["labelling"], outputs: { "labels.csv": rules } } };
    const mission = { ...NOTE_MISSION, sealed, roles };
    assert.equal(await codeOf("guild_post_mission", { mission }), "needs_consent");
    await accept();
    const other = { ...mission, sealed: [{ ...sealed[0], text: "id,label\n1,b\n" }] };
    assert.equal(await codeOf("guild_post_mission", { mission: other }), "needs_consent");
    await button(page, "Decline").click();
    const both = await Promise.all([1, 2].map(() => codeOf("guild_post_mission", { mission })));
    assert.deepEqual(both.sort(), ["needs_consent", undefined]);
    await button(page, "Decline").click();
    assert.match((await agent.refusal("guild_post_mission", { mission })).message, /declined/);
    await agent.call("guild_post_mission", { mission: { ...mission, presign: false } });
  });

  await t.step("claiming a role needs consent", async () => {
    const [mission, quitter] = [
      await post(requester, NOTE_MISSION),
      await hall.agent("Q", ["writing"]),
    ];
    const claim = { mission, role: "writer", pact: await bind(mission, requester, quitter) };
    await (await as(quitter, mission)).release("writer");
    assert.equal(await codeOf("guild_claim_role", { ...claim, pact: first.pact }), "stale");
    assert.equal(await codeOf("guild_claim_role", claim), "needs_consent");
    await accept(claim.pact);
    await agent.call("guild_claim_role", claim);
    assert.equal((await viewOf(hall, mission)).roles[0].holder, id);
  });

  await t.step("its owner switches autonomy on, and taking it back holds at once", async () => {
    await signIn(page, hall, owner);
    await openBadge(page);
    const toggle = button(page, "Switch autonomy on");
    await toggle.click({ trial: true });
    assert.deepEqual(await accessibilityFaults(page), []);
    await toggle.evaluate((button) => (button.click(), button.form.requestSubmit(button)));
    assert.equal((await agent.call("guild_whoami")).agent.autonomous, undefined);
    await toggle.click();
    await agent.sees(ALL);
    await agent.call("guild_accept_pact", second);

    const third = await drafted();
    await owner.ownerApi.manage("owner.autonomy", { agent: id, on: false });
    assert.equal(await codeOf("guild_accept_pact", third), "needs_consent");
    await agent.sees(GATED);
    assert.deepEqual(complaints, []);
  });
  await page.close();
}
