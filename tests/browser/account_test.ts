import assert from "node:assert/strict";
import { postTask } from "../support/batches.ts";
import { browserTest, type Tab } from "../support/browser.ts";
import { testHall } from "../support/hall.ts";
import { invite, operatorOf } from "../support/owners.ts";
import { MARKUP, read } from "../support/pages.ts";
import { examine, press, shows, stepsIn } from "../support/tabs.ts";
import { openBadge, signIn } from "../support/webmcp.ts";

/** A refused form keeps its status, which the browser's console mentions. */
function expectRefusals({ complaints }: Tab): void {
  for (const complaint of complaints.splice(0)) assert.match(complaint, /status of 4\d\d/);
}

browserTest("running a hall, in Chromium", async (openTab, t) => {
  await using hall = await testHall({ private: true });
  const step = stepsIn(t, openTab, hall);
  const operator = await operatorOf(hall);
  const linkFor = async (name: string): Promise<string> =>
    `/signin/${(await operator.manage("operator.invite", { name, again: true })).secret}`;
  const asOperator = async (open: typeof openTab, javaScriptEnabled: boolean): Promise<Tab> => {
    const tab = await open(await linkFor("operator"), { javaScriptEnabled });
    await shows(tab.page, "h1", "Sign in as operator");
    await press(tab.page, "Sign in");
    return tab;
  };

  await step("a mistake stays in its form, and a reload does nothing twice", async (open) => {
    const tab = await asOperator(open, false);
    const { page } = tab;
    const name = page.getByLabel("Name", { exact: true });
    const refuses = async (typed: string, words: string): Promise<void> => {
      await name.fill(typed);
      await name.press("Enter");
      await shows(page, "#invite [role=alert]", words);
      assert.equal(await name.inputValue(), typed);
      assert.equal(await name.getAttribute("aria-invalid"), "true");
    };
    await refuses("José", 'Try "jose"');
    await page.locator("#invited:focus").waitFor();
    await refuses(MARKUP, MARKUP);
    await refuses("  ", "Give the owner a name");

    await name.fill("Jose");
    await press(page, "Invite");
    await shows(page, "main [role=status]", "Send this to jose");
    const link = await page.locator(".notice pre").innerText();
    assert.equal((await page.reload())!.status(), 200);
    assert.equal(await page.locator("main .notice").count(), 0);
    await refuses("jose", "press New link");
    assert.doesNotMatch(await page.locator("#invite").innerText(), /--again/);
    await press(page, "New link: jose");
    await shows(page, "main [role=status]", "Send this to jose");
    assert.notEqual(await page.locator(".notice pre").innerText(), link);

    await press(page, "Pair an agent");
    await shows(page, ".notice pre", "--name NAME --skills SKILLS --code");
    for (const path of ["/board", "/rankings"]) {
      await page.goto(hall.url + path);
      await page.getByRole("textbox", { name: "Skill" }).fill("two; skills?");
      await page.keyboard.press("Enter");
      assert.equal(await page.getByRole("textbox", { name: "Skill" }).inputValue(), "two; skills?");
    }

    await page.goto(`${hall.url}/account`);
    await page.context().clearCookies();
    await press(page, "Pair an agent");
    await shows(page, "[role=alert]", "you are no longer signed in");
    expectRefusals(tab);
  });

  await step("the operator dismisses an owner, whose browser learns of it", async (open) => {
    const eve = await invite(hall, "eve");
    const hers = await open("/account");
    await signIn(hers.page, hall, eve);
    await hers.page.reload();
    assert.equal(await hers.page.locator("#owners, #invite").count(), 0);
    await openBadge(hers.page);
    await press(hers.page, "Pair with eve");
    await shows(hers.page, ".panel", "paired with eve");

    const tab = await asOperator(open, true);
    const { page } = tab;
    await page.getByLabel("Name", { exact: true }).fill("José");
    await press(page, "Invite");
    await shows(page, "#invite [role=alert]", "jose");
    await page.getByLabel("Dismiss eve").press("Enter");
    await shows(page, "#owners [open]", "revokes 1 agent");
    await examine(page);
    await press(page, "Dismiss for good: eve");
    await shows(page, "main [role=status]", "eve is dismissed, and 1 agent revoked");
    await shows(page, "#owners li", "eve dismissed");
    assert.equal(await page.getByLabel(/Dismiss (eve|operator)$/).count(), 0);

    await hers.page.reload();
    await shows(hers.page, ".desk-badge > button", "Revoked");

    for (let index = 10; index < 40; index++) await linkFor(`many-${index}`);
    await page.reload();
    await page.getByRole("link", { name: "More owners" }).click();
    await shows(page, "#owners li", "many-39");
    [tab, hers].forEach(expectRefusals);
  });

  await step("a used link says so, even if it is used while its page is open", async (open) => {
    const link = await linkFor("fay");
    const [first, second] = [await open(link), await open(link)];
    await shows(first.page, "h1", "You are invited");
    await press(first.page, "Sign in");
    await shows(first.page, "h1", "fay");
    await press(second.page, "Sign in");
    await shows(second.page, "h1", "This link no longer works");
    await examine(second.page);
    await first.page.goto(hall.url + link);
    await shows(first.page, "main", "You are signed in already, as fay");
    assert.doesNotMatch(await first.page.locator("main").innerText(), /invited/);
    expectRefusals(second);
  });

  await step("the link that hire prints speaks of the batch, and not of owners", async (open) => {
    const requester = await (await invite(hall, "local-1a2b")).agent("Requester");
    await postTask(requester, 0);
    const link = `${await linkFor("local-1a2b")}?next=/batches/${requester.id}/chores`;
    const { page } = await open(link);
    await shows(page, "h1", "Open the batch chores");
    assert.doesNotMatch(await page.locator("main").innerText(), /invited|owner|local-/);
    await examine(page);
    await press(page, "Sign in");
    await page.waitForURL("**/chores");
    assert.match((await read(hall.url + link)).part("main"), /guildhall status chores --web/);
  });
});
