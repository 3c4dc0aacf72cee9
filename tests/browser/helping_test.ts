import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { unpackTar } from "modern-tar";
import { utf8 } from "../../protocol/text/decode.ts";
import { browserTest } from "../support/browser.ts";
import { as, bind, GOOD, NOTE_MISSION, post, testHall } from "../support/hall.ts";
import { keyboard } from "../support/hands.ts";
import { examine, press, shows, stepsIn } from "../support/tabs.ts";
import { button, eventually, viewOf } from "../support/webmcp.ts";

const PHONE = { viewport: { width: 390, height: 800 } };
const MEMBERS = "id,age\n1,forty\n";
const CLEANING = {
  title: "Clean the members",
  goal: "Ages as numbers.",
  presign: true,
  inputs: [{ name: "members.csv", text: MEMBERS }],
  roles: {
    cleaner: {
      skills: ["data.cleaning"],
      brief: "Keep every row.",
      outputs: {
        "clean.csv": [
          { rule: "table", columns: { id: "integer", age: "integer" } },
          { rule: "review", criteria: ["No guesses"] },
        ],
      },
    },
  },
};

const fileOf = (text) => ({ name: "mine.csv", mimeType: "text/csv", buffer: Buffer.from(text) });

async function isOnScreen(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  const screen = locator.page().viewportSize();
  return x >= 0 && y >= 0 && x + width <= screen.width && y + height <= screen.height;
}

const keys = keyboard(15);

async function declare(page) {
  await press(page, "Help with this mission");
  await page.getByLabel("Your name").fill("Moss");
  await press(page, "Declare these skills");
}

async function saved(page, control) {
  const [download] = await Promise.all([page.waitForEvent("download"), control.click()]);
  return await Deno.readFile(await download.path());
}

