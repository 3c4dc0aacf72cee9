import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { fileURLToPath } from "node:url";
import type { Page } from "playwright-core";
import { accessibilityFaults, browserTest } from "../support/browser.ts";
import { GOLDEN, GOLDEN_FOLDER } from "../support/golden.ts";
import { testHall } from "../support/hall.ts";
import { drill, MARKUP, SEED } from "../support/pages.ts";
import { examine, press, shows, stepsIn } from "../support/tabs.ts";

const DOSSIERS = fileURLToPath(GOLDEN_FOLDER);

/** The verdict of the audit that the page says it ran on `subject`. */
async function verdictOn(page: Page, subject: string): Promise<string | null> {
  await shows(page, ".findings > p", subject);
  return await page.locator("[data-verdict]").getAttribute("data-verdict");
}

browserTest("Verify, in Chromium", async (openTab, t) => {
  await using hall = await testHall({ seed: SEED });
  const step = stepsIn(t, openTab, hall);
  const mission = await drill(hall);
  for (const move of [mission.bind, mission.replace, mission.fail, mission.complete]) await move();
  await hall.settle();

  await step("the golden dossiers audit in the browser, and each forgery fails", async (open) => {
    const { page } = await open(`/verify?mission=${mission.id}`);
    const chooser = page.locator(".dropzone input:enabled");
    for (const [name, { expected: [verdict, outcome] }] of Object.entries(GOLDEN)) {
      await chooser.setInputFiles(`${DOSSIERS}${name}.json`);
      assert.equal(await verdictOn(page, `${name}.json`), verdict, name);
      await shows(page, "[data-verdict]", `: ${outcome}`);
    }
    await chooser.setInputFiles({
      name: "junk.json",
      mimeType: "application/json",
      buffer: Buffer.from(MARKUP),
    });
    assert.equal(await verdictOn(page, "junk.json"), "fail");

    await page.getByText("Require a hall's key").click();
    await page.getByPlaceholder("did:key").fill(hall.instance.key);
    await chooser.setInputFiles(`${DOSSIERS}drill.json`);
    await shows(page, "[data-verdict=fail]", "wrong_hall");

    await press(page, "Use this hall's dossier");
    assert.equal(await verdictOn(page, "This hall's dossier"), "pass");
    const caught = {
      "Edit a delivered file": "The content of report.md does not match its digest",
      "Flip a verdict": "bad_signature",
      "Drop an event": "at events[4]",
      "Move a clock": "at events[1]",
      "Inflate the reward": "receipt_differs",
      "Forge the log proof": "not_logged",
    };
    for (const [forgery, flaw] of Object.entries(caught)) {
      await press(page, forgery);
      await shows(page, "[data-verdict=fail]", flaw);
    }
    assert.deepEqual(await accessibilityFaults(page), []);
    await press(page, "Put it back");
    assert.equal(await verdictOn(page, "as it came"), "pass");
  });

  await step("a genuine receipt is told from a dossier, and from a forged one", async (open) => {
    const { page } = await open("/verify", { viewport: { width: 390, height: 800 } });
    const verdictOnReceipt = async (name, receipt) => {
      const buffer = Buffer.from(JSON.stringify(receipt));
      await page.locator(".dropzone input:enabled")
        .setInputFiles({ name, mimeType: "application/json", buffer });
      return await verdictOn(page, name);
    };
    const offer = page.getByRole("button", { name: "Audit its dossier from this hall" });
    const { receipt } = await hall.dossier(mission.id);
    assert.equal(await verdictOnReceipt("ours.json", receipt), "receipt");
    await shows(page, "[data-verdict]", "an audit needs the dossier");
    await page.waitForFunction(() =>
      document.querySelector(".findings button").getBoundingClientRect().bottom <= innerHeight
    );
    await examine(page);
    await offer.click();
    assert.equal(await verdictOn(page, "That receipt's dossier"), "pass");

    const foreign = JSON.parse(await Deno.readTextFile(`${DOSSIERS}drill.json`)).receipt;
    assert.equal(await verdictOnReceipt("theirs.json", foreign), "receipt");
    assert.equal(await offer.count(), 0);

    const payload = btoa(atob(receipt.payload).replace(/"earned":\d+/, '"earned":7'));
    assert.equal(await verdictOnReceipt("forged.json", { ...receipt, payload }), "fail");
    await shows(page, "[data-verdict]", "bad_signature");

    await page.getByText("Require a hall's key").click();
    await page.getByPlaceholder("did:key").fill(hall.instance.key);
    assert.equal(await verdictOnReceipt("pinned.json", foreign), "fail");
    await shows(page, "[data-verdict]", "wrong_hall");
  });
});
