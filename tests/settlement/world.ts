import assert from "node:assert/strict";
import { NO_FILES } from "../../client/hire/input_sources.ts";
import { prepare } from "../../client/hire/prepare.ts";
import { consentDue, settle } from "../../client/settlement/coordinator.ts";
import { Participant } from "../../client/site/participant.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { decide } from "../../protocol/mission/decide.ts";
import { EFFECT_OF } from "../../protocol/settlement/statement.ts";
import { digestOfJson } from "../../protocol/trust/digest.ts";
import { sign } from "../../protocol/trust/signing.ts";
import { given, hall, HOUR, MISSION, post, requester, site, START } from "../support/story.ts";

// The real coordinator, `decide` and kit, with no network or store between them, so that a state
// can be copied and every fault tried on it.

const ORIGIN = "https://site.example";
const LIFETIME_MS = HOUR;
const CRASH = new Error("The process died");
const SITE_FAULT = new Error("The site's own code threw");

/** The state being played, and what its site's code is to do wrong. */
let world, siteFault;
/** What the site's code found wrong. The kit would swallow a throw. */
const violations = [];

/** The site's own code. It keeps what is really so, apart from what the kit says is so. */
const doer = (move) => ({ input: { step }, until }) => {
  const { lease, journal } = world.mission.settling;
  const entry = journal.entries.find((each) => each.step.name === step);
  const isLapsed = until <= world.now;
  const isTidying = move === "cancel" && isLapsed;
  assert.ok(lease, "an effect without consent");
  assert.ok(isTidying || entry.open?.move === move, "an effect before its intent");
  assert.ok(move !== "confirm" || !isLapsed, "an expired hold was confirmed");
  const needs = { confirm: "held", cancel: "held", compensate: "done" }[move];
  assert.equal(world.real[step], needs, `${move} of ${step}, twice or out of turn`);
  if (entry.step.kind === "irreversible") {
    const others = journal.entries.filter((each) => each !== entry).map(({ step }) => step);
    const isReady = ({ name, kind }) =>
      kind !== "irreversible" && ["held", "done"].includes(world.real[name]);
    assert.ok(others.every(isReady), "an irreversible step that is not the one and last");
  }
  if (move === "reserve") world.until[step] = until;
  const fault = isTidying ? undefined : siteFault;
  if (fault === "declines") return false;
  if (fault !== "throws_before") world.real[step] = EFFECT_OF[move];
  if (fault) throw SITE_FAULT;
};
const action = (kind, ...moves) => ({
  kind,
  ...Object.fromEntries(moves.map((move) => [move, doer(move)])),
  happened: ({ input }, move) => world.real[input.step] === EFFECT_OF[move],
});

const participant = await Participant.of({
  origin: ORIGIN,
  signer: site.signer,
  requesters: [requester.agent],
  now: () => world.now,
  store: { get: (id) => world.store[id], set: (id, text) => world.store[id] = text },
  report: (error) => error === SITE_FAULT || violations.push(error),
  actions: {
    r: { ...action("reservable", "reserve", "confirm", "cancel"), lifetimeMs: LIFETIME_MS },
    c: action("compensable", "execute", "compensate"),
    i: action("irreversible", "execute"),
  },
});

/** An errand that waits for consent. `kinds` has a letter for each step, in order: "rci". */
export async function errand(kinds) {
  const steps = [...kinds].map((action, index) => [`s${index}`, {
    site: ORIGIN,
    action,
    after: index > 0 ? [`s${index - 1}`] : [],
    with: { step: `s${index}` },
  }]);
  const { posting, terms } = await prepare({
    title: "Errand",
    goal: "Settle.",
    settlement: Object.fromEntries(steps),
    declarations: [participant.declaration],
  }, NO_FILES);
  const { mission } = given(post(terms));
  return { posting, mission, now: START, seq: 0, store: {}, real: {}, until: {}, delayed: [] };
}