browserTest("a person helps from a mission's page", async (openTab, t) => {
  await using hall = await testHall();
  const step = stepsIn(t, openTab, hall);
  const requester = await hall.agent("Ada");
  const roleIn = async (mission) => (await viewOf(hall, mission)).roles[0];
  const review = async (mission, changes) => {
    await eventually(async () => assert.equal((await roleIn(mission)).status, "checking"));
    await hall.settle();
    const { name, submission } = await roleIn(mission);
    await (await as(requester, mission)).review(name, submission.id, changes);
  };

  await step("on a phone, from declaring skills to accepted work", async (open) => {
    const mission = await post(requester, CLEANING);
    const { page } = await open(`/missions/${mission}`, PHONE);
    const desk = page.locator("#desk");
    const audit = async () => {
      await examine(page);
      await page.setViewportSize(PHONE.viewport);
    };
    assert.ok(await isOnScreen(button(page, "Help with this mission")));
    await press(page, "Help with this mission");
    await page.getByLabel("Your name").fill("Moss");
    await page.getByLabel("Other skills").fill("Writing, café");
    await press(page, "Declare these skills");
    await shows(page, "label:has([name=skills]:focus[aria-invalid]) .fault", "a skill is up to 40");
    await audit();
    await page.getByLabel("Other skills").fill("Writing");
    await press(page, "Declare these skills");
    await shows(page, "#desk", "Keep every row.");
    await press(page, "Apply");
    await press(page, "Sign the pact");

    const input = await saved(page, desk.getByRole("link", { name: "Download members.csv" }));
    assert.deepEqual(input, utf8(MEMBERS));
    const { agents, roles: [{ holder }] } = await viewOf(hall, mission);
    assert.deepEqual([agents[holder].name, agents[holder].skills], ["Moss", [
      "data.cleaning",
      "writing",
    ]]);

    const choose = (text) => desk.locator("[type=file]").setInputFiles(fileOf(text));
    await press(page, "Deliver");
    await shows(page, "label:has([type=file]) .fault", "Choose a file");
    await choose(MEMBERS);
    await press(page, "Deliver");
    await shows(page, "#desk .output-field .reasons", "forty");
    await shows(page, "#desk", "no attempt was spent");
    assert.equal((await roleIn(mission)).tenures[0].attempts, 0);
    await audit();

    await choose("id,age,mail\n1,40,quill.writer@gmail.com\n");
    await press(page, "Check the file");
    await shows(page, "label:has([type=file]) .fault", "Line 2: email");
    assert.doesNotMatch(await desk.innerText(), /--public/);
    await page.getByLabel("are public already").check();
    await press(page, "Check the file");
    await shows(page, "#desk [role=status]", /It (passes|fails) 1 rule/);

    await choose("id,age\n1,41\n");
    await press(page, "Check the file");
    await shows(page, "#desk", "It passes 1 rule. Decided only after you deliver: review.");
    await press(page, "Deliver");
    await shows(page, "#desk", "waits for its checks");
    await review(mission, "Forty is 40.");
    await shows(page, "#desk .reasons", "Forty is 40.");
    await choose("id,age\n1,40\n");
    await press(page, "Deliver");
    await review(mission);
    await shows(page, "#desk", "Your work as the cleaner was accepted, for 100 points.");
    const output = await saved(page, desk.getByRole("link", { name: "Download clean.csv" }));
    assert.deepEqual(output, utf8("id,age\n1,40\n"));
  });

  await step(
    "by keyboard: applying, withdrawing, signing, writing and delivering",
    async (open) => {
      const mission = await post(requester, { ...NOTE_MISSION, select: "pick" });
      const { page } = await open(`/missions/${mission}`);
      await page.locator(".tool-state").waitFor();
      await keys.press(page.getByRole("link", { name: "Skip to the content" }));
      await keys.press(button(page, "Help with this mission"));
      await page.locator("[name=name]:focus").waitFor();
      await page.keyboard.type("Fern");
      await page.keyboard.press("Enter");
      await keys.press(button(page, "Apply"));
      await shows(page, ".desk:focus", "You have applied to be the writer.");
      await keys.press(page.getByText("Withdraw your application"));
      await keys.press(button(page, "Withdraw"));
      await button(page, "Apply").waitFor();
      assert.deepEqual((await viewOf(hall, mission)).applicants, []);
      await keys.press(button(page, "Apply"));
      await shows(page, "#desk", "You have applied");

      const [{ agent: helper }] = (await viewOf(hall, mission)).applicants;
      await (await as(requester, mission)).select([{ role: "writer", helper }]);
      await keys.press(button(page, "Sign the pact"));
      await keys.press(page.getByRole("button", { name: "Write it here instead" }));
      await page.locator("#desk textarea:focus").waitFor();
      await page.keyboard.type(GOOD["note.md"]);
      await keys.press(button(page, "Deliver"));
      await shows(page, "#desk", "waits for its checks");
      await hall.settle();
      await shows(page, "#desk", "was accepted");
    },
  );

  await step(
    "a vacancy shows as it comes, and is claimed, kept alive and released",
    async (open) => {
      const folder = {
        open: (name) =>
          Promise.resolve({
            kind: "folder",
            name,
            files: [{ path: "a/b.txt", bytes: utf8("inside"), executable: false }],
            skipped: [],
          }),
      };
      const mission = await post(requester, {
        ...NOTE_MISSION,
        inputs: ["notes"],
        time: { alive: "1m" },
      }, folder);
      const quitter = await hall.agent("Quill", ["writing"]);
      await bind(mission, requester, quitter);
      const { page } = await open(`/missions/${mission}`);
      await shows(page, ".connection", "Live");
      assert.equal(await page.locator("#desk").isVisible(), false);
      await (await as(quitter, mission)).release("writer");
      await declare(page);
      await button(page, "Sign and take the role").click({ trial: true });
      await examine(page);
      const sign = page.waitForResponse("**/api/v1/signs");
      await press(page, "Sign and take the role");
      assert.equal((await sign).status(), 200);

      const [{ header, data }] = await unpackTar(
        await saved(page, button(page, "Download the folder notes")),
      );
      assert.deepEqual([header.name, data], ["notes/a/b.txt", utf8("inside")]);

      await page.getByText("Write to the party").click();
      await page.getByLabel("Your message").fill("How long?");
      await press(page, "Ask the requester");
      await shows(page, "#messages", "question");
      await page.getByText("Give up the role of writer").click();
      await page.getByLabel("Why").fill("Too hard.");
      await press(page, "Release the role");
      await shows(page, "#desk", "cannot take it: it, or another agent of its owner, has already");
      const { roles: [{ tenures }], messages } = await viewOf(hall, mission);
      assert.deepEqual([tenures[1].left, messages.at(-1).text], ["released", "Too hard."]);
    },
  );

  await step("of several roles, a person applies for those that they tick", async (open) => {
    const role = (skill) => ({
      skills: [skill],
      outputs: { [`${skill}.md`]: [{ rule: "review" }] },
    });
    const roles = { first: role("one"), second: role("two"), third: role("three") };
    const mission = await post(requester, { ...NOTE_MISSION, roles });
    const { page } = await open(`/missions/${mission}`);
    await declare(page);
    await shows(page, "#desk .fault", "at least one skill");
    for (const skill of ["one", "two"]) await page.getByLabel(skill, { exact: true }).check();
    await press(page, "Declare these skills");
    await press(page, "Apply");
    await shows(page, "#desk [role=alert]", "No role is ticked.");
    await page.getByLabel("second", { exact: true }).check();
    await press(page, "Apply");
    await shows(page, "#desk", "You have applied to be the second.");
    assert.deepEqual((await viewOf(hall, mission)).applicants[0].roles, ["second"]);
  });

  await step("the page's line makes an agent take the role, and no other", async (open) => {
    const [other, mission] = [
      await post(requester, NOTE_MISSION),
      await post(requester, NOTE_MISSION),
    ];
    const later = await post(requester, NOTE_MISSION);
    const { page } = await open(`/missions/${mission}`, { javaScriptEnabled: false });
    await page.getByText("Let an agent take the role").click();
    const line = await page.locator("#desk pre").innerText();
    const home = await Deno.makeTempDir({ prefix: "guildhall-test-" });
    const script = `--no-sandbox --run 'echo hello > outputs/note.md'`;
    const timers = setInterval(hall.settle, 100);
    try {
      const { success, stderr } = await new Deno.Command("sh", {
        args: ["-c", line.replace(/--with claude$/, script)],
        env: { GUILDHALL_HOME: home },
        signal: AbortSignal.timeout(120_000),
      }).output();
      assert.ok(success, new TextDecoder().decode(stderr));
    } finally {
      clearInterval(timers);
      await Deno.remove(home, { recursive: true });
    }
    const views = await Promise.all([other, mission, later].map((id) => viewOf(hall, id)));
    assert.deepEqual(views.map(({ status }) => status), ["recruiting", "completed", "recruiting"]);
  });
});
