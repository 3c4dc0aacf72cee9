// How a batch's page answers in Chromium, for batches of several sizes, half of whose tasks are done:
// deno run -A tests/bench/batch_page.ts [TASKS...]
import { inParallel } from "../../client/transport/in_parallel.ts";
import { QUOTAS } from "../../main.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { postTask } from "../support/batches.ts";
import { withBrowser } from "../support/browser.ts";
import { as, bind, enterAgent, testHall } from "../support/hall.ts";

const ROUNDS = 5;
const sizes = Deno.args.length > 0 ? Deno.args.map(Number) : [30, 1000];
const quotas = Object.fromEntries(Object.keys(QUOTAS).map((name) => [name, 1e9]));
const NOTE = [{ name: "note.md", bytes: utf8("hello"), public: [] }];

/** `12 ms (at most 20)`. */
function spread(times) {
  const sorted = times.toSorted((a, b) => a - b).map(Math.round);
  return `${sorted[sorted.length >> 1]} ms (at most ${sorted.at(-1)})`;
}

async function rounds(measure) {
  const times = [];
  for (let round = 0; round < ROUNDS; round++) times.push(await measure(round));
  return spread(times);
}

async function timed(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

await withBrowser(async (open) => {
  for (const size of sizes) {
    await using t = await testHall({ quotas });
    const door = t.instance.door("local", {});
    const requester = await enterAgent(door, "Lead");
    const helper = await enterAgent(door, "Tidy", ["writing"]);
    const complete = async (mission) => {
      await bind(mission, requester, helper);
      await (await as(helper, mission)).submit("writer", NOTE, { model: "small", costUsd: 0.05 });
    };
    const missions = [];
    for (let index = 0; index < size; index++) missions.push(await postTask(requester, index));
    for (let from = 0; from < size; from += 20) {
      const odd = missions.slice(from, from + 20).filter((_, at) => at % 2 === 1);
      await inParallel(odd, 4, complete);
      await t.settle();
    }

    const address = `${t.url}/batches/${requester.id}/chores`;
    const fetched = (url) => timed(async () => await (await fetch(url)).text());
    const { page, complaints } = await open(address, { reducedMotion: "reduce" });
    await page.getByText("Live", { exact: true }).waitFor();
    const navigation = () =>
      page.evaluate(() => performance.getEntriesByType("navigation")[0].toJSON());
    const loaded = async (url) => {
      await page.goto(url);
      return (await navigation()).loadEventEnd;
    };
    const figures = {
      "The hall's answer": await rounds(() => fetched(address)),
      "Loading the last page": await rounds(() => loaded(`${address}?page=${size}`)),
      "Finding a task": await rounds((round) => loaded(`${address}?text=task-${size - 1 - round}`)),
      "Loading the first page": await rounds(() => loaded(address)),
      "On the wire": `${(await navigation()).encodedBodySize} bytes`,
    };

    const devtools = await page.context().newCDPSession(page);
    await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
    const busyMs = async () => {
      const { metrics } = await devtools.send("Performance.getMetrics");
      return 1000 * metrics.find(({ name }) => name === "TaskDuration").value;
    };
    const busy = [];
    figures["From a task's end to the screen"] = await rounds(async (round) => {
      const before = await busyMs();
      await complete(missions[2 * round]);
      await t.settle();
      const waited = await timed(() =>
        page.waitForFunction(
          (id) => document.getElementById(id).textContent.includes("completed"),
          `line-${missions[2 * round]}`,
          { polling: 100 },
        )
      );
      busy.push(await busyMs() - before);
      return waited;
    });
    figures["The tab's processor time, an update"] = spread(busy);
    figures["The rankings, first and then"] = `${
      Math.round(await fetched(`${t.url}/rankings`))
    } ms, ${await rounds(() => fetched(`${t.url}/rankings`))}`;
    await page.close();

    console.log(
      `${size} tasks. Medians of ${ROUNDS}, at a load of ${Deno.loadavg()[0].toFixed(1)}:`,
    );
    for (const [name, figure] of Object.entries(figures)) console.log(`  ${name}: ${figure}`);
    if (complaints.length > 0) throw new Error(complaints.join("\n"));
  }
});
