import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { accessibilityFaults, browserTest } from "../support/browser.ts";
import { consentSteps } from "../support/consent.ts";
import { as, submit, testHall } from "../support/hall.ts";
import { invite } from "../support/owners.ts";
import {
  AT_LOAD,
  button,
  eventually,
  GATED,
  hireAndHelp,
  insideAgent,
  MARKUP,
  reaches,
  REVIEWED,
  signIn,
  viewOf,
} from "../support/webmcp.ts";

async function posted(page, name) {
  await button(page, name).click({ timeout: 120_000 });
  await page.waitForURL("**/missions/*");
  return page.url().split("/").at(-1);
}

browserTest("in a browser with no WebMCP", async (openTab, t) => {
  // The scene's animation is dear where there is no GPU.
  const open = (url) => openTab(url, { reducedMotion: "reduce" });
  await using hall = await testHall({ live: true, party: "ready" });

  await hireAndHelp(t, open, hall, insideAgent);
  await consentSteps(t, open, hall, insideAgent);

  await t.step(
    "a person posts from the form, runs the mission and downloads the work",
    async () => {
      const { page, complaints } = await open(`${hall.url}/post?example=fix-test`);
      const desk = page.getByRole("region", { name: "Your desk" });
      await page.getByLabel("Title").fill(MARKUP);
      await page.getByText("A browser cannot run a command.").waitFor();
      await page.getByRole("link", { name: "Clean a table" }).click();
      await button(page, "Replace my draft").click();
      await button(page, "YAML").click();
      await page.getByLabel("The mission as YAML").fill(REVIEWED.replace("review", "reveiw"));
      await page.locator(".verdict").getByText('did you mean "review"').waitFor();
      assert.ok(await button(page, "Post the mission").isDisabled());
      await page.getByRole("button", { name: "line 6" }).click();
      assert.match(await page.evaluate(() => String(getSelection())), /^ +- \{ rule: reveiw.*\}$/);
      assert.deepEqual(await accessibilityFaults(page), []);

      await page.getByLabel("The mission as YAML").fill(REVIEWED);
      await button(page, "Form").click();
      await page.getByLabel("Title").fill(MARKUP);
      await page.getByLabel("Goal").fill("A kind note.");
      const upload = (text) =>
        page.getByLabel("Attach your files").setInputFiles({
          name: "mine.txt",
          mimeType: "text/plain",
          buffer: Buffer.from(text),
        });
      await upload("Write to quill.writer@gmail.com");
      await page.locator(".verdict .bad").getByText("mine.txt").first().waitFor();
      await upload("My notes");
      await button(page, "Remove orders.csv").click();
      await page.getByLabel("Who does the work").selectOption("pick");
      await page.getByText("Ready to post").waitFor();
      const mission = await posted(page, "Post the mission");
      const { posting } = await viewOf(hall, mission);
      assert.deepEqual([posting.title, posting.inputs.map(({ name }) => name)], [MARKUP, [
        "mine.txt",
      ]]);

      const [passed, helper] = [
        await hall.agent("Other", ["writing"]),
        await hall.agent(MARKUP, ["writing"]),
      ];
      for (const agent of [passed, helper]) await (await as(agent, mission)).apply();
      await desk.getByRole("combobox", { name: "writer" }).selectOption(helper.id);
      await button(page, "Choose this party").click();
      await button(page, "Sign the pact").click();
      await (await as(helper, mission)).accept((await viewOf(hall, mission)).pact.digest);
      await reaches(hall, mission, "working");

      await (await as(helper, mission)).say(`${MARKUP}?`, "question");
      await desk.getByText(`${MARKUP}?`).waitFor();
      assert.equal(await desk.locator("img, b").count(), 0);
      await desk.getByLabel("Your answer").fill("Keep it short.");
      await button(page, "Send").click();
      await desk.getByText("nothing is due").waitFor();
      const before = await viewOf(hall, mission);
      assert.equal(before.messages.at(-1).text, "Keep it short.");
      await desk.getByText("Grant more time").click();
      await button(page, "Grant").click();
      await eventually(async () =>
        assert.equal((await viewOf(hall, mission)).deadline, before.deadline + 3_600_000)
      );

      await submit(helper, mission, "writer", { "note.md": "A first try" });
      await desk.getByText("<b>Kind</b> words").waitFor();
      await desk.getByLabel("What must change").fill("Be kinder.");
      await button(page, "Ask for changes").click({ trial: true });
      assert.deepEqual(await accessibilityFaults(page), []);
      await button(page, "Ask for changes").click();
      await desk.getByText("nothing is due").waitFor();
      assert.equal(
        (await viewOf(hall, mission)).roles[0].submission.reasons[0].message,
        "Be kinder.",
      );
      await submit(helper, mission, "writer", { "note.md": "Kind words" });
      await button(page, "Accept the work").click();
      await desk.getByText("the accepted work").waitFor();
      await reaches(hall, mission, "completed");

      await page.reload();
      const [download] = await Promise.all([
        page.waitForEvent("download"),
        desk.getByRole("link", { name: "Download note.md" }).click(),
      ]);
      assert.equal(download.suggestedFilename(), "note.md");
      assert.equal(await Deno.readTextFile(await download.path()), "Kind words");
      assert.deepEqual(complaints, []);
      await page.close();
    },
  );

  await t.step("a visitor pastes a page, and the reference party audits it", async () => {
    const { page, complaints } = await open(`${hall.url}/verify`);
    // An address is no page, even if it is pasted before the page's script comes.
    const pasted = Promise.withResolvers();
    await page.route("**/client.js*", (route) => pasted.promise.then(() => route.continue()));
    await page.goto(hall.url, { waitUntil: "commit" });
    await page.getByLabel("The page's HTML").fill("https://example.com/about");
    pasted.resolve();
    await page.locator(".try").getByText("That is a page's address").waitFor();
    assert.ok(await button(page, "Send for the party").isDisabled());
    await page.getByLabel("The page's HTML").fill('<img src="mine.png"> quill.writer@gmail.com');
    const mission = await posted(page, "Send for the party");
    await page.getByRole("link", { name: "Download plan.json" }).first().waitFor({
      timeout: 120_000,
    });
    await reaches(hall, mission, "completed");
    const [{ file }] = (await viewOf(hall, mission)).roles[0].submission.outputs;
    assert.match(new TextDecoder().decode(await hall.hall.file(mission, file.digest)), /mine\.png/);
    assert.deepEqual(complaints, []);
    await page.close();
  });

  await t.step("in a private hall, a signed-in owner posts and cancels", async () => {
    await using closed = await testHall({ live: true, private: true });
    const owner = await invite(closed, "keeper");
    const { page, complaints } = await open(`${closed.url}/account`);
    await signIn(page, closed, owner);
    await page.goto(closed.url);
    const agent = await insideAgent(page);
    assert.equal(await page.locator(".try").count(), 0);
    await agent.call("guild_list_missions");
    assert.deepEqual(complaints, []);
    // The cookie lets a tool read, and never pairs for it.
    assert.match((await agent.refusal("guild_enter", { name: "Quill" })).next, /pair this browser/);
    await agent.call("guild_list_missions");
    await agent.sees(AT_LOAD);

    await page.goto(`${closed.url}/post?example=label-data`);
    complaints.length = 0;
    const mission = await posted(page, "Post the mission");
    await (await insideAgent(page)).sees(GATED);
    await page.locator(".desk").getByText("Cancel", { exact: true }).click();
    await button(page, "Cancel the mission").click();
    await reaches({ hall: owner.ownerApi }, mission, "cancelled");
    const { requester, agents } = await viewOf({ hall: owner.ownerApi }, mission);
    assert.equal(agents[requester].owner, "keeper");
    assert.deepEqual(complaints, []);
    await page.close();
  });
});
