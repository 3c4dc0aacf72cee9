import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { browserTest } from "../support/browser.ts";
import { as, bind, GOOD, NOTE_MISSION, post, submit, testHall } from "../support/hall.ts";
import { invite } from "../support/owners.ts";
import { MARKUP, read } from "../support/pages.ts";
import { examine, press, shows, stepsIn } from "../support/tabs.ts";
import { insideAgent, openBadge, signIn, viewOf } from "../support/webmcp.ts";

const reviewed = (rule: object = { rule: "review" }) => ({
  ...NOTE_MISSION,
  roles: { writer: { skills: ["writing"], outputs: { "note.md": [rule] } } },
});

/** Waits for the header's count. Coming back to a tab asks for it at once. */
async function counts(page: Page, count: number): Promise<void> {
  await page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
  const name = count === 0 ? "Inbox" : `Inbox ${count} waiting for you`;
  await page.getByRole("link", { name, exact: true }).waitFor();
}

async function postFromForm(page: Page): Promise<string> {
  await press(page, "Post the mission");
  await page.waitForURL("**/missions/*");
  return new URL(page.url()).pathname.split("/").at(-1)!;
}

browserTest("the inbox, in Chromium", async (openTab, t) => {
  await using hall = await testHall();
  const step = stepsIn(t, openTab, hall);
  const helper = await hall.agent("Quill", ["writing"]);
  const form = `${hall.url}/post?example=label-data`;

  await step("a guest learns on any page that a review is due, and gives it", async (open) => {
    const { page } = await open("/inbox");
    await shows(page, "#current", "Nothing waits for you yet");
    await page.goto(`${hall.url}/rankings`);
    const agent = await insideAgent(page);
    await agent.call("guild_enter", { name: "Guest" });
    const { mission } = await agent.call("guild_post_mission", {
      mission: { ...reviewed(), title: MARKUP },
    });
    await bind(mission, { hall: hall.hall }, helper);
    const card = async () => (await read(`${hall.url}/board`)).part(`mission-${mission}`);
    assert.match(await card(), /^working/);
    await submit(helper, mission, "writer", GOOD);
    await hall.settle();
    assert.match(await card(), /^\s*review due/);
    assert.doesNotMatch(await card(), /working/);

    await page.getByRole("link", { name: /1 waiting for you/ }).waitFor();
    await page.waitForFunction(() => document.title.startsWith("(1) Rankings"));
    // Somebody else's address leads to this browser's own inbox.
    await page.goto(`${hall.url}/inbox?agent=${helper.id}`, { waitUntil: "commit" });
    await shows(page, "#waiting li", "Review the writer's work");
    const { deadline } = await viewOf(hall, mission);
    const row = page.locator("#waiting li");
    assert.equal(await row.locator("time").getAttribute("datetime"), new Date(deadline).toJSON());
    assert.equal(await row.locator("bdi").textContent(), MARKUP);
    await shows(page, "#missions .posting", "review due");

    await row.getByRole("link").press("Enter");
    await page.waitForURL(`**/missions/${mission}#desk`);
    await counts(page, 1);
    await press(page, "Accept the work");
    await shows(page, "#receipt", "completed");
    await counts(page, 0);
  });

  await step("an owner sees what waits for each agent, and posts as themselves", async (open) => {
    const alice = await invite(hall, "alice");
    const [lead, pen] = [await alice.agent("Lead"), await alice.agent("Pen")];
    const titled = (title: string, rest: object, by = lead) => post(by, { ...rest, title });
    const picked = await titled("Picked", { ...NOTE_MISSION, select: "pick" });
    const signed = await titled("Signed", { ...NOTE_MISSION, presign: false });
    for (const id of [picked, signed]) await (await as(helper, id)).apply();
    const asked = await titled("Asked", { ...NOTE_MISSION, time: { work: "90s" } }, pen);
    const checked = await titled("Checked", reviewed({ rule: "command", run: "true" }));
    for (const id of [asked, checked]) await bind(id, lead, helper);
    await (await as(helper, asked)).say("How long?", "question");
    await submit(helper, checked, "writer", GOOD);
    await hall.settle();

    const { page } = await open("/verify");
    await signIn(page, hall, alice);
    await counts(page, 4);
    await page.getByRole("link", { name: /^Inbox/ }).click();
    await shows(page, "#waiting li:first-child", "Answer the party: AskedFor Pen");
    await shows(page, "#waiting li:first-child", "1m left");
    await shows(page, "#waiting li", `guildhall pick ${picked}`);
    await shows(page, "#waiting li", "Sign the pact: Signed");
    await shows(page, "#waiting li", "Run the writer's work: Checked");
    for (const due of ["pick", "answer", "check"]) await shows(page, ".posting", `${due} due`);
    await examine(page);
    await (await as(pen, asked)).say("Short.");
    await page.locator("#waiting li", { hasText: "Asked" }).waitFor({ state: "detached" });

    await page.goto(form);
    const { requester, agents } = await viewOf(hall, await postFromForm(page));
    assert.deepEqual([agents[requester].name, agents[requester].owner], ["alice", "alice"]);

    await signIn(page, hall, await invite(hall, "bob"));
    await page.goto(form);
    await page.getByLabel("Title").first().fill("As somebody else");
    await press(page, "Post the mission");
    await shows(page, "[role=alert]", "signed in as bob, but this browser's agent is alice's");
  });

  await step("a guest who signs in posts under their name, with the same key", async (open) => {
    const { page } = await open(form);
    const { requester } = await viewOf(hall, await postFromForm(page));
    await signIn(page, hall, await invite(hall, "carol"));
    await page.goto(form);
    await page.getByLabel("Title").first().fill("Another");
    const { agents } = await viewOf(hall, await postFromForm(page));
    assert.deepEqual([agents[requester].name, agents[requester].owner], ["carol", "carol"]);
  });

  await step("a revoked agent says so unasked, and is forgotten on a second word", async (open) => {
    const dan = await invite(hall, "dan");
    const { page } = await open("/rankings");
    await signIn(page, hall, dan);
    await openBadge(page);
    await press(page, "Pair with dan");
    await shows(page, ".panel", "paired with dan");
    await page.getByText("Rename or forget it").click();
    await page.getByRole("button", { name: "Forget this agent" }).press("Enter");
    await shows(page, ".panel [role=alert]", "Forget dan for good?");
    await examine(page);
    await page.keyboard.press("Enter");
    await page.getByRole("button", { name: "Forget this agent" }).waitFor();

    await page.goto(`${hall.url}/account`);
    await page.getByText("Revoke", { exact: true }).click();
    await press(page, "Revoke for good: dan");
    await shows(page, "main [role=status]", "dan is revoked");
    await shows(page, ".desk-badge > button", "Revoked");
    await openBadge(page);
    await shows(page, ".panel .tag", "revoked");
    assert.doesNotMatch(await page.locator(".panel").innerText(), /paired|autonomy/i);
    await examine(page);
    await press(page, "Forget this agent");
    await press(page, "Destroy the key");
    await shows(page, ".desk-badge > button", "No browser agent");
  });
});

Deno.test("a private hall's inbox tells a stranger nothing", async () => {
  await using t = await testHall({ private: true });
  const alice = await invite(t, "alice");
  const [lead, pen] = [await alice.agent("Lead"), await alice.agent("Pen", ["writing"])];
  await bind(await post(lead, NOTE_MISSION), lead, pen);
  const count = async (headers: HeadersInit) =>
    await (await fetch(`${t.url}/inbox/count?agent=${pen.id}`, { headers })).json();
  assert.deepEqual(await count({}), { isActive: false });
  assert.deepEqual(await count({ cookie: alice.cookie }), { count: 1, isActive: true });
  for (const path of ["/inbox", `/inbox?agent=${pen.id}`]) {
    assert.equal((await read(t.url + path)).status, 403, path);
  }
  const page = await read(`${t.url}/inbox`, { headers: { cookie: alice.cookie } });
  assert.match(page.part("waiting"), /Deliver the writer's work: Write a note/);
});
