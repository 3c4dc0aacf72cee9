import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { accessibilityFaults, type OpenTab, type Tab } from "./browser.ts";

const PATIENCE_MS = 120_000;

/** Makes steps whose tabs open at paths of `hall`, must not complain, and are closed afterwards. */
export function stepsIn(t: Deno.TestContext, openTab: OpenTab, hall: { url?: string }) {
  return (name: string, fn: (open: OpenTab) => Promise<void>) =>
    t.step(name, async () => {
      const tabs: Tab[] = [];
      try {
        await fn(async (path, options) => {
          // Motion is off unless a step asks for it, since drawing it without a GPU slows everything.
          const tab = await openTab(new URL(path, hall.url), {
            reducedMotion: "reduce",
            ...options,
          });
          tab.page.context().setDefaultTimeout(PATIENCE_MS);
          tabs.push(tab);
          return tab;
        });
        assert.deepEqual(tabs.flatMap(({ complaints }) => complaints), []);
      } finally {
        for (const { page } of tabs) await page.context().close();
      }
    });
}

export function shows(page: Page, selector: string, text: string): Promise<void> {
  return page.locator(selector).filter({ hasText: text }).first().waitFor({ timeout: PATIENCE_MS });
}

export const press = (page: Page, name: string) =>
  page.getByRole("button", { name, exact: true }).click();

/** The text of each script that the page has loaded so far. */
export async function scriptsOf(page: Page): Promise<string[]> {
  const scripts = await scriptLoads(page);
  return await Promise.all(scripts.map(async ({ name }) => await (await fetch(name)).text()));
}

/** How many bytes those scripts were on the wire, as the browser counted them. */
export async function scriptBytesOf(page: Page): Promise<number> {
  return (await scriptLoads(page)).reduce((sum, { encodedBodySize }) => sum + encodedBodySize, 0);
}

async function scriptLoads(page: Page): Promise<PerformanceResourceTiming[]> {
  const loads = await page.evaluate(() =>
    performance.getEntriesByType("resource").map((load) => load.toJSON())
  );
  return loads.filter(({ name }) => new URL(name).pathname.endsWith(".js"));
}

/** Asserts that the page fits and that axe finds nothing, on a dark phone and a light desktop. */
export async function examine(page: Page): Promise<void> {
  for (const [width, colorScheme] of [[390, "dark"], [1280, "light"]] as const) {
    await page.setViewportSize({ width, height: 800 });
    await page.emulateMedia({ colorScheme });
    const where = `${page.url()}, ${colorScheme}`;
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width, where);
    assert.deepEqual(await accessibilityFaults(page), [], where);
  }
}
