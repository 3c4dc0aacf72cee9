import assert from "node:assert/strict";
import { once } from "node:events";
import { scratch } from "../files/test_scratch.ts";
import { ResumingWorker } from "./resuming_worker.ts";

const DONE = { outputs: new Map([["fix.patch", Uint8Array.of(0, 255)]]), usage: { costUsd: 2 } };

/** One try in a new process, and what it asked of the worker. */
async function start({ root }, { attempt = 1, perform = () => DONE, ...options } = {}) {
  const calls = [];
  const worker = {
    perform: async (...args) => (calls.push("perform"), await perform(...args)),
    clear: () => Promise.resolve(calls.push("clear")),
  };
  const performance = await new ResumingWorker(worker, { root, timeMs: 60_000, ...options })
    .perform({ mission: "m", attempt }, new AbortController().signal);
  return { ...performance, calls };
}

Deno.test("a finished try is handed in again with its cost, and a later one is done", async () => {
  await using dir = scratch();
  await start(dir);
  assert.deepEqual(await start(dir), { ...DONE, omitted: undefined, calls: [] });
  assert.deepEqual((await start(dir, { attempt: 2 })).calls, ["perform"]);
});

Deno.test("after a try that was cut off, a script starts clean and a model carries on", async () => {
  await using dir = scratch();
  const perform = () => ({});
  assert.deepEqual((await start(dir, { perform })).calls, ["clear", "perform"]);
  assert.deepEqual((await start(dir, { perform, carriesOn: true })).calls, ["perform"]);
});

Deno.test("a try that ends in a question is not finished", async () => {
  await using dir = scratch();
  await start(dir, { perform: () => ({ ...DONE, question: "Which?" }) });
  assert.ok((await start(dir)).calls.includes("perform"));
});

Deno.test("a try that outlasts its time fails for good, and its cost still counts", async () => {
  await using dir = scratch();
  const perform = (_, signal) => once(signal, "abort").then(() => DONE);
  const { failure, final, usage, outputs } = await start(dir, { perform, timeMs: 1 });
  assert.match(failure, /--time/);
  assert.deepEqual([final, usage, outputs], [true, DONE.usage, undefined]);
});
