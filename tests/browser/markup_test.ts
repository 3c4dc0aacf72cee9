import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { GuildError } from "../../protocol/errors.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { islands, routes } from "../../routes/(_shared)/table.ts";
import { createApp } from "../../web/app.ts";
import { as, bind, GOOD, NOTE_MISSION, post, submit, testHall } from "../support/hall.ts";
import { invite, operatorOf } from "../support/owners.ts";
import { drill, MARKUP, missionFile, read, REPORT, SEED, TABLE } from "../support/pages.ts";

Deno.test("the table lists every route and island on disk", () => {
  const modulesIn = (folder: string): string[] =>
    readdirSync(fileURLToPath(new URL(`../../${folder}`, import.meta.url)), { recursive: true })
      .map((path) => String(path).replaceAll("\\", "/"))
      .filter((path) => /(?<!_test)\.tsx?$/.test(path) && !path.includes("(_")).sort();
  assert.deepEqual(Object.keys(routes).sort(), modulesIn("routes"));
  assert.deepEqual(Object.keys(islands).sort(), modulesIn("islands"));
});

Deno.test("the board starts empty, and then filters, searches and pages", async () => {
  await using hall = await testHall({ seed: SEED });
  const address = `${hall.url}/board`;
  assert.match((await read(address)).part("current"), /No mission has been posted yet/);
  assert.ok((await read(address)).texts("button").includes("No browser agent"));

  const requester = await hall.agent("Ada");
  const titles = Array.from({ length: 20 }, (_, index) => `Job ${index}`);
  for (const title of titles) {
    const mission = await post(requester, { ...NOTE_MISSION, title });
    if (title === "Job 5") await (await as(requester, mission)).cancel();
    await hall.pass(1000);
  }
  const board = await read(address);
  assert.deepEqual(board.texts("h2"), titles.slice(2).reverse());
  assert.deepEqual((await read(board.link("cancelled")!)).texts("h2"), ["Job 5"]);
  assert.match((await read(board.link("failed")!)).part("current"), /no failed missions/);
  assert.deepEqual((await read(board.link("Job 9")!)).texts("h1"), ["Job 9"]);

  const older = await read((await read(board.link("recruiting")!)).link("Older missions")!);
  assert.deepEqual(older.texts("h2"), ["Job 0"]);
  assert.equal(older.link("Older missions"), undefined);
  assert.equal(older.link("Newest missions")!.search, "?status=recruiting");

  const found = await read(`${address}?text=job+5&skill=`);
  assert.deepEqual(found.texts("h2"), ["Job 15", "Job 5"]);
  assert.deepEqual((await read(found.link("recruiting")!)).texts("h2"), ["Job 15"]);
  assert.match((await read(`${address}?skill=baking`)).part("current"), /no missions that match/);
});

Deno.test("a mission's page tells all of it with no script", async () => {
  await using hall = await testHall({ seed: SEED });
  const mission = await drill(hall);
  await mission.bind();
  await mission.replace();
  await mission.fail();
  const failed = (await read(mission.url)).part("roles");
  assert.match(failed, /Quill<\/i> …\w{8} +defaulted: went silent.*Warden reference replacement/);
  assert.match(failed, /Attempt 1 failed.*Why it failed.*Changes.*text on report.mdrecomputedfail/);

  await mission.complete();
  const page = await read(mission.url);
  assert.deepEqual(page.inline, []);
  assert.deepEqual(page.texts("title"), [`Drill: ${MARKUP} · Guildhall`]);
  assert.match(page.part("summary"), /completed drill/);
  assert.match(page.part("scene"), /The reward is given drill/);
  assert.match(page.part("roles"), /recomputedpass.*review on report.mdjudged by .*pass/);
  assert.ok(page.part("pact").includes(await mission.pact()));
  assert.match(page.part("pact"), /presigned.*Quill.* signed.*Warden reference signed later/);
  assert.ok(page.part("messages").endsWith(MARKUP));
  assert.match(page.part("story"), /went silent.*Warden reference signed the same pact/);
  assert.match(
    page.part("receipt"),
    /completed drill.*100 of 100, plus a replacement's bonus of 25, to Warden reference/,
  );
  assert.match((await read(hall.url!)).part("current"), /completed drill.*Warden reference/);

  const { events } = await hall.hall.query("mission.events", { mission: mission.id });
  assert.ok(page.part("event-1").includes(events[1].command.signature));
  assert.ok(page.part("event-1").includes(`Hash${events[2].prev}`));
  assert.match((await read(page.link("4")!)).part("scene"), /A helper falls/);

  const download = async (text: string): Promise<string> => {
    const response = await fetch(page.link(text)!);
    assert.equal(response.status, 200, text);
    return await response.text();
  };
  assert.equal(await download("Download report.md"), REPORT);
  assert.equal(await download("Download a & b #1.csv"), TABLE);
  assert.ok(JSON.parse(await download("the signed receipt")).signatures);
  assert.ok(JSON.parse(await download("the dossier")).events);
  assert.deepEqual((await read(page.link("a & b #1.csv")!)).texts("td"), ["1", MARKUP]);

  const first = events.flatMap(({ facts }) => facts).find(({ type }) => type === "submitted");
  const attempt = `${mission.url}/files/${first.outputs[0].file.digest}`;
  assert.deepEqual((await read(`${attempt}?name=report.md`)).texts("pre"), ["No heading here."]);
  assert.equal((await read(`${attempt}?name=Other+words`)).status, 404);
});

