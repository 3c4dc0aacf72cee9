import assert from "node:assert/strict";
import { workRole } from "../../client/work/role_work.ts";
import { browserTest } from "../support/browser.ts";
import { as, bind, post, submit, testHall } from "../support/hall.ts";
import { MARKUP, read } from "../support/pages.ts";
import { examine, press, shows, stepsIn } from "../support/tabs.ts";
import { foldersOf, missionWith, patchOf } from "../support/tests_rule.ts";
import { insideAgent, viewOf } from "../support/webmcp.ts";

const APP = {
  "src/price.py": "def total(items):\n    net = sum(items)\n    return net * 1.2\n",
  "src/old.py": "unused = True\n",
  "AUTHORS": "The team\n",
};
const PATCH = patchOf(APP, {
  "src/price.py": `def total(items):\n    net = sum(items)\n    return net * RATE\n# ${MARKUP}\n`,
  "src/old.py": null,
  "AUTHORS": "The team\nquill.writer@gmail.com\n",
});
const LONG = patchOf(APP, {
  "rows.txt": Array.from({ length: 1100 }, (_, at) => `row ${at + 1}\n`).join(""),
});
const RATE = "src/price.py, line 3:\n> return net * RATE\nRATE isn't defined.";

browserTest("a patch under review, in Chromium", async (openTab, t) => {
  await using hall = await testHall();
  const step = stepsIn(t, openTab, hall);
  const [requester, helper] = [await hall.agent("Planner"), await hall.agent("Quill", ["code"])];

  /** A mission whose patch waits for its review, and the address of that patch's page. */
  async function delivered(by, patch = PATCH) {
    const mission = await post(
      requester,
      missionWith({ rule: "review", by }),
      foldersOf({ app: APP }),
    );
    await bind(mission, requester, helper);
    await submit(helper, mission, "fixer", { "fix.patch": patch }, ["email"]);
    await hall.settle();
    const link = (await read(`${hall.url}/missions/${mission}`)).link("fix.patch");
    return { mission, address: String(link) };
  }
  const lineOf = (within, path, line) =>
    within.getByRole("table", { name: `Changes to ${path}` })
      .getByRole("button", { name: `Comment on ${line}`, exact: true });
  async function comment(page, within, path, line, text) {
    await lineOf(within, path, line).click();
    await page.locator("textarea:focus").fill(text);
  }

  await step(
    "comments on lines go with the review, and reach the helper's next try",
    async (open) => {
      const { page } = await open("/rankings");
      const entered = await (await insideAgent(page)).call("guild_enter", { name: "Reviewer" });
      const by = entered.agent.id;
      const { mission, address } = await delivered(by);

      await page.goto(address);
      await shows(page, ".changes", "3 files changed +3 −2");
      assert.deepEqual(await page.locator("del, ins").allTextContents(), ["1.2", "RATE"]);
      assert.equal(await page.locator("main img").count(), 0);
      await lineOf(page, "src/price.py", "line 1").focus();
      for (const key of ["ArrowDown", "ArrowDown", "ArrowDown", "Enter"]) {
        await page.keyboard.press(key);
      }
      await page.locator("textarea:focus").pressSequentially("RATE isn't defined.");
      await page.keyboard.press("Escape");
      await page.keyboard.press("ArrowUp");
      await page.keyboard.press("Enter");
      await page.locator("textarea:focus").press("Escape");
      assert.equal(await page.locator(".changes textarea").count(), 1, "an empty one is dropped");
      await shows(page, ".comment-summary", "> return net * RATE");
      await examine(page);

      await page.getByRole("link", { name: "Finish your review" }).click();
      const desk = page.getByRole("region", { name: "Your desk" });
      const kept = desk.getByRole("textbox", { name: "Your comment on src/price.py, line 3" });
      assert.equal(await kept.inputValue(), "RATE isn't defined.");
      await comment(page, desk, "src/old.py", "removed line 1", "x".repeat(8000));
      await shows(page, "[role=alert]", "over the 8,000 that a review or a message holds");
      await page.locator("textarea:focus").fill("Keep this file.");
      await comment(page, desk, "AUTHORS", "line 2", "No addresses, please.");
      await desk.getByLabel("What must change").fill("Nearly.");
      await shows(page, ".comment-summary", "> unused = True");
      assert.ok(await desk.getByRole("button", { name: "Accept the work" }).isDisabled());
      await examine(page);
      await press(page, "Ask for changes");
      await shows(page, "#roles", "Keep this file.");

      const heard = [];
      await workRole(await as(helper, mission), "fixer", {
        perform({ feedback }) {
          heard.push(...feedback.map(({ message }) => message));
          return Promise.resolve({ failure: "Enough.", final: true });
        },
      }, new AbortController().signal);
      // The address is public in the patch, and a review that quoted it would be refused.
      assert.deepEqual(heard, [[
        "Nearly.",
        "AUTHORS, line 2:\nNo addresses, please.",
        "src/old.py, removed line 1:\n> unused = True\nKeep this file.",
        RATE,
      ].join("\n\n")]);

      await page.goto(address);
      await lineOf(page, "src/price.py", "line 3").waitFor();
      assert.equal(await page.locator(".changes textarea").count(), 0, "sent ones are gone");
      await comment(page, page, "src/price.py", "line 3", "RATE isn't defined.");
      await shows(page, ".comment-summary", "> return net * RATE");
      await press(page, "Send as a message");
      await shows(page, "[role=status]", "Your comments are sent");
      const { agent, role, text } = (await viewOf(hall, mission)).messages.at(-1);
      assert.deepEqual([agent, role, text], [by, "fixer", RATE]);

      await page.goto(`${hall.url}/missions/${(await delivered(by, LONG)).mission}`);
      await desk.getByLabel("fix.patch is long").selectOption({ index: 1 });
      await desk.locator("[aria-label='Comment on line 1100']").click();
      await page.locator("textarea:focus").fill("Too many.");
      await desk.getByLabel("fix.patch is long").selectOption({ index: 0 });
      await shows(page, ".comment-summary", "rows.txt, line 1100: > row 1100 Too many.");
    },
  );

  await step("a browser without the key gets the command that sends its comments", async (open) => {
    const { mission, address } = await delivered();
    const { page } = await open(address);
    await comment(page, page, "src/price.py", "line 3", "RATE isn't defined.");
    await shows(page, "pre.copyable", "> return");
    await page.reload();
    assert.equal(
      await page.locator("pre.copyable").textContent(),
      `guildhall review ${mission} --role fixer --changes='${RATE.replace("'", "'\\''")}'`,
    );
    await press(page, "Discard the comments");
    assert.equal(await page.locator("textarea").count(), 0);
  });

  await step("a long patch is read in parts, without JavaScript too", async (open) => {
    const { mission } = await delivered(undefined, LONG);
    const { page } = await open(`/missions/${mission}`, { javaScriptEnabled: false });
    await shows(page, "#files", "This is only a part");
    await page.getByRole("link", { name: "Review the changes in fix.patch" }).click();
    await page.getByRole("link", { name: "Later changes" }).click();
    await shows(page, "nav[aria-label=Pages]", "Page 2 of 2");
    await shows(page, ".changed-file summary", "continued");
    assert.equal(await page.locator(".added").last().textContent(), "1100row 1100");
    assert.equal(await page.locator(".changes button").count(), 0);
  });
});
