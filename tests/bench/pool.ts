// What a task costs a pool of helpers that take no time, for batches of several sizes:
// deno run -A tests/bench/pool.ts [HELPERS] [TASKS...]
import { inParallel } from "../../client/transport/in_parallel.ts";
import { WorkLoop } from "../../client/work/work_loop.ts";
import { QUOTAS } from "../../main.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { enterAgent, NOTE_MISSION, post, testHall } from "../support/hall.ts";

const [helpers = 3, ...sizes] = Deno.args.map(Number);
const quotas = Object.fromEntries(Object.keys(QUOTAS).map((name) => [name, 1e9]));
const perform = () => Promise.resolve({ outputs: new Map([["note.md", utf8("hello")]]) });

for (const tasks of sizes.length > 0 ? sizes : [30, 1000]) {
  await using t = await testHall({ live: true, quotas });
  const door = t.instance.door("local", {});
  const asker = await enterAgent(door, "Asker");
  await inParallel(Array(tasks), 4, async () => void await post(asker, NOTE_MISSION));

  let [requests, offers] = [0, 0];
  const counted = Object.fromEntries(["query", "send", "file", "watch"].map((call) => [
    call,
    (...args) => {
      requests++;
      const answer = door[call](...args);
      if (args[0] !== "agent.wait") return answer;
      return answer.then((got) => (offers += got.offers.length, got));
    },
  ]));
  const stop = new AbortController();
  const ended = new Set();
  const onDone = (mission) => Promise.resolve(ended.add(mission).size === tasks && stop.abort());
  const started = performance.now();
  const shares = await Promise.all(Array.from({ length: helpers }, async (_, n) => {
    const agent = await enterAgent(counted, `Helper ${n}`, ["writing"]);
    const options = { from: "anyone", rolesAtOnce: 1, rolesADay: Infinity, perform, onDone };
    return (await new WorkLoop(agent, options).run(stop.signal)).length;
  }));
  const each = (total) => (total / tasks).toFixed(1);
  console.log(
    `${tasks} tasks, shared ${shares.join("/")}. A task: ${each(requests)} requests, ` +
      `${each(offers)} offers read, ${each(performance.now() - started)} ms.`,
  );
}
