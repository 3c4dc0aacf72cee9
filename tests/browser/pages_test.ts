import assert from "node:assert/strict";
import { accessibilityFaults, browserTest } from "../support/browser.ts";
import { post, testHall } from "../support/hall.ts";
import { drill, MARKUP, missionFile, read, SEED } from "../support/pages.ts";
import { press, scriptBytesOf, shows, stepsIn } from "../support/tabs.ts";

const BOARD_SCRIPT_BYTES = 40_000;
/** Past the drill's first deadline, and short of the replacement's. */
const DRILL_MS = 9000;
const TICK_MS = 100;

/**
 * The time for a hall and its own agents alike, so that a slow machine cannot make Warden late. It
 * stands until `start`, and then ticks, since a jump would be taken for an outage.
 */
function drillClock() {
  const real = Date.now;
  const posted = real();
  let [passed, timer] = [0, undefined];
  Date.now = () => posted + passed;
  return {
    start: () => timer = setInterval(() => passed = Math.min(DRILL_MS, passed + TICK_MS), TICK_MS),
    [Symbol.dispose]() {
      clearInterval(timer);
      Date.now = real;
    },
  };
}

// One browser, and nearly always one hall, since each new hall builds its scripts again.
browserTest("the pages, in Chromium", async (openTab, t) => {
  await using hall = await testHall({ seed: SEED });
  const step = stepsIn(t, openTab, hall);

  await step("a hall with no missions says so", async (open) => {
    const { page } = await open("/");
    await shows(page, "#current", "No mission has been posted yet");
    assert.deepEqual(await accessibilityFaults(page), []);
  });

  await step("Home shows the drill as it runs and closes, and replays it", async (open) => {
    using clock = drillClock();
    await using fresh = await testHall({ live: true, party: "drill", now: Date.now });
    const { page } = await open(fresh.url);
    await shows(page, "#scene .wide .bench.working", "planner");
    clock.start();
    await shows(page, "#scene .caption", "The reward is given");
    await shows(page, "#current .posting", "completed drill");
    await page.getByRole("link", { name: "Watch the demo" }).click();
    await page.locator("#scene .wide .reward.paid").first().waitFor({ state: "detached" });
    await shows(page, "#scene .wide .parchment", "The pact");
    assert.equal(new URL(page.url()).pathname, "/");
    await page.close();
  });

  const mission = await drill(hall);

  await step("a mission's page follows it live, and users' markup stays text", async (open) => {
    const { page } = await open(mission.url);
    await shows(page, ".connection", "Live");
    await page.locator("#event-0 summary").click();
    const input = page.getByRole("link", { name: "a & b #1.csv", exact: true });
    await input.focus();

    await mission.bind();
    await shows(page, "#messages .prose", MARKUP);
    await mission.replace();
    await shows(page, "#roles", "defaulted: went silent");
    await mission.fail();
    await shows(page, "#roles", "Why it failed");
    assert.deepEqual(await accessibilityFaults(page), []);
    await mission.complete();
    await hall.settle();
    await shows(page, ".connection", "The mission has closed");
    await shows(page, "#scene .caption", "The reward is given");

    assert.equal(
      await page.locator("#current").textContent(),
      (await read(mission.url)).part("current"),
    );
    assert.ok(await input.evaluate((link) => link === document.activeElement), "the focus stayed");
    assert.ok(await page.locator("#event-0 .evidence").isVisible(), "the card stayed turned");
    assert.equal(await page.locator("h1").textContent(), MARKUP);
    assert.equal(await page.locator("#summary bdi").textContent(), MARKUP);
    assert.equal(await page.locator("#files td").last().textContent(), MARKUP);
    assert.equal(await page.locator("#files .added [data-sign='+']").textContent(), MARKUP);
    assert.equal(await page.locator("main :is(img, i, script, th b)").count(), 0);

    // This button came with a live update.
    await press(page, "Audit it in this browser");
    await shows(page, "#receipt [data-verdict=pass]", MARKUP);
  });

  await step("the scene steps, scrubs and follows links, by keyboard", async (open) => {
    const { page } = await open(`${mission.url}?event=4`, { reducedMotion: "no-preference" });
    const moving = () =>
      page.evaluate(() =>
        document.getAnimations().map((it) => it.transitionProperty ?? it.animationName)
      );
    await shows(page, "#scene .caption", "<i>Quill</i>");
    assert.equal(await page.locator(".wide .player.fallen").count(), 1);
    await page.locator("[aria-label='Step forward']:enabled").focus();
    await page.evaluate(() =>
      addEventListener(
        "transitionrun",
        ({ propertyName }) => document.body.setAttribute(`data-${propertyName}`, "moved"),
      )
    );
    await page.keyboard.press("Enter");
    await shows(page, "#scene .caption", "A replacement arrives");
    await page.locator("body[data-transform=moved]").waitFor();

    await page.keyboard.press("Tab");
    await page.keyboard.press("Home");
    await shows(page, "#scene .caption", "A call goes out");
    await page.getByRole("link", { name: "Show event 2 in the scene" }).press("Enter");
    await shows(page, "#scene .caption", "The pact is sealed");
    assert.equal(new URL(page.url()).search, "?event=2");

    await press(page, "Play");
    await page.waitForFunction(() =>
      document.querySelector(".wide .gem.fail, .wide .player.resting")
    );
    assert.ok((await moving()).includes("flicker"));
    await page.emulateMedia({ reducedMotion: "reduce" });
    await page.waitForFunction(() => document.getAnimations().length === 0);
    await page.getByRole("slider").press("End");
    await page.getByRole("button", { name: "Replay" }).waitFor();
  });

  await step(
    "a page catches up after a pause, and after the hall was out of reach",
    async (open) => {
      const other = await drill(hall);
      const { page, complaints } = await open(other.url);
      await press(page, "Pause updates");
      await shows(page, ".connection", "Paused");
      await other.bind();

      await page.route("**/stream?*", (route) => route.fulfill({ status: 502 }));
      await press(page, "Resume updates");
      await shows(page, ".connection", "Reconnecting");
      assert.equal(await page.locator("#messages").count(), 0);
      await page.unrouteAll();
      await shows(page, "#messages", MARKUP);
      for (const complaint of complaints.splice(0)) assert.match(complaint, /502/);
    },
  );

  await step("a file downloads, and never runs on the hall's origin", async (open) => {
    const { page } = await open(mission.url);
    for (const name of ["page.html", "image.svg"]) {
      const address = await page.getByRole("link", { name: `Download ${name}` }).getAttribute(
        "href",
      );
      const saved = page.waitForEvent("download");
      await page.evaluate((address) => void (location.href = address), address);
      assert.equal((await saved).suggestedFilename(), name);
      await page.getByRole("link", { name, exact: true }).click();
      await shows(page, ".whole-file pre", "<script>localStorage.ran");
      await page.goBack();
    }
    assert.equal(await page.evaluate(() => localStorage.ran), undefined);
  });

  await step("the board keeps current, on little script", async (open) => {
    const { page } = await open("/board");
    await shows(page, ".connection", "Live");
    await post(mission.requester, missionFile("W".repeat(80)));
    await shows(page, ".posting", "W".repeat(80));
    await page.locator(".tool-state").waitFor();
    const total = await scriptBytesOf(page);
    console.log(`The board loads ${total} bytes of script, on the wire.`);
    assert.ok(total > 0 && total < BOARD_SCRIPT_BYTES);

    await page.getByRole("link", { name: "recruiting" }).click();
    await page.locator(".tool-state").waitFor();
    const askedAgain = await page.evaluate(() =>
      performance.getEntriesByType("resource")
        .filter(({ name, transferSize }) => /\.(js|css|woff2)\b/.test(name) && transferSize > 0)
        .map(({ name }) => name)
    );
    assert.deepEqual(askedAgain, []);
  });

  await step("the board's search boxes and filter are right on coming back", async (open) => {
    const { page } = await open("/board?text=onerror");
    const boxes = () =>
      page.locator(".search input:visible").evaluateAll((all) => all.map(({ value }) => value));
    await page.getByRole("searchbox").fill("absent");
    await page.getByLabel("Skill", { exact: true }).fill("data");
    await press(page, "Search");
    await shows(page, "#current", "There are no missions that match");
    await page.goBack();
    await shows(page, ".connection", "Live");
    assert.deepEqual(await boxes(), ["onerror", ""]);
    // Playwright turns off the cache that keeps a page whole, so this stands for a return from it.
    await page.getByRole("searchbox").fill("absent");
    await page.waitForFunction(() => {
      dispatchEvent(new PageTransitionEvent("pageshow", { persisted: true }));
      return document.querySelector("[type=search]").value === "onerror";
    });

    await page.getByRole("link", { name: "completed", exact: true }).click();
    await page.getByRole("heading", { name: MARKUP }).getByRole("link").click();
    const back = page.locator(".crumbs a[href='/board?status=completed&text=onerror']");
    await back.waitFor();
    await page.waitForFunction(() => sessionStorage.length > 0);
    await page.getByRole("link", { name: "page.html", exact: true }).click();
    await page.locator(`main a[href^='${mission.url.pathname}']`).first().click();
    await back.click();
    await shows(page, ".chips [aria-current=true]", "completed");
    assert.deepEqual(await boxes(), ["onerror", ""]);
  });

  await step("the board and a mission read without JavaScript", async (open) => {
    const { page } = await open("/board", { javaScriptEnabled: false });
    await page.getByRole("searchbox").fill("onerror");
    await press(page, "Search");
    await page.getByRole("link", { name: "completed" }).click();
    await page.getByRole("heading", { name: MARKUP }).getByRole("link").click();
    await shows(page, "#receipt", "The mission is completed");
    await page.locator("#event-1 summary").press("Enter");
    assert.ok(await page.locator("#event-1 .evidence").isVisible());
    await page.getByRole("link", { name: "Back to the board" }).click();
    assert.equal(new URL(page.url()).search, "?status=completed&text=onerror");
  });
});
