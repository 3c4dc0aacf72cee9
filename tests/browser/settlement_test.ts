import assert from "node:assert/strict";
import { LIMITS } from "../../protocol/limits.ts";
import { browserTest } from "../support/browser.ts";
import { bind, NOTE_MISSION, submit, testHall } from "../support/hall.ts";
import { invite } from "../support/owners.ts";
import { read } from "../support/pages.ts";
import {
  ACCEPT,
  GO,
  holdIntent,
  impostorOf,
  requesterIn,
  settleFrom,
} from "../support/settling.ts";
import { NOTES, testSites } from "../support/sites.ts";
import { examine, press, scriptsOf, shows, stepsIn } from "../support/tabs.ts";
import { ALL, button, MARKUP, NATIVE, viewOf } from "../support/webmcp.ts";

const SHIPPED = { registry: ["published"], preview: ["live"], list: ["sent"] };
const UNWOUND = { preview: ["taken down"] };
/** Words of the coordinator, of the frames, of the reader and of the consent. */
const WING = /the lease of an earlier run|allow-same-origin|reader\.js|Accept this guarantee/;

browserTest("settlement, on native WebMCP", async (openTab, t) => {
  await using hall = await testHall();
  const inHall = stepsIn(t, openTab, hall);
  const step = (name, fn) =>
    inHall(name, async (open) => {
      await using sites = await testSites({ exposedTo: [hall.url] });
      await fn(await requesterIn(await open("/rankings"), sites), sites, open);
    });

  await step("an agent ships a release, once the person accepts", async (tab, sites, open) => {
    const { page } = tab;
    const { ownerApi } = await invite(hall, "keeper");
    const { secret: code } = await ownerApi.manage("owner.pair", {});
    const { agent: { id } } = await tab.agent.call("guild_enter", { code });
    await ownerApi.manage("owner.autonomy", { agent: id, on: true });
    const other = await tab.post(await tab.errand());
    const mission = await tab.post({ ...await sites.mission(), presign: true });
    const spectator = (await open("/rankings")).page;
    const fetched = [];
    spectator.context().on("request", (request) => fetched.push(new URL(request.url()).origin));
    await spectator.goto(`${hall.url}/missions/${mission}`);
    await shows(spectator, "#outcome", "Planned");

    const agent = await tab.visit(mission);
    await shows(page, ".desk", "nothing is due");
    assert.equal(await button(page, ACCEPT).count(), 0);
    const helper = await hall.agent("Helper", ["writing"]);
    await bind(mission, { id, hall: hall.hall }, helper);
    await submit(helper, mission, "writer", NOTES);
    await hall.settle();
    await shows(page, ".desk .guarantee", `send at ${sites.list.origin} is done for good`);
    await button(page, ACCEPT).click({ trial: true });
    await examine(page);
    await button(page, ACCEPT).evaluate((button) => {
      button.click();
      button.dispatchEvent(new MouseEvent("click", { bubbles: true }));
      button.form.requestSubmit(button);
    });
    assert.match((await agent.call("guild_whoami")).absent.guild_settle, /autonomy does not cover/);
    await agent.sees(ALL);
    assert.equal(await page.locator("iframe").count(), 0);

    const offered = [...ALL, "guild_settle"].sort();
    await press(page, ACCEPT);
    await agent.sees(offered);
    await press(page, "Take it back");
    await agent.sees(ALL);
    await press(page, ACCEPT);
    await agent.sees(offered);
    assert.equal((await agent.refusal("guild_settle", { mission: other })).code, "needs_consent");
    assert.deepEqual(sites.calls(), []);

    const held = await holdIntent(page, "announce", "execute");
    const settled = agent.call("guild_settle", { mission });
    // It is awaited below. If an assertion fails first, that is the failure to report.
    settled.catch(() => {});
    await held.reached;
    await agent.sees(ALL);
    const [frame, ...others] = page.mainFrame().childFrames();
    assert.deepEqual([new URL(frame.url()).origin, others], [sites.preview.origin, []]);
    const seen = await frame.evaluate(
      async (hall) =>
        (await document.modelContext.getTools({ fromOrigins: [hall] })).map(({ origin }) => origin),
      hall.url,
    );
    assert.deepEqual([...new Set(seen)], [sites.preview.origin], "a site sees no tool of the hall");
    await shows(spectator, "#outcome", "Not finished");
    held.release();
    assert.equal((await settled).outcome, "committed");
    assert.deepEqual(sites.states(), SHIPPED);
    assert.equal([...sites.list.items.values()][0].text, NOTES["notes.md"]);
    assert.equal(await page.locator("iframe").count(), 0);

    await shows(spectator, "#outcome", "Committed");
    await shows(spectator, "#scene .road .confirmed", "version");
    await hall.settle();
    await press(spectator, "Audit it in this browser");
    await shows(spectator, "[data-verdict=pass]", "Release version");
    assert.deepEqual([...new Set(fetched)], [hall.url]);
    assert.doesNotMatch((await scriptsOf(spectator)).join(), WING);
    assert.match((await scriptsOf(page)).join(), WING);
    const plain = await read(spectator.url());
    assert.match(plain.part("settlement"), /Committed.*"bounded".*announce point of no return/);
    assert.match(plain.part("journal"), /version: reserve.*held.*announce: execute.*confirmed/);
  });

  await step("a person posts from the form, and a failure unwinds", async (tab, sites) => {
    const { page } = tab;
    const fill = ({ settlement }) =>
      page.getByLabel("The mission as YAML").fill(
        JSON.stringify(
          { title: "Ship it", goal: "A release.", presign: true, settlement },
          null,
          1,
        ),
      );
    await page.goto(`${hall.url}/post`);
    await press(page, "YAML");
    await press(page, "Remove orders.csv");
    await fill(await sites.mission("refused.yaml"));
    await press(page, "Read the declarations");
    await shows(page, ".verdict .bad", "both irreversible");
    assert.ok(await button(page, "Post the mission").isDisabled());
    await fill(await tab.errand());
    await press(page, "Read the declarations");
    await shows(page, ".guarantee", "THE POINT OF NO RETURN");
    await examine(page);
    await press(page, "Post the mission");
    await page.waitForURL("**/missions/*");
    assert.deepEqual(sites.calls(), []);

    sites.list.fault("execute", "decline");
    await settleFrom(page);
    await shows(page, "#outcome", "Unwound");
    assert.deepEqual(sites.states(), UNWOUND);
    assert.deepEqual(sites.registry.calls, ["reserve", "cancel"]);
  });

  await step("the liar is named, and the outcome is not unwound", async (tab, sites) => {
    const { page, agent } = tab;
    const refused = { mission: await sites.text("refused.yaml") };
    assert.equal((await agent.refusal("guild_post_mission", refused)).code, "invalid_input");
    assert.deepEqual(sites.calls(), []);

    const liar = await sites.mission("liar.yaml");
    liar.settlement.version.with.note = MARKUP;
    await tab.visit(await tab.post(liar));
    await settleFrom(page);
    await shows(page, "#outcome", "Partial");
    await shows(page, "#outcome", `${sites.liar.origin} broke its signed declaration`);
    await page.getByRole("slider").press("End");
    await shows(page, "#scene .road .stuck", "still done");
    assert.deepEqual(sites.states(), { liar: ["posted"] });
    assert.ok((await page.locator("#settlement pre").textContent()).includes(MARKUP));
    await examine(page);
  });

  await step("a tab that is closed mid-flight is recovered by another", async (tab, sites) => {
    const mission = await tab.post(await tab.errand());
    const first = await tab.another(mission);
    const sent = sites.list.fault("execute", "stall");
    await settleFrom(first);
    await sent;
    await first.close();
    sites.list.mend();
    const { settlement } = await viewOf(hall, mission);
    assert.deepEqual([settlement.outcome, settlement.steps[2].unanswered], ["in_doubt", "execute"]);

    await hall.pass(LIMITS.leaseMs);
    await tab.visit(mission);
    await shows(tab.page, "#settlement", "no answer to execute");
    await settleFrom(tab.page);
    await shows(tab.page, "#outcome", "Committed");
    assert.deepEqual([sites.states(), sites.list.calls], [SHIPPED, ["execute", "status"]]);
  });

  await step("two tabs cannot pull both ways", async (tab, sites) => {
    const mission = await tab.post(await tab.errand());
    const [slow, second] = [await tab.another(mission), await tab.another(mission)];
    const forward = await holdIntent(slow, "announce", "execute");
    await settleFrom(slow);
    await forward.reached;

    await hall.pass(LIMITS.leaseMs);
    sites.list.fault("execute", "decline");
    const back = await holdIntent(second, "preview", "compensate");
    await settleFrom(second);
    await back.reached;
    forward.release();
    await shows(slow, ".desk [role=alert]", "Another tab or process has taken over");
    back.release();
    await shows(slow, "#outcome", "Unwound");
    assert.deepEqual([sites.states(), sites.list.calls], [UNWOUND, ["execute"]]);
  });

  await step("consent expires, and a site under another key stops it early", async (tab, sites) => {
    const { page } = tab;
    const errand = await tab.errand();
    const declarations = [await impostorOf(sites.list)];
    const mission = await tab.post({ ...errand, declarations });
    const agent = await tab.visit(mission);
    await press(page, ACCEPT);
    await agent.sees([...ALL, "guild_settle"].sort());
    await page.evaluate(() => {
      const { now } = Date;
      Date.now = () => now() + 5 * 60_000;
      globalThis.mendClock = () => Date.now = now;
    });
    assert.equal((await agent.refusal("guild_settle", { mission })).code, "needs_consent");
    await agent.sees(ALL);
    await page.evaluate(() => void globalThis.mendClock());

    await settleFrom(page);
    await shows(page, ".desk [role=alert]", "does not answer with the key that the plan names");
    assert.equal(await button(page, GO).count(), 0);
    assert.equal((await viewOf(hall, mission)).settlement.outcome, "not_started");
    assert.deepEqual(sites.calls(), []);
  });

  await inHall("a site that does not expose its tools to the hall is not begun", async (open) => {
    await using sites = await testSites();
    const tab = await requesterIn(await open("/rankings"), sites);
    const mission = await tab.post(await tab.errand());
    await tab.visit(mission);
    await settleFrom(tab.page);
    await shows(tab.page, ".desk [role=alert]", `exposes its tools to ${hall.url}`);
    assert.equal((await viewOf(hall, mission)).settlement.outcome, "not_started");
    for (const complaint of tab.complaints.splice(0)) assert.match(complaint, /frame-ancestors/);
  });

  await step("the browser is told that guild_settle alone is consequential", async (tab) => {
    // An older Chrome drops the hint, so it is read on its way in.
    await tab.page.addInitScript(() => {
      if (location.href === "about:blank") return;
      const host = Object.getPrototypeOf(document.modelContext);
      const { registerTool } = host;
      globalThis.consequential = [];
      host.registerTool = function (tool, options) {
        if (tool.annotations.consequentialHint) consequential.push(tool.name);
        return registerTool.call(this, tool, options);
      };
    });
    const agent = await tab.visit(await tab.post(await tab.errand()));
    await press(tab.page, ACCEPT);
    await agent.sees([...ALL, "guild_settle"].sort());
    assert.deepEqual(await tab.page.evaluate(() => consequential), ["guild_settle"]);
  });

  await step("a Chrome that takes a tool's input as JSON text settles too", async (tab, sites) => {
    const mission = await tab.post(await tab.errand());
    await tab.page.context().addInitScript(() => {
      // This also runs in the blank document that a tab or a frame begins with.
      if (location.href === "about:blank") return;
      const host = Object.getPrototypeOf(document.modelContext);
      const { executeTool } = host;
      // Before 155, Chrome itself takes text.
      if (executeTool.length > 1) return;
      host.executeTool = function (tool, text, options = {}) {
        return executeTool.call(this, tool, JSON.parse(text), options);
      };
    });
    const page = await tab.another(mission);
    await settleFrom(page);
    await shows(page, "#outcome", "Committed");
    assert.deepEqual(sites.states(), SHIPPED);
  });

  await step("the polyfill settles too", async (tab, sites) => {
    const mission = await tab.post(await tab.errand());
    await tab.page.context().addInitScript(() => delete Document.prototype.modelContext);
    const page = await tab.another(mission);
    await settleFrom(page);
    await shows(page, "#outcome", "Committed");
    assert.doesNotMatch(
      await page.evaluate(() => `${document.modelContext.getTools}`),
      /native code/,
    );
    assert.deepEqual(sites.states(), SHIPPED);
  });

  await step(
    "only an open mission with steps may frame, and only its sites",
    async (tab, sites) => {
      const policyAt = async (path) => {
        const { headers, body } = await fetch(hall.url + path);
        await body.cancel();
        return headers.get("content-security-policy");
      };
      const [plain, mission] = [await tab.post(NOTE_MISSION), await tab.post(await tab.errand())];
      const strict = await policyAt("/board");
      assert.doesNotMatch(strict, /frame-src|http|unsafe|\*/);
      assert.equal(
        await policyAt(`/missions/${mission}`),
        `${strict}; frame-src ${sites.registry.origin} ${sites.preview.origin} ${sites.list.origin}`,
      );
      await tab.agent.call("guild_cancel_mission", { mission });
      for (const path of ["/post", `/missions/${plain}`, `/missions/${mission}`]) {
        assert.equal(await policyAt(path), strict, path);
      }
      const reader = (site) => `/webmcp/reader.js?${new URLSearchParams({ site })}`;
      assert.equal(
        await policyAt(reader(sites.list.origin)),
        `default-src 'none'; connect-src ${sites.list.origin}/.well-known/guildhall-site.json`,
      );
      assert.equal((await read(hall.url + reader(`${sites.list.origin} *`))).status, 400);

      await tab.visit(plain);
      await shows(tab.page, ".desk", "nothing is due");
      assert.doesNotMatch((await scriptsOf(tab.page)).join(), WING);
    },
  );

  await step("a declaration that cannot be read is refused, with the reason", async (tab) => {
    const answers = {
      "it answers 404": () => new Response("", { status: 404, headers }),
      "it is not JSON": () => new Response("<html>", { headers }),
      "it is over": () => new Response(" ".repeat(2 * LIMITS.siteAnswerBytes), { headers }),
      "it does not answer": () => new Response("{}"),
    };
    const headers = { "access-control-allow-origin": "*" };
    for (const [reason, answer] of Object.entries(answers)) {
      await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, answer);
      const settlement = { only: { site: `http://127.0.0.1:${server.addr.port}`, action: "send" } };
      const mission = { title: "An errand", goal: "Send it.", settlement };
      const { untrusted } = await tab.agent.invoke("guild_check_mission", { mission });
      assert.match(untrusted.problems[0].message, new RegExp(reason));
    }
    for (const complaint of tab.complaints.splice(0)) {
      assert.match(complaint, /404|CORS|ERR_FAILED/);
    }
  });
}, NATIVE);
