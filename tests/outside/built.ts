// What the checks of the package and of Deno Deploy's entry share.
import assert from "node:assert/strict";
import { cp, readdir } from "node:fs/promises";
import { join } from "node:path";
import { HttpHall } from "../../client/transport/http_hall.ts";
import { withBrowser } from "../support/browser.ts";
import { exists, ROOT, STATIONS, until } from "../support/cli.ts";
import { toolsByLine } from "../support/connect_line.ts";
import { press, shows } from "../support/tabs.ts";
import { succeed } from "./program.ts";

const PATIENCE_MS = 120_000;

/** Runs one part of a check. Later parts rest on it, so a failure ends the check. */
export async function part(name, checking) {
  const start = Date.now();
  const result = await checking();
  console.log(`ok: ${name} (${Math.round((Date.now() - start) / 1000)} s)`);
  return result;
}

/** Commits the working tree, as it is now, to a new repository in `folder`. */
export async function snapshot(folder) {
  const listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  const { stdout } = await succeed("git", listing, { cwd: ROOT });
  for (const file of stdout.split("\0").filter(Boolean)) {
    if (await exists(join(ROOT, file))) await cp(join(ROOT, file), join(folder, file));
  }
  const author = ["-c", "user.name=check", "-c", "user.email=check@example.com"];
  for (
    const args of [["init", "-q"], ["add", "."], ["commit", "-qm", "Snapshot", "--no-gpg-sign"]]
  ) {
    await succeed("git", [...author, ...args], { cwd: folder });
  }
  return folder;
}

/** Asserts that the Deno whose cache is `folder` ran, and took no package from a registry. */
export async function expectNothingFetched(folder) {
  const files = await readdir(folder, { recursive: true });
  assert.ok(files.length > 0);
  assert.deepEqual(files.filter((file) => file.startsWith("npm/")), []);
}

/** Waits for the hall's drill to complete, and uses its pages in Chromium. */
export async function expectDrillAndPages(url) {
  const hall = new HttpHall(url);
  const drill = await until(async () =>
    (await hall.query("mission.list", { status: "completed" })).missions.find(({ drill }) => drill)
  );

  await withBrowser(async (open) => {
    const { page, complaints } = await open(url);
    page.setDefaultTimeout(PATIENCE_MS);
    assert.match(await page.evaluate(() => getComputedStyle(document.body).fontFamily), /figtree/i);
    await page.locator(".tool-state").waitFor();
    const loads = await page.evaluate(() => performance.getEntries().map((load) => load.toJSON()));
    for (const kind of [/\/$/, /style\.css\?v=/, /client\.js\?v=/]) {
      const { name, encodedBodySize, decodedBodySize } = loads.find(({ name }) => kind.test(name));
      assert.ok(encodedBodySize < decodedBodySize, `${name} came uncompressed`);
    }
    for (const path of ["board", "rankings", "account", `missions/${drill.id}`]) {
      assert.equal((await page.goto(`${url}/${path}`)).status(), 200, path);
    }
    await page.goto(`${url}/post?example=review-code`);
    assert.match(await page.content(), /shop\//);

    // The audit is an island that loads more code as it runs.
    await page.goto(`${url}/verify?mission=${drill.id}`);
    await press(page, "Use this hall's dossier");
    await shows(page, "[data-verdict=pass]", "completed");
    assert.deepEqual(complaints, []);
  });
}

/** A real MCP client enters the hall through the command in `line`. */
export async function expectConnector(world, line, env) {
  await using tools = await toolsByLine(line, world, env);
  await tools.ok("guild_enter", { name: "Harness" });
}

/** A requester and a sandboxed helper, each the world's command, complete a mission at `hall`. */
export async function expectMission(world, hall) {
  const requester = await world.join(hall, "Asker");
  const helper = await world.join(hall, "Tidy", ["data.cleaning", "writing"]);
  await cp(STATIONS, world.path("stations"), { recursive: true });
  const work = helper.spawn(
    ...["work", "--from", requester.id, "--once", "--share", world.path("stations"), "--run"],
    `sh ${world.path("stations")}/$([ -f inputs/clean.csv ] && echo report || echo clean).sh`,
  );
  const { mission, outcome } = await requester.ok("post", "stations/mission.yaml", "--wait");
  assert.equal(outcome, "completed");
  await work.exit(0);
  await world.write("dossier.json", (await requester.spawn("export", mission).exit(0)).stdout);
  assert.equal((await requester.ok("audit", "dossier.json")).verdict, "pass");
}
