import assert from "node:assert/strict";
import { SteadyClock } from "../runtime/clock.ts";
import { Logger } from "../runtime/logger.ts";
import { Store } from "../runtime/store.ts";
import { Space } from "./space.ts";

const KB = 1000;
const MOST_BYTES = 1000 * KB;

/** Instances of one store, each of whose next count can be held once it has read the store. */
async function world() {
  const kv = await Deno.openKv(":memory:");
  const time = { now: 1e12 };
  const instance = () => {
    const store = new Store(kv);
    const clock = new SteadyClock({ system: () => time.now, mostAheadMs: 0 }, new Logger());
    const report = (error, doing) => assert.equal(doing, "Taking more", error);
    const context = { store, clock, now: clock.now, report };
    const list = store.list.bind(store);
    let held;
    store.list = async function* (range) {
      yield* list(range);
      if (!range.start || !held) return;
      const { reached, released } = held;
      held = undefined;
      reached.resolve();
      await released.promise;
    };
    return {
      store,
      space: new Space(context, MOST_BYTES, new AbortController().signal),
      /** Writes 50 kB to each of `count` keys. */
      async write(name, count) {
        for (let n = 0; n < count; n++) {
          await store.commit({ writes: [{ key: [name, n], value: new Uint8Array(50 * KB) }] });
        }
      },
      hold() {
        held = { reached: Promise.withResolvers(), released: Promise.withResolvers() };
        return { reached: held.reached.promise, release: held.released.resolve };
      },
    };
  };
  return { time, instance, [Symbol.dispose]: () => kv.close() };
}

/** An instance whose first count is held, and whose sum says that the half-empty store is full. */
async function overestimating({ instance }) {
  const { space, write, hold } = instance();
  const { reached, release } = hold();
  await space.expectRoom("open");
  await reached;
  for (let n = 0; n < 3; n++) await write("same", 10);
  return { space, release };
}

Deno.test("a count that began before the writes is not the one that refuses", async () => {
  using w = await world();
  const { space, release } = await overestimating(w);
  const asking = space.expectRoom("open");
  release();
  await asking;
  assert.ok(space.bytes < 510 * KB);
});

Deno.test("a sum that cannot be counted again yet asks for patience, and refuses nobody", async () => {
  using w = await world();
  const { space, release } = await overestimating(w);
  const asking = space.expectRoom("new");
  w.time.now += 10;
  release();
  await assert.rejects(asking, { code: "busy", message: /working out/ });
  w.time.now += 200;
  await space.expectRoom("new");
});

Deno.test("a sleep during a count does not put the next one off", async () => {
  using w = await world();
  const { space, release } = await overestimating(w);
  w.time.now += 3_600_000;
  release();
  await space.close();
  await space.expectRoom("open");
  assert.ok(space.bytes < 510 * KB);
});

Deno.test("a request stops waiting for a count once the hall's clock has moved on", async () => {
  using w = await world();
  const { space, release } = await overestimating(w);
  const asking = space.expectRoom("open");
  w.time.now += 2000;
  await assert.rejects(asking, { code: "busy", message: /working out/ });
  release();
  await space.close();
});

Deno.test("two counts at once do not lose what is written meanwhile", async () => {
  using w = await world();
  const [slow, quick] = [w.instance(), w.instance()];
  await slow.write("before", 6);
  const { reached, release } = slow.hold();
  const counting = slow.space.count();
  await reached;
  await quick.space.count();
  await quick.write("meanwhile", 6);
  await quick.space.tell();
  release();
  await counting;
  assert.ok(slow.space.bytes >= 600 * KB, String(slow.space.bytes));
});

/** An instance that last looked at an empty store, to which another has since written 900 kB. */
async function outOfDate({ instance, time }) {
  const [stale, other] = [instance(), instance()];
  await stale.space.expectRoom("open");
  await stale.space.close();
  await other.write("other", 18);
  await other.space.tell();
  time.now += 5000;
  return stale;
}

const outcomesOf = async (requests) =>
  (await Promise.allSettled(requests)).map(({ reason }) => reason?.code ?? "taken");

Deno.test("a request waits for the reading that another has begun", async () => {
  using w = await world();
  const { space } = await outOfDate(w);
  const requests = [space.expectRoom("open"), space.expectRoom("open", 200 * KB)];
  assert.deepEqual(await outcomesOf(requests), ["taken", "busy"]);
  await space.close();
});

Deno.test("a reading that failed does not pass for a fresh one", async () => {
  using w = await world();
  const { space, store } = await outOfDate(w);
  store.get = () => Promise.reject(new Error("away"));
  await assert.rejects(space.expectRoom("open"), /away/);
  delete store.get;
  await assert.rejects(space.expectRoom("open", 200 * KB), /reached its limit/);
  await space.close();
});

Deno.test("room that is reserved is promised to nobody else, until it is given back", async () => {
  using w = await world();
  const { space } = w.instance();
  const requests = [1, 2, 3].map(() => space.reserve("open", 400 * KB));
  assert.deepEqual(await outcomesOf(requests), ["taken", "taken", "busy"]);
  await assert.rejects(space.expectRoom("new", 400 * KB), { code: "busy" });
  (await requests[0])[Symbol.dispose]();
  await space.expectRoom("new", 400 * KB);
  await space.close();
});
