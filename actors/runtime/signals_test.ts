import assert from "node:assert/strict";
import { Signals } from "./signals.ts";
import { testKv } from "./test_kv.ts";

const NEVER_MS = 600_000;

/** Whether `listener` is woken by `action`, or was before it. */
async function wakes(listener, action) {
  const stop = new AbortController();
  let woken = false;
  const waiting = listener.changed(NEVER_MS, stop.signal).then(() => woken = true);
  await action?.();
  for (let turn = 0; turn < 5; turn++) await Promise.resolve();
  const result = woken;
  stop.abort();
  await waiting;
  return result;
}

Deno.test("a listener hears its own topics, once, even before it waits", async () => {
  using db = await testKv();
  const signals = new Signals(db.instance());
  const listener = signals.listen(["a"]);
  signals.announce(["a"]);
  assert.equal(await wakes(listener), true);
  assert.equal(await wakes(listener, () => signals.announce(["b"])), false);
  assert.equal(await wakes(listener, () => signals.exchange()), false);
  listener[Symbol.dispose]();
  assert.equal(await wakes(listener, () => signals.announce(["a"])), false);
});

Deno.test("a hint crosses instances, and a missed or overfull pulse wakes everyone", async () => {
  using db = await testKv();
  const [here, there] = [new Signals(db.instance()), new Signals(db.instance())];
  using listener = here.listen(["a"]);
  const after = (...pulses) =>
    wakes(listener, async () => {
      for (const topics of pulses) {
        there.announce(topics);
        await there.exchange();
      }
      await here.exchange();
    });
  assert.equal(await after(["a"]), true);
  assert.equal(await after(), false);
  assert.equal(await after(["b"]), false);
  assert.equal(await after(["a"], ["b"]), true);
  assert.equal(await after(Array.from({ length: 600 }, (_, n) => `t${n}`)), true);
});