/** What can go wrong with one turn, by whose fault it is. */
export const FAULTS = {
  process: ["dies_before_call", "dies_before_record"],
  network: ["request_delayed", "reply_lost", "silent"],
  site: ["declines", "throws_before", "throws_after"],
  time: ["lapses_before_intent", "lapses_before_call"],
};

/**
 * The state after a new coordinator has taken one turn with `fault`, and then died. Under `silent`
 * that step's site never answers, and under `whole` every move has the fault: those runs go on to
 * their end. `look` is shown every state on the way.
 */
export async function play(from, fault, look, { whole = false, consent } = {}) {
  const { store, real, until } = from;
  world = { ...from, store: { ...store }, real: { ...real }, until: { ...until } };
  world.now += fault === "lapses_before_intent" ? LIFETIME_MS : LIMITS.leaseMs;
  const events = [];
  const stop = new AbortController();
  let turns = 0;
  let silentStep;

  const send = async (_, body) => {
    const isTurn = body.type === "intend" || body.type === "unwind";
    if (isTurn && turns++ > 0 && !whole && fault !== "silent") throw CRASH;
    if (body.type === "record" && fault === "dies_before_record") throw CRASH;
    const seq = ++world.seq;
    const about = { hall: hall.agent, mission: MISSION };
    const { agent, signer } = requester;
    const payload = { ...about, signer: agent, id: `c${seq}`, seen: null, via: "mcp", body };
    const digest = body.type === "intend" ? digestOfJson(payload) : undefined;
    world.mission = decide(world.mission, payload, { agent, at: world.now, digest }).mission;
    look(world);
    if (body.type === "record") await deliverDelayed(body.statement.payload.step);
    if (!digest) return {};
    if (fault === "dies_before_call") throw CRASH;
    const journalled = { ...about, seq, event: digest, command: digest, at: world.now };
    const [command, acknowledgement] = await Promise.all([
      sign(signer, "command", payload),
      sign(hall.signer, "acknowledgement", journalled),
    ]);
    events[seq] = { command };
    return { acknowledgement };
  };

  const call = async (_, tool, input) => {
    const { step, move } = input.intent.payload.body;
    const isSpoiled = !whole || move !== "status";
    if (fault === "silent" && step === (silentStep ??= step)) throw new Error("No route");
    if (isSpoiled && fault === "request_delayed") {
      world.delayed = [...world.delayed, { step, tool, input }];
      throw new Error("Timed out");
    }
    if (fault === "lapses_before_call") world.now += LIFETIME_MS;
    siteFault = FAULTS.site.includes(fault) ? fault : undefined;
    const answer = await participant.call(tool, input);
    siteFault = undefined;
    look(world, { move, effect: answer.payload?.effect });
    if (isSpoiled && fault === "reply_lost") throw new Error("Connection reset");
    return answer;
  };

  const mirror = {
    get mission() {
      return world.mission;
    },
    chain: { events },
    sync: () => Promise.resolve(world.mission),
    posting: () => Promise.resolve(world.posting),
  };
  const moves = { agent: { send, now: () => world.now }, mirror };
  // The coordinator takes a throw from a call for a lost reply, so `look`'s are kept apart.
  const sites = {
    call: (...given) =>
      call(...given).catch((error) => {
        if (error instanceof assert.AssertionError) violations.push(error);
        throw error;
      }),
  };
  try {
    await settle(moves, { ...consentDue(moves), ...consent }, {
      sites,
      signal: stop.signal,
      retryMs: 0,
    });
  } catch (error) {
    if (error !== CRASH) throw error;
  }
  if (violations.length > 0) throw violations.splice(0)[0];
  return world;
}

/** A call that was held up arrives after a later one was answered. It must change nothing. */
async function deliverDelayed(step) {
  const before = { ...world.real };
  for (const late of world.delayed.filter((each) => each.step === step)) {
    assert.equal((await participant.call(late.tool, late.input)).error?.code, "stale");
  }
  assert.deepEqual(world.real, before);
  world.delayed = world.delayed.filter((each) => each.step !== step);
}
