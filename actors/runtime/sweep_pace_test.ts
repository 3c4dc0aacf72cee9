import assert from "node:assert/strict";
import { Signals } from "./signals.ts";
import { Store } from "./store.ts";
import { SweepPace } from "./sweep_pace.ts";

Deno.test("an idle instance backs off, until there is news here or from another", async () => {
  using kv = await Deno.openKv(":memory:");
  const [here, there] = [new Signals(new Store(kv)), new Signals(new Store(kv))];
  let now = 0;
  const pace = new SweepPace(5000, () => now);
  async function sweepsIn(ms) {
    let sweeps = 0;
    for (const end = now + ms; now < end; now += 200) {
      if (!pace.isDue(here.takeNews())) continue;
      sweeps++;
      await here.exchange();
    }
    return sweeps;
  }
  assert.deepEqual([await sweepsIn(10_000), await sweepsIn(60_000)], [50, 12]);
  here.announce(["board"]);
  assert.deepEqual([await sweepsIn(10_000), await sweepsIn(60_000)], [50, 12]);
  there.announce(["board"]);
  await there.exchange();
  assert.deepEqual([await sweepsIn(5000), await sweepsIn(10_000)], [1, 50]);
});
