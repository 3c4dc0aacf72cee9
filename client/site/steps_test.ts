import assert from "node:assert/strict";
import { Steps } from "./steps.ts";

Deno.test("a lapsed hold is cancelled by the action's own method", async () => {
  let now = 0;
  const errors = [];
  const report = (error) => errors.push(error);
  const steps = new Steps({ store: new Map(), requesters: "anyone", now: () => now, report });
  const seats = {
    kind: "reservable",
    lifetimeMs: 1000,
    held: new Set(),
    reserve({ id }) {
      this.held.add(id);
    },
    cancel({ id }) {
      this.held.delete(id);
    },
  };
  const call = (move, seq) => ({
    requester: "requester",
    intent: `intent ${seq}`,
    body: { move, plan: "plan", step: "seat", action: "book", input: "input" },
    journalled: { hall: "hall", mission: "mission", seq, at: now },
    input: {},
    files: new Map(),
  });

  assert.deepEqual([await steps.answer(call("reserve", 1), seats), seats.held.size], ["held", 1]);
  now += seats.lifetimeMs;
  assert.equal(await steps.answer(call("confirm", 2), seats), "expired");
  assert.deepEqual([seats.held.size, errors], [0, []]);
});
