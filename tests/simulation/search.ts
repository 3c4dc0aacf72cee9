import assert from "node:assert/strict";
import { indexChanges, indexesOf } from "../../actors/mission/indexes.ts";
import { keyText } from "../../actors/runtime/commits.ts";
import { timer } from "../../actors/runtime/timers.ts";
import { GuildError } from "../../protocol/errors.ts";
import { decide } from "../../protocol/mission/decide.ts";
import { evolve } from "../../protocol/mission/evolve.ts";
import { nextDeadline } from "../../protocol/mission/state.ts";
import { receiptOf } from "../../protocol/receipt/receipt.ts";
import { deadline, fileOf, hall, MISSION, posted, START } from "../support/story.ts";
import { expectSoundReceipt, expectSoundStep } from "./invariants.ts";

const LONGEST_TRACE = 100;
const DIGESTS = Array.from({ length: LONGEST_TRACE }, (_, depth) => fileOf(`${depth}`).digest);
/** These name what they are about, so the same words a second time must be refused. */
const ONCE = new Set(["accept", "claim", "submit", "verdict", "release", "record", "propose"]);
/** Parts of a state that are fixed for a mission, or that `decide` writes and never reads. */
const IGNORED = new Set(
  "terms id hall since at workedMs digest intent signature sig outputs reasons".split(" "),
);
const MOMENTS = new Set(["until", "heldUntil", "outageUntil"]);

/**
 * Visits every state of one mission, nearest first, so that the trace in a failure is a shortest
 * one. `moves(mission, now)` gives what to try, as `[label, move, time]`, besides letting the next
 * deadline pass. It must give finitely many states. The search starts after the moves of `opening`.
 * `decider` is a seam for the search's own test. Gives the number of states.
 */
export function search({ fields, opening, moves }, reach, decider = decide) {
  const nodes = new Map();
  const visit = (from, label, move, at) => {
    let next;
    tracing(from, label, () => {
      next = send(decider, from, move, at);
      if (!next) return;
      const { mission: after, body, facts } = next;
      if (!from.mission) return;
      expectSoundStep({ before: from.mission, after, signer: move.who.agent, body, facts, at });
      const again = ONCE.has(body.type) && send(decider, next, { ...move, body: () => body }, at);
      assert.ok(!again, "a command was applied twice");
      const replayed = facts.reduce((state, fact) => evolve(state, fact, at), from.mission);
      assert.equal(JSON.stringify(replayed), JSON.stringify(after), "a replay gives another state");
    });
    reach.note(next ? "commands taken" : "commands refused");
    if (!next) return undefined;
    reach.noteFacts(next.facts);
    const key = keyOf(next);
    tracing(from, label, () => {
      next.indexes = indexedAfter(from, next.mission);
      if (!nodes.has(key)) expectSoundState(next);
    });
    if (!nodes.has(key)) nodes.set(key, Object.assign(next, { from, label }));
    return nodes.get(key);
  };

  let start = { depth: 0 };
  for (const [label, move] of [["requester posts", posted(fields)], ...opening]) {
    nodes.clear();
    start = visit(start, label, move, START);
    assert.ok(start, `the opening was refused: ${label}`);
  }

  // A Map's iterator also gives what is added meanwhile, which makes it the queue.
  for (const node of nodes.values()) {
    const { mission, now } = node;
    if (mission.stage.phase !== "closed") {
      node.silence = visit(node, "a deadline passes", deadline(), nextDeadline(mission));
      tracing(node, "", () => assert.ok(node.silence, "the deadline of this state is refused"));
    }
    for (const [label, move, at = now] of moves(mission, now)) visit(node, label, move, at);
    node.indexes = undefined;
  }
  for (const node of nodes.values()) tracing(node, "", () => expectWayOut(node));
  reach.note("states", nodes.size);
  return nodes.size;
}

function send(decider, { mission: before, depth }, { who: { agent, owner }, body: make }, at) {
  assert.ok(depth < LONGEST_TRACE, "the mission goes on without end");
  const body = make(before);
  const command = { hall: hall.agent, mission: MISSION, signer: agent, id: "post", body };
  // Most commands are refused, and a refusal's stack costs more than the decision.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    const decision = decider(before, command, { agent, owner, at, digest: DIGESTS[depth] });
    return { ...decision, body, now: at, depth: depth + 1 };
  } catch (error) {
    if (error instanceof GuildError) return undefined;
    throw error;
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** Two states with one key have the same futures, but for a shift in time. */
function keyOf({ mission, now }) {
  return JSON.stringify(mission, (name, value) => {
    if (IGNORED.has(name)) return undefined;
    return MOMENTS.has(name) && value !== undefined ? Math.max(0, value - now) : value;
  });
}

function expectSoundState({ mission, now, indexes }) {
  if (mission.stage.phase === "closed") {
    const head = { hash: DIGESTS[0] };
    return expectSoundReceipt(receiptOf({ events: [], head, mission }).predicate);
  }
  const due = nextDeadline(mission);
  assert.ok(due > now && Number.isFinite(due), "no deadline leads out of this state");
  const hasTimer = indexes.has(keyText(timer(due, "deadline", mission.id).key));
  assert.ok(hasTimer, "no timer stands for the deadline");
}

/** The indexes as the hall's writes would leave them, which must be as a rebuild would. */
function indexedAfter({ mission: before, indexes }, after) {
  const kept = new Map(indexes);
  for (const { key, value } of indexChanges(before, after)) {
    if (value === undefined) kept.delete(keyText(key));
    else kept.set(keyText(key), JSON.stringify(value));
  }
  const rebuilt = indexesOf(after);
  const isSame = kept.size === rebuilt.length &&
    rebuilt.every(({ key, value }) => kept.get(keyText(key)) === JSON.stringify(value));
  assert.ok(isSame, "an index differs from its rebuild");
  return kept;
}

function expectWayOut(node) {
  for (const passed = new Set(); node.silence; node = node.silence) {
    assert.ok(!passed.has(node), "silence does not close the mission");
    passed.add(node);
  }
}

function tracing(node, last, check) {
  try {
    check();
  } catch (cause) {
    const trace = last ? [last] : [];
    for (; node.label; node = node.from) trace.unshift(node.label);
    const message = [cause.message.split("\n")[0], ...trace].join("\n  ");
    throw Object.assign(new Error(message, { cause }), { trace });
  }
}
