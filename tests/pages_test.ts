import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { type DefaultTreeAdapterTypes as Html, parse } from "parse5";
import type { Page } from "playwright-core";
import { ReferenceParty } from "../actors/reference/party.ts";
import { Agent } from "../client/agent.ts";
import { islands, routes } from "../routes/(_shared)/table.ts";
import { accessibilityFaults, browserTest } from "./support/browser.ts";
import { as, bind, newSeed, post, submit, testHall } from "./support/hall.ts";

const MARKUP = `</title></head><img src=x onerror=alert(1)>"$&`;
const SEED = newSeed();
const WORK_MS = 10_000;
const REPORT = "# Changes\n\nMerged two stations.\n";

function missionFile(title: string, drill = false): unknown {
  return {
    title,
    goal: `Say what changed. ${MARKUP}`,
    drill,
    presign: true,
    time: { work: "10s" },
    inputs: [{ name: "a & b #1.csv", text: "id\n1\n" }],
    roles: {
      reporter: {
        skills: ["writing"],
        brief: MARKUP,
        outputs: { "report.md": [{ rule: "text", headings: ["Changes"] }, { rule: "review" }] },
      },
    },
  };
}

/** A drill, which a test takes forward a step at a time. Its first holder goes silent. */
async function drill(hall: Awaited<ReturnType<typeof testHall>>) {
  const requester = await hall.agent(MARKUP);
  const silent = await hall.agent("Quill", ["writing"]);
  // The hall labels its own agents by key, so the test borrows one.
  const signer = (await ReferenceParty.of(SEED))["signers"].get("Warden")!;
  const warden = await Agent.connect({ hall: hall.hall, signer, via: "http" });
  await warden.enter("Warden", ["writing"]);
  const mission = await post(requester, missionFile(MARKUP, true));
  const view = () => requester.hall.query("mission.get", { mission });
  const pact = async (): Promise<string> => (await view()).pact!.digest;
  const deliver = async (text: string): Promise<void> => {
    await submit(warden, mission, "reporter", { "report.md": text });
    await hall.settle();
  };
  return {
    url: new URL(`/missions/${mission}`, hall.url!),
    requester,
    pact,
    async bind(): Promise<void> {
      await bind(mission, requester, silent);
      await (await as(silent, mission)).say(MARKUP, "question");
    },
    async replace(): Promise<void> {
      await hall.pass(WORK_MS);
      await (await as(warden, mission)).claim("reporter", await pact());
    },
    fail: (): Promise<void> => deliver("No heading here.\n"),
    async complete(): Promise<void> {
      await deliver(REPORT);
      const { id } = (await view()).roles[0]!.submission!;
      await (await as(requester, mission)).review("reporter", id);
    },
  };
}

/** A page as a reader with no script has it. */
async function read(url: string | URL) {
  const response = await fetch(url);
  const nodes = descendants(parse(await response.text()));
  const attribute = (node: Html.Node, wanted: string): string | undefined =>
    "attrs" in node ? node.attrs.find(({ name }) => name === wanted)?.value : undefined;
  const named = (tag: string): Html.Node[] => nodes.filter(({ nodeName }) => nodeName === tag);
  return {
    status: response.status,
    headers: response.headers,
    texts: (tag: string): string[] => named(tag).map(textOf),
    part: (id: string): string => textOf(nodes.find((node) => attribute(node, "id") === id)!),
    link(text: string): URL | undefined {
      const anchor = named("a").find((node) => textOf(node) === text);
      return anchor && new URL(attribute(anchor, "href")!, url);
    },
  };
}

function descendants(node: Html.Node): Html.Node[] {
  return "childNodes" in node ? [node, ...node.childNodes.flatMap(descendants)] : [node];
}

function textOf(node: Html.Node): string {
  return descendants(node).map((leaf) => "value" in leaf ? leaf.value : "").join("");
}

function shows(page: Page, selector: string, text: string): Promise<void> {
  return page.locator(selector).filter({ hasText: text }).first().waitFor();
}

Deno.test("the table lists every route and island on disk", () => {
  const modulesIn = (folder: string): string[] =>
    readdirSync(fileURLToPath(new URL(`../${folder}`, import.meta.url)), { recursive: true })
      .map((path) => String(path).replaceAll("\\", "/"))
      .filter((path) => /(?<!_test)\.tsx?$/.test(path) && !path.includes("(_")).sort();
  assert.deepEqual(Object.keys(routes).sort(), modulesIn("routes"));
  assert.deepEqual(Object.keys(islands).sort(), modulesIn("islands"));
});

Deno.test("the board starts empty, and then filters and pages", async () => {
  await using hall = await testHall({ seed: SEED });
  assert.match((await read(hall.url!)).part("current"), /No mission has been posted yet/);

  const requester = await hall.agent("Ada");
  const titles = Array.from({ length: 22 }, (_, index) => `Job ${index}`);
  for (const title of titles) {
    const mission = await post(requester, missionFile(title));
    if (title === "Job 5") await (await as(requester, mission)).cancel();
    await hall.pass(1000);
  }
  const board = await read(hall.url!);
  assert.deepEqual(board.texts("h2"), titles.slice(2).reverse());
  assert.deepEqual((await read(board.link("cancelled")!)).texts("h2"), ["Job 5"]);
  assert.match((await read(board.link("failed")!)).part("current"), /no failed missions/);
  assert.deepEqual((await read(board.link("Job 9")!)).texts("h1"), ["Job 9"]);

  const older = await read((await read(board.link("recruiting")!)).link("Older missions")!);
  assert.deepEqual(older.texts("h2"), ["Job 0"]);
  assert.equal(older.link("Older missions"), undefined);
  assert.equal(older.link("Newest missions")!.search, "?status=recruiting");
});

