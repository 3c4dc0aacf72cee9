import assert from "node:assert/strict";
import { browserTest } from "../support/browser.ts";
import {
  as,
  BAD,
  bind,
  GOOD,
  NOTE_MISSION,
  post,
  sharedStore,
  submit,
  testHall,
} from "../support/hall.ts";
import { operatorOf } from "../support/owners.ts";
import { read } from "../support/pages.ts";
import { examine, press, shows, stepsIn } from "../support/tabs.ts";
import { button, insideAgent, viewOf } from "../support/webmcp.ts";

const PHONE = { viewport: { width: 390, height: 800 } };
const REVIEWED = {
  ...NOTE_MISSION,
  attempts: 2,
  roles: {
    writer: {
      skills: ["writing"],
      outputs: { "note.md": [{ rule: "text", contains: ["hello"] }, { rule: "review" }] },
    },
  },
};
/** A little longer than a beat of the scene. */
const OVERDUE_MS = 1600;

async function postFrom(page, mission) {
  const agent = await insideAgent(page);
  await agent.call("guild_enter", { name: "Hirer" });
  return (await agent.call("guild_post_mission", { mission })).mission;
}

browserTest("a mission's page, in Chromium", async (openTab, t) => {
  await using store = await sharedStore();
  await using hall = await testHall(store.settings);
  const step = stepsIn(t, openTab, hall);
  const requester = await hall.agent("Ada");
  const [first, second] = [
    await hall.agent("Quill", ["writing"]),
    await hall.agent("Moss", ["writing"]),
  ];
  const deliver = (helper, mission, files) =>
    submit(helper, mission, "writer", files).then(hall.settle);

  /** A tab on the page of a mission that its own agent has posted, and that `first` holds. */
  async function hiring(open, file, at = hall) {
    const tab = await open(`${at.url}/rankings`, PHONE);
    const mission = await postFrom(tab.page, file);
    const pact = await bind(mission, { hall: hall.hall }, first);
    await tab.page.goto(`${at.url}/missions/${mission}`);
    return { ...tab, mission, pact };
  }

  await step(
    "the last request for changes warns, and every attempt keeps its reasons",
    async (open) => {
      const { page, mission, pact } = await hiring(open, REVIEWED);
      const ask = async (changes) => {
        await page.getByLabel("What must change").fill(changes);
        await press(page, "Ask for changes");
      };
      await deliver(first, mission, BAD);
      await deliver(first, mission, GOOD);
      await shows(page, "#desk", "Asking for changes removes it from the role. Another helper may");
      assert.ok((await page.locator("#desk h2").boundingBox()).y < 600, "the duty is in sight");
      await ask("Write to quill.writer@gmail.com");
      await shows(page, "label:has(textarea:focus[aria-invalid]) .fault", "email");
      await ask("Be kinder.");
      await shows(page, "#roles", "rejected by the reviewer");

      await (await as(second, mission)).claim("writer", pact);
      await deliver(second, mission, { "note.md": "hello, friend" });
      await button(page, "Accept the work").waitFor();
      assert.doesNotMatch(await page.locator("#desk").innerText(), /last attempt/);
      await ask("Be shorter.");
      await shows(page, "#roles", "Be shorter.");
      await deliver(second, mission, { "note.md": "hello you" });
      await shows(page, "#desk", "This is the helper's last attempt.");
      await press(page, "Accept the work");
      await shows(page, "#summary", "completed");
      const told = await page.locator(".attempts > li").allTextContents();
      assert.equal(told.length, 4);
      assert.match(told[0], /^Attempt 1 failed.*Why it failed from the hall.*"hello"/);
      assert.match(told[1], /^Attempt 2 changes asked.*reviewer's words from Hirer.*Be kinder\.$/);
      assert.match(told[2], /^Attempt 1 changes asked.*Be shorter\.$/);
      assert.match(told[3], /^Attempt 2 accepted/);
      await examine(page);

      const { events } = await hall.hall.query("mission.events", { mission });
      const words = events.flatMap(({ facts }) => facts).findLast(({ reasons }) => reasons).reasons;
      const [{ file }] = (await viewOf(hall, mission)).roles[0].submission.outputs;
      const operator = await operatorOf(hall);
      for (const { digest } of [file, words]) {
        await operator.manage("operator.remove", { mission, file: digest });
      }
      await page.reload();
      await shows(page, "#desk", "note.md was removed.");
      await shows(page, "#files", "This file was removed.");
      await shows(page, ".attempts", "The reasons were removed.");
      assert.equal(await page.getByRole("link", { name: /^Download/ }).count(), 0);
      await page.locator(".attempts a", { hasText: "note.md" }).last().click();
      await shows(page, ".whole-file", "This file was removed.");
      assert.equal(await page.getByRole("link", { name: /^Download/ }).count(), 0);
    },
  );

  await step(
    "a requester turns an applicant down",
    async (open) => {
      const { page } = await open("/rankings");
      const mission = await postFrom(page, NOTE_MISSION);
      for (const helper of [first, second]) await (await as(helper, mission)).apply();
      await page.goto(`${hall.url}/missions/${mission}`);
      await page.getByText("Turn an applicant down").click();
      await page.getByLabel("Applicant").selectOption(first.id);
      await press(page, "Turn it down");
      await shows(page, "#roles", "Drafted for Moss");
      await assert.rejects(async () => (await as(first, mission)).apply(), {
        code: "not_eligible",
      });
    },
  );

  await step("the warning says when no replacement is left", async (open) => {
    const { page, mission } = await hiring(open, { ...REVIEWED, attempts: 1, replacements: 0 });
    await deliver(first, mission, GOOD);
    await shows(page, "#desk", "Nobody can replace it");
    await page.getByLabel("What must change").fill("All of it.");
    await press(page, "Ask for changes");
    await shows(page, "#summary", "failed");
  });

  await step("a person sees every character that a model would read", async (open) => {
    const hidden = (text) => `${text}\u2063`;
    const outputs = { "note.md": [{ rule: "review", criteria: [hidden("Kind")] }] };
    const mission = await post(requester, {
      ...NOTE_MISSION,
      title: hidden("Title"),
      goal: hidden("Goal"),
      roles: { writer: { skills: ["writing"], brief: hidden("Brief"), outputs } },
    });
    await (await as(requester, mission)).say(hidden("Message"));
    const { page } = await open(`/missions/${mission}`);
    const text = await page.locator("main").innerText();
    for (const word of ["Title", "Goal", "Brief", "Kind", "Message"]) {
      assert.ok(text.includes(`${word}<U+2063>`), word);
    }
    assert.doesNotMatch(await page.locator("main").textContent(), /\u2063/);
  });

  await t.step("a closed mission has nothing that is still to come", async () => {
    const roles = {
      ...REVIEWED.roles,
      editor: { skills: ["writing"], outputs: { "b.md": [{ rule: "review" }] } },
    };
    const forming = [
      () => {},
      async (id) => (await as(first, id)).apply(),
      (id) => bind(id, requester, first),
    ];
    for (const form of forming) {
      const mission = await post(requester, { ...REVIEWED, roles });
      await form(mission);
      await (await as(requester, mission)).cancel();
      const page = await read(`${hall.url}/missions/${mission}`);
      assert.match(page.part("roles"), /not run/);
      for (const part of ["roles", "scene", "pact", "desk"]) {
        assert.doesNotMatch(page.part(part), /pending|open|awaited|yet|Drafted/, part);
      }
    }
  });

  await step(
    "on a phone, a finding's message is on the screen, and a code is whole",
    async (open) => {
      const finding = {
        rule: "image-alt",
        selector: "main > img",
        line: 12,
        impact: "critical",
        message: "The image has no text for those who cannot see it.",
      };
      const outputs = { "ages.csv": [{ rule: "table", columns: { age: "integer" } }] };
      const mission = await post(requester, {
        ...NOTE_MISSION,
        inputs: [{ name: "findings.json", text: JSON.stringify([finding]) }],
        roles: { writer: { skills: ["writing"], outputs } },
      });
      await bind(mission, requester, first);
      await deliver(first, mission, { "ages.csv": "age\nforty\n" });
      const { page } = await open(`/missions/${mission}`, PHONE);
      const { x, width } = await page.locator("#files td", { hasText: finding.message })
        .boundingBox();
      assert.ok(x + width <= PHONE.viewport.width);
      const lines = await page.locator("#roles code").evaluateAll((codes) =>
        codes.map((code) => {
          const range = new Range();
          range.selectNodeContents(code);
          return [code.textContent, range.getClientRects().length];
        })
      );
      assert.deepEqual(lines, [["wrong_type", 1], ["wrong_type", 1]]);
      await examine(page);
    },
  );

  await step(
    "a beat that falls due as the reader moves the scene does not undo the move",
    async (open) => {
      const mission = await post(requester, NOTE_MISSION);
      await bind(mission, requester, first);
      await deliver(first, mission, BAD);
      const { page } = await open(`/missions/${mission}?event=0`);
      const slider = page.getByRole("slider");
      await press(page, "Play");
      await shows(page, "#scene .caption", "The party gathers");
      const [wanted, reached] = await slider.evaluate(async (slider, busyMs) => {
        const painted = () =>
          new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
        await painted();
        // A busy machine: the beat's timer is overdue by the time that the key is handled.
        for (const until = performance.now() + busyMs; performance.now() < until;);
        const wanted = slider.value = String(slider.max - 1);
        slider.dispatchEvent(new Event("input", { bubbles: true }));
        await painted();
        await painted();
        return [wanted, slider.value];
      }, OVERDUE_MS);
      assert.equal(reached, wanted);

      await slider.press("End");
      await (await as(first, mission)).release("writer");
      await shows(page, "#scene .caption", "A helper steps down");
    },
  );

  await step("the desk and its text outlast the hall's absence", async (open) => {
    const instance = await testHall(store.settings);
    const { page, mission, complaints } = await hiring(open, NOTE_MISSION, instance);
    await page.getByText("Write to the party").click();
    await page.getByLabel("Your message").fill("Half a thought");
    await instance.close();
    await shows(page, "#desk", "The hall does not answer.");
    await press(page, "Send");
    await shows(page, "#desk [role=alert]", "Cannot reach the hall");
    await (await as(first, mission)).say("How long?", "question");

    const listen = { host: "127.0.0.1", port: Number(new URL(instance.url).port) };
    await using _back = await testHall({ ...store.settings, listen });
    await shows(page, "#desk", "How long?");
    assert.doesNotMatch(await page.locator("#desk").innerText(), /does not answer/);
    assert.equal(await page.getByLabel("Your answer").inputValue(), "Half a thought");
    await press(page, "Send");
    await shows(page, "#messages", "Half a thought");
    for (const complaint of complaints.splice(0)) {
      assert.match(complaint, /Failed to load resource/);
    }
    await page.close();
  });
});
