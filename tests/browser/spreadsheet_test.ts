import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { browserTest } from "../support/browser.ts";
import { testHall } from "../support/hall.ts";
import { FINGER, keyboard, MOUSE } from "../support/hands.ts";
import { CLEAN_MEMBERS, SAVED_MEMBERS, upload } from "../support/spreadsheets.ts";
import { shows, stepsIn } from "../support/tabs.ts";
import { button, reaches } from "../support/webmcp.ts";

const WAYS = [
  ["by mouse", MOUSE, "with a byte order mark and CRLF", {}],
  ["by keyboard", keyboard(30), "with semicolons and decimal commas", {}],
  ["at 390 px", FINGER, "as UTF-16 with tabs", {
    viewport: { width: 390, height: 800 },
    hasTouch: true,
  }],
];

const link = (page, name) => page.getByRole("link", { name });

async function choose(hands, field, file) {
  const [chooser] = await Promise.all([
    field.page().waitForEvent("filechooser"),
    hands.press(field),
  ]);
  await chooser.setFiles(file);
}

async function download(hands, page, name) {
  const control = link(page.locator("#desk"), `Download ${name}`);
  const [saved] = await Promise.all([page.waitForEvent("download"), hands.press(control)]);
  return Buffer.from(await Deno.readFile(await saved.path()));
}

async function assertFits(page) {
  const width = await page.evaluate(() => document.documentElement.scrollWidth);
  assert.equal(width, page.viewportSize().width, page.url());
}

browserTest("a spreadsheet is posted in one browser and delivered in another", async (open, t) => {
  await using hall = await testHall({ live: true });
  const step = stepsIn(t, open, hall);

  for (const [way, hands, saving, options] of WAYS) {
    await step(way, async (open) => {
      const [title, members] = [`Members, ${way}`, SAVED_MEMBERS[saving]];
      const { page: asker } = await open("/", options);
      await hands.press(link(asker, "Post a mission").first());
      await choose(hands, asker.getByLabel("Attach your files"), upload("members.csv", members));
      await shows(asker, ".outcomes", "4 rows and 6 columns");
      await hands.type(asker.getByLabel("Title"), title);
      await hands.press(asker.locator('[data-label="fee"]').getByLabel("May be empty"));
      await hands.press(link(asker, "Skip to Check and post"));
      await shows(asker, ".verdict[aria-busy=false]", "Ready to post");
      await assertFits(asker);
      await hands.press(button(asker, "Post the mission"));
      await asker.waitForURL("**/missions/*");

      const { page: helper } = await open("/board", options);
      await hands.press(link(helper, title));
      await hands.press(button(helper, "Help with this mission"));
      await hands.type(helper.getByLabel("Your name"), "Moss");
      for (const name of ["Declare these skills", "Apply", "Sign the pact"]) {
        await hands.press(button(helper, name));
      }
      assert.deepEqual(await download(hands, helper, "members.csv"), members);
      const output = helper.locator("#desk [type=file]");
      await choose(hands, output, upload("members.csv", members));
      await hands.press(button(helper, "Check the file"));
      await shows(helper, "#desk .reasons", "14/02/2023");
      await assertFits(helper);
      // The rule takes an empty fee only because the requester ticked its box.
      const clean = CLEAN_MEMBERS.replace("7.25", "");
      await choose(hands, output, upload("clean.csv", clean));
      await hands.press(button(helper, "Deliver"));
      await shows(helper, "#desk", "was accepted");

      await reaches(hall, asker.url().split("/").at(-1), "completed");
      assert.equal(String(await download(hands, asker, "clean.csv")), clean);
      await assertFits(asker);
    });
  }
});