Deno.test("a mission's page tells all of it with no script", async () => {
  await using hall = await testHall({ seed: SEED });
  const mission = await drill(hall);
  await mission.bind();
  await mission.replace();
  await mission.fail();
  const failed = (await read(mission.url)).part("roles");
  assert.match(failed, /Quill …\w{8} +defaulted: went silent.*Warden reference replacement/);
  assert.match(failed, /textrecomputedfail.*Why the last attempt failed.*Changes/);

  await mission.complete();
  const page = await read(mission.url);
  assert.deepEqual(page.texts("script"), []);
  assert.deepEqual(page.texts("title"), [`Drill: ${MARKUP} · Guildhall`]);
  assert.match(page.part("summary"), /completed drill/);
  assert.match(page.part("roles"), /textrecomputedpass.*reviewjudged by .*pass/);
  assert.ok(page.part("pact").includes(await mission.pact()));
  assert.match(page.part("pact"), /Presigned by.*Signed by.*Quill.*Signed later byWarden/);
  assert.ok(page.part("messages").endsWith(MARKUP));
  assert.match(page.part("story"), /went silent.*Warden reference signed the same pact/);
  assert.match(page.part("receipt"), /completed drill.*100 of 100 to Warden reference/);
  assert.match((await read(hall.url!)).part("current"), /completed drill.*Warden reference/);

  const download = async (text: string): Promise<string> => {
    const response = await fetch(page.link(text)!);
    assert.equal(response.status, 200, text);
    return await response.text();
  };
  assert.equal(await download("report.md"), REPORT);
  assert.equal(await download("a & b #1.csv"), "id\n1\n");
  assert.ok(JSON.parse(await download("the signed receipt")).signatures);
  assert.ok(JSON.parse(await download("the dossier")).events);
});

Deno.test("a refusal is a page with its status, under the same policy", async () => {
  await using hall = await testHall({ seed: SEED });
  const statuses = {
    "/nowhere": 404,
    [`/missions/${"a".repeat(20)}`]: 404,
    "/missions/short": 400,
    [`/?status=${encodeURIComponent(MARKUP)}`]: 400,
    "/?cursor=1": 400,
  };
  for (const [path, status] of Object.entries(statuses)) {
    const page = await read(new URL(path, hall.url!));
    assert.equal(page.status, status, path);
    assert.match(page.headers.get("content-security-policy")!, /default-src 'none'/);
    assert.ok(page.link("Go to the board"), path);
    assert.deepEqual([page.texts("script").length, page.texts("img").length], [0, 1], path);
  }
});

browserTest("a mission's page follows it live, and users' markup stays text", async (open) => {
  await using hall = await testHall({ seed: SEED });
  const mission = await drill(hall);
  const { page, complaints } = await open(mission.url);
  await shows(page, "[role=status]", "Live");
  const input = page.getByRole("link", { name: "a & b #1.csv" });
  await input.focus();

  await mission.bind();
  await shows(page, "#messages .prose", MARKUP);
  await mission.replace();
  await shows(page, "#roles", "defaulted: went silent");
  await mission.fail();
  await shows(page, "#roles", "Why the last attempt failed");
  assert.deepEqual(await accessibilityFaults(page), []);
  await mission.complete();
  await shows(page, "[role=status]", "The mission has closed");

  assert.equal(
    await page.locator("#current").textContent(),
    (await read(mission.url)).part("current"),
  );
  assert.ok(await input.evaluate((link) => link === document.activeElement), "the focus stayed");
  assert.equal(await page.locator("h1").textContent(), MARKUP);
  assert.equal(await page.locator("#summary bdi").textContent(), MARKUP);
  assert.equal(await page.locator("main img").count(), 0);
  assert.deepEqual(complaints, []);
});

browserTest(
  "a page catches up after a pause, and after the hall was out of reach",
  async (open) => {
    await using hall = await testHall({ seed: SEED });
    const mission = await drill(hall);
    const { page } = await open(mission.url);
    await page.getByRole("button", { name: "Pause" }).click();
    await shows(page, "[role=status]", "Paused");
    await mission.bind();

    await page.route("**/stream?*", (route) => route.fulfill({ status: 502 }));
    await page.getByRole("button", { name: "Resume" }).click();
    await shows(page, "[role=status]", "Reconnecting");
    assert.equal(await page.locator("#messages").count(), 0);
    await page.unrouteAll();
    await shows(page, "#messages", MARKUP);
  },
);

browserTest("the board keeps current, and every page suits a phone and the dark", async (open) => {
  await using hall = await testHall({ seed: SEED });
  const { page, complaints } = await open(hall.url!, { viewport: { width: 390, height: 800 } });
  await shows(page, "[role=status]", "Live");
  const mission = await drill(hall);
  for (const step of [mission.bind, mission.replace, mission.complete]) await step();
  await post(mission.requester, missionFile("W".repeat(80)));
  await shows(page, ".card", "completed");
  assert.deepEqual(complaints, []);

  for (const url of [hall.url!, mission.url, new URL("/nowhere", hall.url!)]) {
    await page.goto(String(url));
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390, String(url));
    for (const colorScheme of ["light", "dark"] as const) {
      await page.emulateMedia({ colorScheme });
      assert.deepEqual(await accessibilityFaults(page), [], `${url}, ${colorScheme}`);
    }
  }
});
