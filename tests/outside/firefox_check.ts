// Drives the main pages in Debian's Firefox, at a private hall behind the nginx of docs/host.md:
// deno run -A tests/outside/firefox_check.ts
import assert from "node:assert/strict";
import { postTask } from "../support/batches.ts";
import { cliWorld } from "../support/cli.ts";
import { launchFirefox } from "../support/firefox.ts";
import { as, bind, GOOD, NOTE_MISSION, post, submit, testHall } from "../support/hall.ts";
import { invite, operatorOf } from "../support/owners.ts";
import { CLEAN_MEMBERS, SAVED_MEMBERS } from "../support/spreadsheets.ts";
import { press, shows } from "../support/tabs.ts";
import { httpsSite } from "./https_site.ts";

await using world = await cliWorld();
const site = httpsSite(world);
await using hall = await testHall({ private: true, publicUrl: new URL(site.origin), proxies: 1 });
await using _nginx = await site.proxyTo(hall.url);
// Asked for now, so that the scripts are built while Firefox starts.
const scripts = fetch(`${hall.url}/assets/client.js`).then((response) => response.text());
await using firefox = await launchFirefox(world.path("profile"), site.authority);
await scripts;

const [page] = firefox.pages();
const complaints = [];
// Firefox says this of each import that leaving a page cuts short. A script that the hall fails to
// give is seen by its status.
const CUT_SHORT = "error loading dynamically imported module";
page.on("pageerror", ({ message }) => message.startsWith(CUT_SHORT) || complaints.push(message));
page.on("response", (response) => {
  const [status, url] = [response.status(), response.url()];
  if (status >= 400 && url.includes("/assets/")) complaints.push(`${status} for ${url}`);
});
page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
const visit = (path) => page.goto(site.origin + path);

async function step(name, fn) {
  const beganAt = performance.now();
  await fn().catch(async (error) => {
    console.error(`${page.url()} shows:\n${await page.locator("body").innerText()}`, complaints);
    throw error;
  });
  assert.deepEqual(complaints, [], name);
  console.log(`${name} (${((performance.now() - beganAt) / 1000).toFixed(1)} s)`);
}

const bob = await invite(hall, "bob");
const [lead, helper] = [
  await bob.agent("Lead"),
  await bob.agent("Tidy", ["data.cleaning", "writing"]),
];
let mission;

await step("A link signs in, and Home loads its compressed script and its fonts", async () => {
  const { secret } = await (await operatorOf(hall)).manage("operator.invite", { name: "alice" });
  await visit(`/signin/${secret}?next=/`);
  await press(page, "Sign in");
  await shows(page, "#current", "No mission has been posted yet");
  await shows(page, ".connection", "Live");
  const { fonts, loads } = await page.evaluate(async () => ({
    fonts: [...await document.fonts.ready].map(({ status }) => status),
    loads: performance.getEntriesByType("resource").map((load) => load.toJSON()),
  }));
  assert.deepEqual(new Set(fonts), new Set(["loaded"]));
  const script = loads.find(({ name }) => name.includes("/client.js"));
  assert.ok(script.encodedBodySize < script.decodedBodySize);
});

await step("A spreadsheet is posted from the form, with a review", async () => {
  await visit("/post");
  await shows(page, ".verdict[aria-busy=false]", "This runs on the example's data");
  const members = await world.write("members.csv", SAVED_MEMBERS.plain);
  await page.getByLabel("Attach your files").setInputFiles(members);
  await shows(page, ".outcomes", "members.csv replaces");
  await page.getByLabel("Another rule").selectOption("review");
  await press(page, "Add a rule");
  await shows(page, ".verdict[aria-busy=false]", "Ready to post");
  await press(page, "Post the mission");
  await shows(page, ".connection", "Live");
  mission = new URL(page.url()).pathname.split("/").at(-1);
});

await step("The mission's page follows it live, and the inbox leads to the review", async () => {
  await (await as(helper, mission)).apply();
  const { pact, posting } = await helper.hall.query("mission.get", { mission });
  await (await as(helper, mission)).accept(pact.digest);
  await shows(page, "#roles", "Tidy");
  const [{ name, outputs }] = posting.roles;
  await submit(helper, mission, name, { [outputs[0].name]: CLEAN_MEMBERS });
  await hall.settle();
  await shows(page, "#files", "2023-02-14");
  await page.getByRole("link", { name: /^Inbox/ }).click();
  await page.locator("#waiting li", { hasText: "Review" }).getByRole("link").click();
  await press(page, "Accept the work");
  await shows(page, "#receipt", "The mission is completed");
  await shows(page, "#scene .caption", "The reward is given");
  await hall.settle();
});

await step("Verify passes its dossier, and names a file that was altered", async () => {
  await visit(`/verify?mission=${mission}`);
  await press(page, "Use this hall's dossier");
  await shows(page, "[data-verdict=pass]", "members.csv");
  await press(page, "Edit a delivered file");
  await shows(page, "[data-verdict=fail]", /The content of \S+\.csv does not match/);
});

await step("The board searches, and Back puts its box right", async () => {
  await post(lead, { ...NOTE_MISSION, title: "Café menus" });
  await visit("/board?text=members");
  await shows(page, ".connection", "Live");
  await page.getByRole("searchbox").fill("cafe");
  await press(page, "Search");
  await shows(page, ".posting", "Café menus");
  await page.evaluate(() => history.back());
  await shows(page, ".posting", "members.csv");
  await page.waitForFunction(() => document.querySelector("[type=search]").value === "members");
});

await step("A batch's page keeps current", async () => {
  const [first, second] = [await postTask(lead, 0), await postTask(lead, 1)];
  await bind(first, lead, helper);
  await visit(`/batches/${lead.id}/chores`);
  await shows(page, ".connection", "Live");
  await submit(helper, first, "writer", GOOD);
  await (await as(lead, second)).cancel();
  await hall.settle();
  await shows(page, "tr", /task-0.*completed/);
  await shows(page, "tr", /task-1.*cancelled/);
});

console.log(`The main pages work in Firefox ${firefox.browser().version()}, behind nginx.`);
