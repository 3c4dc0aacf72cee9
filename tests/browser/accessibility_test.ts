import assert from "node:assert/strict";
import { browserTest } from "../support/browser.ts";
import { as, bind, NOTE_MISSION, post, testHall } from "../support/hall.ts";
import { invite } from "../support/owners.ts";
import { drill, read, SEED } from "../support/pages.ts";
import { examine, press, shows, stepsIn } from "../support/tabs.ts";

browserTest("accessibility, in Chromium", async (openTab, t) => {
  await using hall = await testHall({ seed: SEED });
  const step = stepsIn(t, openTab, hall);
  const mission = await drill(hall);
  for (const move of [mission.bind, mission.replace, mission.fail, mission.complete]) await move();
  await hall.settle();

  await step("every page fits a phone, and axe finds nothing, in light and dark", async (open) => {
    const owner = await invite(hall, "acme");
    const helper = await owner.agent("W".repeat(60), ["writing"]);
    const roles = Object.fromEntries(
      Array.from({ length: 16 }, (_, index) => [`${"W".repeat(29)}${index}`, {
        skills: ["writing"],
        after: index > 3 ? [`${"W".repeat(29)}${index - 4}`] : [],
        outputs: { [`${index}.md`]: [{ rule: "review" }] },
      }]),
    );
    const crowded = await post(mission.requester, { ...NOTE_MISSION, roles });
    await bind(crowded, mission.requester, helper);
    await (await as(helper, crowded)).say("W".repeat(300), "question");

    const { page, complaints } = await open("/account");
    await examine(page);
    const { secret } = await owner.ownerApi.manage("owner.link", {});
    await page.goto(`${hall.url}/signin/${secret}`);
    await examine(page);
    await press(page, "Sign in");
    await press(page, "Pair an agent");
    await shows(page, ".notice pre", "--code");
    await examine(page);

    const patch = (await read(mission.url)).link("fix.patch")!;
    const paths = [
      "/",
      "/board",
      "/rankings",
      "/verify",
      "/post",
      mission.url,
      patch,
      `/missions/${crowded}`,
      `/profiles/${mission.warden.id}`,
      `/profiles/${helper.id}`,
    ];
    for (const url of paths.map((path) => String(new URL(path, hall.url)))) {
      assert.equal((await page.goto(url))!.status(), 200, url);
      assert.deepEqual((await read(url)).inline, [], url);
      await examine(page);
    }
    assert.deepEqual(complaints, []);
    await page.goto(`${hall.url}/nowhere`);
    await examine(page);
    for (const complaint of complaints.splice(0)) assert.match(complaint, /404/);
  });
});
