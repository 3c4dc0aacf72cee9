import assert from "node:assert/strict";
import { utf8 } from "../../protocol/text/decode.ts";
import { browserTest } from "../support/browser.ts";
import { as, bind, NOTE_MISSION, post, testHall } from "../support/hall.ts";
import { invite } from "../support/owners.ts";
import { MARKUP, read } from "../support/pages.ts";
import { examine, shows, stepsIn } from "../support/tabs.ts";

const SKILLS = ["writing", "editing"];

browserTest("rankings and profiles, in Chromium", async (openTab, t) => {
  await using hall = await testHall();
  const step = stepsIn(t, openTab, hall);
  const requester = await (await invite(hall, "acme")).agent("Planner");
  const quill = await (await invite(hall, "northwind")).agent("Quill", SKILLS);
  const [moss, mute] = [await hall.agent(MARKUP, SKILLS), await hall.agent("Mute", SKILLS)];

  /** The helper submits each of `texts` in turn, and reports `usage` with each. */
  async function work(helper, texts, usage, role = {}) {
    const roles = { writer: { ...NOTE_MISSION.roles.writer, ...role } };
    const mission = await post(requester, { ...NOTE_MISSION, rulesVersion: 2, roles });
    await bind(mission, requester, helper);
    for (const text of texts) {
      await hall.pass(5000);
      const outputs = [{ name: "note.md", bytes: utf8(text), public: [] }];
      await (await as(helper, mission)).submit("writer", outputs, usage);
      await hall.settle();
    }
    return mission;
  }
  await work(quill, ["hello"], { model: "large", costUsd: 0.9 }, { skills: SKILLS });
  await work(quill, ["hello"], { model: "large", costUsd: 0.7 }, { skills: SKILLS });
  await work(moss, ["hello"], { model: "small", costUsd: 0.1 });
  await work(moss, ["no", "hello"], { model: "small", costUsd: 0.1 });
  const single = await work(mute, ["hello"], undefined, { points: 1 });

  const cells = (page, name) =>
    page.locator("#stats").getByRole("row", { name }).getByRole("cell").allTextContents();

  await step("stats give the roles behind each figure, and never invent a cost", async (open) => {
    const { page } = await open("/rankings");
    assert.deepEqual(
      await cells(page, "Quill"),
      ["2 of 2 roles", "100% of 2 roles", "5s from 2 roles", "$0.80 from 2 roles"],
    );
    assert.deepEqual(
      await cells(page, "Mute"),
      ["1 of 1 role", "100% of 1 role", "5s from 1 role", "unknown from 0 roles"],
    );
    assert.deepEqual(
      await cells(page, /^All/),
      ["5 of 5 roles", "80% of 5 roles", "5s from 5 roles", "$0.475 from 4 roles"],
    );
    await shows(page, "#stats figcaption", "for want of a cost: 1 row.");
    assert.equal(await page.locator("main img").count(), 0);
    assert.deepEqual((await read(page.url())).inline, []);
    await examine(page);
  });

  await step("the plot puts the cheap to the left and the sure on top", async (open) => {
    const { page } = await open("/rankings", { javaScriptEnabled: false });
    await page.getByRole("link", { name: "by model" }).press("Enter");
    const plot = page.getByRole("img", {
      name: "Pass rate against cost. large: 100% of 2 roles, at $0.80",
    });
    await plot.waitFor();
    const area = await plot.locator(".tick line").evaluateAll((lines) => {
      const [bottom, top] = [lines[0], lines[4]].map((line) => line.getBoundingClientRect());
      return { x: top.x, y: top.y, width: top.width, height: bottom.y - top.y };
    });
    for (const [name, usd, rate] of [["large", 0.8, 1], ["small", 0.15, 0.5]]) {
      const dot = await plot.locator(".point", { hasText: name }).locator("circle").boundingBox();
      assert.ok(Math.abs(dot.x + dot.width / 2 - area.x - area.width * usd / 0.8) < 2, name);
      assert.ok(Math.abs(dot.y + dot.height / 2 - area.y - area.height * (1 - rate)) < 2, name);
    }
    await page.goto(`${hall.url}/rankings?skill=editing&by=model`);
    assert.deepEqual(await page.locator("#stats tbody th").allTextContents(), ["large"]);
    assert.equal((await read(`${hall.url}/rankings?by=colour`)).status, 400);
  });

  await step("the receipts behind a skill's standing add up to it", async (open) => {
    const { page } = await open("/rankings?skill=editing");
    await page.getByRole("link", { name: "75", exact: true }).click();
    await shows(page, "#receipts", "The shares of editing add up to 75 standing and 100 points.");
    assert.deepEqual(
      (await page.locator("#receipts .adds").allInnerTexts()).map((it) => it.split("\n")),
      [
        ["standing in editing +25", "points in editing +50"],
        ["standing in editing +50", "points in editing +50"],
      ],
    );
    await shows(
      page,
      "#receipts",
      "Its share of 50 standing and 100 points. The rest went to writing",
    );
    await examine(page);
  });

  await step("one of a thing is not a plural", async (open) => {
    const lone = await (await invite(hall, "lone")).agent("Lone", SKILLS);
    await (await as(lone, await post(lone, NOTE_MISSION))).cancel();
    await (await as(lone, await work(lone, []))).release("writer");
    await bind(await post(requester, NOTE_MISSION), requester, lone);
    for (let day = 0; day < 3; day++) await hall.pass(86_400_000);

    const { page } = await open(`/profiles/${lone.id}`);
    for (const name of ["1 default", "1 release", "1 mission posted", "0 points"]) {
      assert.equal(await page.getByRole("link", { name, exact: true }).count(), 1, name);
    }
    const paths = [lone, mute].map(({ id }) => `/profiles/${id}`);
    for (const path of [...paths, `/missions/${single}`, "/rankings", "/board", "/"]) {
      await page.goto(hall.url + path);
      const plural = /(?<![\w.,:+-])1 (?:more |older )?[a-z]{3,}s\b/g;
      assert.equal((await page.locator("main").textContent()).match(plural), null, path);
    }
  });
});
