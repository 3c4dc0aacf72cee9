import assert from "node:assert/strict";
import { browserTest } from "../support/browser.ts";
import { testHall } from "../support/hall.ts";
import { keyboard } from "../support/hands.ts";
import { MEMBER_COLUMNS, SAVED_MEMBERS, upload } from "../support/spreadsheets.ts";
import { examine, press, shows, stepsIn } from "../support/tabs.ts";
import { button, MARKUP, viewOf } from "../support/webmcp.ts";

const PHONE = { viewport: { width: 390, height: 800 } };

const attach = (page, content = SAVED_MEMBERS.plain, name = "members.csv") =>
  page.getByLabel("Attach your files").setInputFiles(upload(name, content));
const group = (page, name) => page.getByRole("group", { name, exact: true });
const column = (page, name) => page.locator(`.column[data-label="${name}"]`);
const verdict = (page, text) => shows(page, ".verdict[aria-busy=false]", text);

async function posted(page) {
  await page.waitForURL("**/missions/*");
  return page.url().split("/").at(-1);
}

browserTest("posting without YAML", async (openTab, t) => {
  await using hall = await testHall();
  const step = stepsIn(t, openTab, hall);
  const count = async () => (await hall.hall.query("mission.list", {})).missions.length;

  await step("my file replaces the example's, and its rules are edited in a form", async (open) => {
    const { page } = await open("/post");
    await verdict(page, "This runs on the example's data: orders.csv");
    await verdict(page, "No active helper fits cleaner");
    for (const skill of ["data.cleaning", "data.cleaning", "writing"]) {
      const { id } = await hall.agent("Helper", [skill]);
      await hall.hall.query("agent.wait", { agent: id, timeoutMs: 0 });
    }

    await attach(page, "PK\x03\x04\0\0", "members.xlsx");
    await shows(page, ".outcomes .bad", "It is a workbook");
    await verdict(page, "This is still the example's data");
    assert.ok(await button(page, "Post the mission").isDisabled());

    const saved = SAVED_MEMBERS["as UTF-16 with tabs"];
    await attach(page, saved);
    await shows(page, ".outcomes", "members.csv replaces the example's orders.csv");
    await verdict(page, "2 active helpers would fit");
    await verdict(page, "UTF-16");
    assert.equal(await column(page, "joined").getByLabel("Type").inputValue(), "date");
    await examine(page);

    await press(page, "Remove the Covers rule");
    await verdict(page, "No rule reads the input");
    await page.getByLabel("Another rule").selectOption("covers");
    await press(page, "Add a rule");
    await group(page, "Covers rule").getByLabel("No other rows").check();
    await column(page, "fee").getByText("Conditions").click();
    await column(page, "fee").getByLabel("Least").fill("0");
    await press(page, "Remove the column active");

    await press(page, "YAML");
    const yaml = page.getByLabel("The mission as YAML");
    const text = await yaml.inputValue();
    assert.match(text, /fee: \{ type: number, min: 0 \}/);
    assert.doesNotMatch(text, /order/i);
    await yaml.fill(text.replace("Clean members.csv", "Tidy the club's list"));
    await press(page, "Form");
    assert.equal(await page.getByLabel("Title").inputValue(), "Tidy the club's list");

    await press(page, "Post the mission");
    const mission = await posted(page);
    const { inputs, roles: [{ outputs: [{ rules }] }] } = (await viewOf(hall, mission)).posting;
    assert.deepEqual(inputs.map(({ name }) => name), ["members.csv"]);
    assert.deepEqual(await hall.hall.file(mission, inputs[0].file.digest), new Uint8Array(saved));
    const { active: _, ...kept } = MEMBER_COLUMNS;
    assert.deepEqual(rules, [
      { rule: "table", key: "member_no", columns: { ...kept, fee: { type: "number", min: 0 } } },
      { rule: "covers", source: "members.csv", key: "member_no", exact: true },
    ]);
  });

  await step("a draft survives a reload, and an example asks first", async (open) => {
    const { page } = await open("/post");
    const title = page.getByLabel("Title");
    await attach(page);
    await shows(page, ".outcomes", "replaces");
    await title.fill(MARKUP);
    await verdict(page, "Ready to post");
    await page.reload();
    await shows(page, ".start", `This is your draft “${MARKUP}”`);
    await verdict(page, "Ready to post");

    await page.getByRole("link", { name: "Label data" }).click();
    await shows(page, ".start", "Replace your draft");
    await press(page, "Keep my draft");
    await shows(page, ".start", "as you left it");
    assert.equal(await title.inputValue(), MARKUP);
    assert.deepEqual(await page.locator(".attachment code").allInnerTexts(), ["members.csv"]);

    await page.getByRole("link", { name: "Label data" }).click();
    await press(page, "Replace my draft");
    await shows(page, ".attachment", "tickets.csv");
    assert.equal(await title.inputValue(), "Label the support tickets");
  });

  await step("no second click posts a duplicate", async (open) => {
    const { page, complaints } = await open("/post");
    const before = await count();
    await attach(page);
    await verdict(page, "Ready to post");
    // The hall takes the post, and the page never hears of it.
    const taken = Promise.withResolvers();
    await page.route("**/api/v1/commands", (route) => taken.resolve(route.fetch()), { times: 1 });
    await button(page, "Post the mission").dblclick();
    await taken.promise;
    await page.reload();
    await button(page, "Post the mission").dblclick();
    const mission = await posted(page);
    await page.goBack();
    await shows(page, ".act", "This mission is posted");
    assert.equal(await button(page, "Post the mission").count(), 0);
    assert.equal(await count(), before + 1);
    for (const complaint of complaints.splice(0)) assert.match(complaint, /status of 40\d/);

    await press(page, "Make a copy to post");
    await press(page, "Post the mission");
    assert.notEqual(await posted(page), mission);
    assert.equal(await count(), before + 2);
  });

  await step("on a phone, each fault is by its field, and names a control", async (open) => {
    const { page } = await open("/post", PHONE);
    await attach(page, "id,contact\n1,quill.writer@gmail.com\n");
    await shows(page, ".attachment .fault", "members.csv holds an email address, on line 2");
    await press(page, "These email addresses may be public");
    await verdict(page, "Ready to post");

    await page.getByLabel("Title").fill("");
    await page.getByLabel("Time to do the work").fill("soon");
    await verdict(page, "2 faults to mend");
    for (const name of ["Title", "Time to do the work"]) {
      await page.locator(".verdict").getByRole("button", { name, exact: true }).click();
      const { label, gap, isInView } = await page.evaluate(() => {
        const field = document.activeElement;
        const fault = document.getElementById(field.getAttribute("aria-describedby"))
          .querySelector(".fault").getBoundingClientRect();
        const { top, bottom } = field.getBoundingClientRect();
        const isInView = top >= 0 && fault.bottom <= innerHeight;
        return { label: field.labels[0].textContent, gap: fault.top - bottom, isInView };
      });
      assert.deepEqual([label, gap >= 0 && gap < 16, isInView], [name, true, true]);
    }
    await examine(page);
    await press(page, "YAML");
    await verdict(page, "title: is missing");
  });

  await step("by keyboard, the focus stays where the form changed", async (open) => {
    const { page } = await open("/post");
    const keys = keyboard(60);
    const focusIn = (place) => page.locator(`${place}:focus-within`).waitFor();
    await keys.type(column(page, "item").getByLabel("Column", { exact: true }), "product");
    await page.keyboard.press("Tab");
    await column(page, "product").locator("select:focus").waitFor();
    await keys.press(button(page, "Remove the column product"));
    await focusIn(".column-list");
    await keys.press(button(page, "Add a column"));
    await focusIn('.column[data-label="column"]');
    await keys.type(column(page, "column").getByLabel("Column", { exact: true }), "state");
    await page.keyboard.press("Enter");
    await shows(page, ".column .remark", "state is taken");
    await keys.press(button(page, "Remove the Covers rule"));
    await focusIn(".output");
    await keys.press(button(page, "Add a role"));
    await focusIn('[data-label="Role helper"]');
    await verdict(page, "helper delivers result.md");
  });

  await step("a browser that stores no draft says so, and posts once", async (open) => {
    const { page } = await open("/verify");
    await page.addInitScript(() => {
      const { open } = IDBFactory.prototype;
      IDBFactory.prototype.open = function (name, ...rest) {
        if (name === "guildhall-draft") throw new DOMException("Refused", "SecurityError");
        return open.call(this, name, ...rest);
      };
    });
    await page.goto(`${hall.url}/post`);
    const before = await count();
    await page.getByLabel("Title").fill("Not kept");
    await shows(page, ".start", "would not store your draft");
    await button(page, "Post the mission").dblclick();
    await posted(page);
    assert.equal(await count(), before + 1);
  });
});
