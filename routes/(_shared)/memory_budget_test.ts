import assert from "node:assert/strict";
import { readBody } from "./http.ts";
import { paced } from "./paced.ts";
import { MEMORY_LIMITS, MemoryBudget } from "./memory_budget.ts";

const MIB = 2 ** 20;
const BUSY = { code: "busy", retryAfterMs: 1000 };

function testBudget() {
  const clock = { now: 0 };
  const memory = new MemoryBudget(MEMORY_LIMITS.bytes, () => clock.now);
  const request = () => {
    const { promise, resolve, reject } = Promise.withResolvers();
    return { hold: memory.hold({ completed: promise }), complete: resolve, breakOff: reject };
  };
  const holding = (bytes) => {
    const made = request();
    made.hold.take(bytes);
    return made;
  };
  /** A body that is being read, and has sent `bytes` so far. */
  const upload = async (bytes) => {
    const { readable, writable } = new TransformStream();
    const req = new Request("http://localhost", { method: "POST", body: readable });
    const body = readBody({ req, state: request() }, 24 * MIB);
    body.catch(() => {});
    const writer = writable.getWriter();
    const send = async (bytes) => {
      await writer.write(new Uint8Array(bytes).fill(7));
      await new Promise((resolve) => setTimeout(resolve));
    };
    await send(bytes);
    return { body, send, end: () => writer.close() };
  };
  return { clock, memory, request, holding, upload };
}

Deno.test("large requests fill only their part, small ones the rest, and tiny ones always fit", async () => {
  const { memory, holding } = testBudget();
  const [first, second] = [holding(24 * MIB), holding(24 * MIB)];
  assert.throws(() => holding(MEMORY_LIMITS.smallBytes + 1), BUSY);
  for (let n = 0; n < 32; n++) holding(MEMORY_LIMITS.smallBytes);
  assert.equal(memory.held, MEMORY_LIMITS.bytes);
  assert.throws(() => holding(MEMORY_LIMITS.freeBytes + 1), BUSY);
  holding(MEMORY_LIMITS.freeBytes).complete();
  await Promise.all([first.complete(), second.breakOff(new Error("gone"))]);
  assert.equal(memory.held, MEMORY_LIMITS.keptBytes);
});

Deno.test("a request that reads many files does not shut itself out", () => {
  const { memory, holding } = testBudget();
  const { hold } = holding(0);
  for (let n = 0; n < 10; n++) hold.take(16 * MIB);
  assert.equal(memory.held, MEMORY_LIMITS.requestBytes);
});

Deno.test("a slow upload keeps its room until another needs it, and one that keeps pace stays", async () => {
  const { clock, memory, holding, upload } = testBudget();
  const [steady, trickling] = [await upload(20 * MIB), await upload(20 * MIB)];
  await assert.rejects((await upload(20 * MIB)).body, BUSY);
  for (let second = 0; second < 10; second++) {
    clock.now += 1000;
    await Promise.all([steady.send(100_000), trickling.send(1000)]);
  }
  assert.equal(memory.held, 40 * MIB + 1_010_000);
  holding(20 * MIB);
  await assert.rejects(trickling.body, { ...BUSY, message: /too slow/ });
  assert.throws(() => holding(20 * MIB), BUSY);
  await steady.end();
  const whole = await steady.body;
  assert.deepEqual([whole.length, whole.includes(0)], [20 * MIB + 1_000_000, false]);
});

Deno.test("an answer gives its room back as it is read, and a stalled one is dropped for another", async () => {
  const { clock, memory, holding } = testBudget();
  const answer = (bytes) => paced(new Response(bytes), holding(bytes.length).hold);
  const bytes = new Uint8Array(MIB + 1).map((_, index) => index % 251);
  assert.deepEqual(await answer(bytes).bytes(), bytes);
  assert.equal(memory.held, 0);

  const stalled = answer(new Uint8Array(30 * MIB)).body.getReader();
  await stalled.read();
  assert.throws(() => holding(30 * MIB), BUSY);
  clock.now += MEMORY_LIMITS.graceMs + 1;
  holding(30 * MIB);
  await assert.rejects(stalled.read(), /too slow/);
  assert.equal(memory.held, 30 * MIB);
});

Deno.test("of a crowd of uploads that arrive in step, as many finish as there is room for", async () => {
  const { request } = testBudget();
  const results = await Promise.allSettled(Array.from({ length: 10 }, () => {
    const body = ReadableStream.from(Array(20).fill(new Uint8Array(MIB)));
    const req = new Request("http://localhost", { method: "POST", body });
    return readBody({ req, state: request() }, 24 * MIB);
  }));
  assert.equal(results.filter(({ status }) => status === "fulfilled").length, 2);
});

Deno.test("a slow answer that holds nothing is not dropped, since that would make no room", async () => {
  const { clock, request, holding } = testBudget();
  const answer = paced(new Response("a few events"), request().hold);
  holding(30 * MIB);
  clock.now += MEMORY_LIMITS.graceMs + 1;
  assert.throws(() => holding(30 * MIB), BUSY);
  assert.equal(await answer.text(), "a few events");
});