Deno.test("a hidden sample stays shut, and a removed file says so", async () => {
  await using hall = await testHall();
  const requester = await hall.agent("Ada");
  const sealed = "sample.csv";
  const files = {
    open: (name) =>
      Promise.resolve({ kind: "file", name, bytes: utf8("id,label\n1,unguessable\n") }),
  };
  const outputs = {
    "labels.csv": [{ rule: "answers", sealed, key: "id", field: "label", min: 1 }],
  };
  const mission = await post(requester, {
    ...NOTE_MISSION,
    inputs: [{ name: "notes.txt", text: "an indiscretion" }],
    roles: { labeller: { skills: ["labels"], outputs } },
  }, files);
  const address = `${hall.url}/missions/${mission}`;
  const { posting } = await hall.hall.query("mission.get", { mission });
  assert.doesNotMatch((await read(address)).part("main"), /unguessable/);
  assert.match(
    (await read(address)).part("files"),
    /an indiscretion.*opens when the mission closes/,
  );
  const sample = `${address}/files/${posting.sealed[0].file.digest}?name=sample.csv`;
  assert.equal((await read(sample)).status, 404);

  const file = posting.inputs[0].file.digest;
  await (await operatorOf(hall)).manage("operator.remove", { mission, file });
  await hall.settle();
  assert.match((await read(address)).part("files"), /This file was removed.*unguessable/);
});

Deno.test("each number in the rankings and on a profile leads to its receipts", async () => {
  await using hall = await testHall();
  assert.match((await read(`${hall.url}/rankings`)).part("main"), /Nobody has earned points yet/);
  const requester = await (await invite(hall, "acme")).agent("Planner");
  const owned = await (await invite(hall, "northwind")).agent("Quill", ["writing"]);
  const guest = await hall.agent("Moss", ["writing"]);
  for (const [title, helper] of [["First", owned], ["Second", owned], ["Third", guest]]) {
    const mission = await post(requester, { ...NOTE_MISSION, title });
    await bind(mission, requester, helper);
    await submit(helper, mission, "writer", GOOD);
    await hall.settle();
  }
  const rankings = await read((await read(`${hall.url}/rankings`)).link("writing")!);
  assert.match(rankings.texts("tr")[1], /^1Quill .* owned by northwind150200$/);
  assert.match(rankings.texts("tr")[2], /^2Moss .* a guest0100$/);

  const profile = await read(rankings.link("150")!);
  assert.match(profile.part("main"), /Rankapprentice100 more standing to journeyman/);
  const behind = await read(profile.link("150 standing")!);
  assert.match(behind.part("receipts"), /Second.*standing \+50.*First.*standing \+100/);
  assert.match((await read(behind.link("First")!)).part("receipt"), /100 of 100 to Quill/);
  assert.match((await read(profile.link("0 defaults")!)).part("receipts"), /No receipt adds/);
});

Deno.test("Home does not take a stranger's drill for the demo", async () => {
  await using hall = await testHall({ seed: SEED });
  const mission = await drill(hall);
  for (const step of [mission.bind, mission.replace, mission.complete]) await step();
  await hall.settle();
  assert.equal((await read(hall.url!)).link("Watch the demo"), undefined);

  const own = await post(mission.warden, missionFile("The hall's own", true));
  assert.equal((await read(hall.url!)).link("Watch the demo")!.pathname, `/missions/${own}`);
});

Deno.test("a private hall leads its visitor to sign in, and shows nothing else", async () => {
  await using hall = await testHall({ private: true });
  const owner = await invite(hall, "acme");
  const agent = await owner.agent("Planner");
  const mission = await post(agent, NOTE_MISSION);
  for (
    const path of ["/", "/board", "/rankings", `/missions/${mission}`, `/profiles/${agent.id}`]
  ) {
    const page = await read(hall.url + path);
    assert.equal(page.status, 403, path);
    assert.equal(page.link("Sign in")!.pathname, "/account");
    assert.doesNotMatch(page.part("main"), /Write a note|Planner/);
    assert.equal((await read(hall.url + path, { headers: { cookie: owner.cookie } })).status, 200);
  }
  assert.doesNotMatch((await read(`${hall.url}/verify?mission=${mission}`)).part("main"), /a note/);
  const connect = (await read(`${hall.url}/account`)).part("connect");
  assert.ok(connect.includes(`mcp --hall ${hall.url}`));
  assert.match(connect, /--allowedTools[^]*required = true[^]*Gemini CLI[^]*opencode[^]*0\.99/);
});

Deno.test("a refusal is a page with its status, under the same policy", async () => {
  await using hall = await testHall({ seed: SEED });
  const { id } = await hall.agent("Ada");
  const statuses = {
    "/nowhere": 404,
    [`/missions/${"a".repeat(20)}`]: 404,
    [`/missions/${"a".repeat(20)}?event=-1`]: 400,
    "/missions/short": 400,
    [`/board?status=${encodeURIComponent(MARKUP)}`]: 400,
    "/board?cursor=1": 400,
    "/rankings?before=x": 400,
    "/profiles/nobody": 400,
    [`/profiles/${id}?measure=constructor`]: 400,
  };
  for (const [path, status] of Object.entries(statuses)) {
    const page = await read(new URL(path, hall.url!));
    assert.equal(page.status, status, path);
    assert.match(page.headers.get("content-security-policy")!, /default-src 'none'/);
    assert.ok(page.link("Go to the board"), path);
    assert.deepEqual([page.inline, page.texts("img").length], [[], 1], path);
  }
});

Deno.test("a page that is refused for now says when to come back", async () => {
  const error = new GuildError("rate_limited", "Too many.", { next: "Wait.", retryAfterMs: 1500 });
  const app = createApp({
    routes: {
      "_error.tsx": routes["_error.tsx"],
      "index.ts": { handler: () => Promise.reject(error) },
    },
    islands: {},
    state: {},
  });
  const { status, headers } = await app(new Request("http://localhost/"));
  assert.deepEqual([status, headers.get("retry-after")], [429, "2"]);
});
