import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { delimiter, join } from "node:path";
import type * as Axe from "axe-core";
import type { BrowserContextOptions, Page } from "playwright-core";

const CHROMIUM = Deno.env.get("CHROMIUM") || onPath("chromium") || onPath("chromium-browser");

/** So that the browser calls nobody but the server under test. */
const QUIET = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

export interface Tab {
  readonly page: Page;
  /** Each uncaught error, and each warning or error on the console, so far. */
  readonly complaints: string[];
}

export type OpenTab = (url: string | URL, options?: BrowserContextOptions) => Promise<Tab>;

/**
 * `Deno.test`, for a test that needs Chromium (`$CHROMIUM`, or on the path). Without it the name
 * says that it skipped, unless `$GUILDHALL_NO_SKIP` is set, and then it fails.
 */
export function browserTest(
  name: string,
  fn: (open: OpenTab, t: Deno.TestContext) => Promise<void>,
  flags: readonly string[] = [],
): void {
  const ignore = !CHROMIUM && !Deno.env.get("GUILDHALL_NO_SKIP");
  Deno.test({
    name: ignore ? `${name} (skipped: no Chromium)` : name,
    ignore,
    async fn(t) {
      await withBrowser((open) => fn(open, t), flags);
    },
  });
}

/** Runs `fn` with a Chromium of its own. */
export async function withBrowser(
  fn: (open: OpenTab) => Promise<void>,
  flags: readonly string[] = [],
): Promise<void> {
  assert.ok(CHROMIUM, "Cannot find Chromium: install it, or set $CHROMIUM to its path");
  const { chromium } = await import("playwright-core");
  const args = [...QUIET, ...flags];
  await using browser = await chromium.launch({ executablePath: CHROMIUM, args });
  await fn(async (url, options) => {
    const page = await browser.newPage(options);
    const complaints: string[] = [];
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on("console", (message) => {
      if (["warning", "error"].includes(message.type())) complaints.push(message.text());
    });
    await page.goto(String(url));
    return { page, complaints };
  });
}

/** What axe finds wrong with the page, as a rule's id and an element's markup. */
export async function accessibilityFaults(page: Page): Promise<string[]> {
  // Evaluated, since the pages' policy would refuse it as a script element.
  await page.evaluate((await import("axe-core")).default.source);
  const { violations } = await page.evaluate(() =>
    // Preloading would fetch the stylesheet again, which the policy may refuse aloud.
    (globalThis as unknown as { axe: typeof Axe }).axe.run({ preload: false })
  );
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}

function onPath(program: string): string | undefined {
  return (Deno.env.get("PATH") ?? "").split(delimiter).map((folder) => join(folder, program))
    .find((path) => {
      try {
        return statSync(path).isFile();
      } catch {
        return false;
      }
    });
}
