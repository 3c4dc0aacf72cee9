import { nextDeadline } from "../../protocol/mission/state.ts";
import { Effect } from "../../protocol/settlement/statement.ts";
import * as story from "../support/story.ts";

const { critic, hall, requester, scout, scribe, sibling, warden } = story;
const { ATTESTED, HOUR, JUDGED, PAIR, RECOMPUTED, role } = story;
const NAMES = new Map(
  Object.entries({ critic, hall, requester, scout, scribe, sibling, warden })
    .map(([name, who]) => [who, name]),
);
const OTHER = story.fileOf("something else").digest;

const SOLO = {
  fields: { presign: true, attempts: 2, replacements: 1 },
  helpers: { clean: [scribe, sibling, warden] },
};
const RELAY = {
  fields: { presign: true, attempts: 1, replacements: 1, roles: PAIR },
  helpers: { clean: [scribe, warden], report: [scout, warden] },
};

/**
 * The missions that are searched. Everyone tries every command that bears on a mission, allowed or
 * not. Commands that could be repeated for long are offered only as often as `most` says.
 */
export const SMALL_MISSIONS = {
  "one role with a replacement, once bound": small({ ...SOLO, isBound: true }),
  "three strengths of rule": small({
    fields: {
      presign: true,
      replacements: 1,
      roles: role("clean", [RECOMPUTED, ATTESTED, { ...JUDGED, by: critic.agent }]),
    },
    helpers: { clean: [scribe, warden] },
    isBound: true,
  }),
  "one role after another, once bound": small({ ...RELAY, isBound: true }),
  "two roles side by side": small({
    fields: {
      presign: true,
      attempts: 1,
      replacements: 0,
      roles: { ...role("clean"), ...role("report") },
    },
    helpers: { clean: [scribe], report: [scout] },
    most: { grants: 1 },
    isBound: true,
  }),
  "a party of two": small({
    fields: { attempts: 1, replacements: 0, roles: PAIR },
    helpers: { clean: [scribe], report: [scout] },
  }),
  "a requester who turns applicants down": small({
    fields: { presign: true, attempts: 1, replacements: 0 },
    helpers: { clean: [scribe, warden] },
    most: { declines: true },
  }),
  "a picked party that bargains": small({
    fields: { select: "pick", presign: true, attempts: 1, replacements: 0 },
    helpers: { clean: [scribe, warden] },
    most: { counters: 1 },
  }),
  "the best helper, through talk and an outage": small({
    fields: { select: "best", attempts: 1, replacements: 0 },
    helpers: { clean: [scribe] },
    most: { outages: 1, messages: 1 },
  }),
  "a hold, then a point of no return": small({
    fields: { presign: true, attempts: 1, replacements: 0, ...story.settledBy("book", "send") },
    helpers: { clean: [scribe] },
    most: { leases: 1, intents: 3 },
    isBound: true,
  }),
  "two coordinators": small({
    fields: { presign: true, attempts: 1, replacements: 0, ...story.settledBy("deploy") },
    helpers: { clean: [scribe] },
    most: { leases: 2, intents: 3 },
    isBound: true,
  }),
};

/** Too many states for every test run. */
export const LARGER_MISSIONS = {
  "one role with a replacement": small(SOLO),
  "one role after another": small(RELAY),
  "three steps of settlement": small({
    fields: {
      presign: true,
      attempts: 1,
      replacements: 0,
      ...story.settledBy("deploy", "book", "send"),
    },
    helpers: { clean: [scribe] },
    most: { leases: 1, intents: 2 },
    isBound: true,
  }),
};

/** With `isBound` it starts from a pact with each role's first helper. The terms must presign. */
function small({ fields, helpers, most = {}, isBound = false }) {
  const firsts = isBound ? Object.entries(helpers) : [];
  const opening = [
    ...firsts.map(([name, [who]]) => [`${NAMES.get(who)} applies`, story.apply(who, name)]),
    ...firsts.map(([, [who]]) => [`${NAMES.get(who)} accepts`, story.accept(who)]),
  ];
  const cast = [...new Set(Object.values(helpers).flat())];
  function* moves(mission, now) {
    const all = [forming, working, asides, settling]
      .flatMap((some) => [...some({ mission, now, helpers, cast, most })]);
    for (const [what, move, at] of all) yield [`${NAMES.get(move.who)} ${what}`, move, at];
  }
  return { fields, opening, moves };
}

function* forming({ mission: { stage, used }, helpers, cast, most }) {
  for (const who of cast) {
    const roles = Object.keys(helpers).filter((name) => helpers[name].includes(who));
    if (!used.applications[who.agent]) yield ["applies", story.apply(who, ...roles)];
    yield ["withdraws", story.withdraw(who)];
    if (most.declines) yield [`turns ${NAMES.get(who)} down`, story.decline(who)];
    yield [`selects ${NAMES.get(who)}`, story.select({ clean: who })];
  }
  for (const who of [requester, ...cast]) {
    yield ["accepts", story.accept(who)];
    if (stage.phase === "recruiting" || stage.phase === "closed") continue;
    yield ["accepts another pact", story.altered(story.accept(who), { pact: OTHER })];
    if (stage.phase === "working" || used.rounds - used.parties < most.counters) {
      yield ["counters", story.propose(who, { workMs: HOUR })];
    }
  }
}

function* working({ mission, helpers }) {
  if (mission.roles.length === 0) return;
  for (const [name, its] of Object.entries(helpers)) {
    for (const who of its) {
      yield [`submits ${name}`, story.submit(who, name)];
      yield [`releases ${name}`, story.release(who, name)];
      yield [`claims ${name}`, story.claim(who, name)];
      if (story.roleIn(mission, name).state.status !== "vacant") continue;
      yield [`claims under another pact`, story.altered(story.claim(who, name), { pact: OTHER })];
    }
    if (mission.stage.phase === "closed") continue;
    yield [`submits ${name} late`, story.submit(its[0], name), nextDeadline(mission)];
    if (!story.roleIn(mission, name).submission) continue;
    for (const who of [hall, requester, critic]) {
      yield [`passes ${name}`, story.pass(who, name)];
      yield [`fails ${name}`, story.fail(who, name)];
    }
    yield [`passes its own ${name}`, { ...story.pass(hall, name), who: its[0] }];
    yield [`passes other work`, story.altered(story.pass(hall, name), { submission: OTHER })];
  }
}

function* asides({ mission: { used }, now, cast: [helper], most }) {
  yield ["cancels", story.cancel()];
  yield ["finds a needed file removed", story.abandon()];
  yield ["calls a deadline early", story.deadline()];
  if (used.grants < most.grants) yield ["grants clean an hour", story.grant(HOUR, "clean")];
  if (most.outages && used.outageMs === 0) yield ["pauses", story.outage(now, now + HOUR)];
  for (const who of [helper, requester]) {
    if ((used.messages[who.agent] ?? 0) < most.messages) yield ["asks", story.say(who, "question")];
  }
}

function* settling({ mission: { settling }, now, most }) {
  if (!settling) return;
  const { lease, leases, journal: { entries } } = settling;
  const hasRoom = entries.every(({ intents }) => intents < most.intents);
  for (const name of ["tab", "process"].slice(0, most.leases)) {
    if (leases < most.leases) {
      yield [`settles as ${name}`, story.settle(name)];
      if (lease) yield [`takes over as ${name}`, story.settle(name), Math.max(now, lease.until)];
    }
    yield [`unwinds as ${name}`, story.unwind(name)];
    for (const rank of hasRoom ? entries.keys() : []) {
      yield [`intends turn ${rank} as ${name}`, story.intend(name, requester, rank)];
    }
  }
  if (lease) yield ["cancels after the lease", story.cancel(), Math.max(now, lease.until)];
  const { heldUntil } = entries[0];
  for (const effect of Effect.options) {
    yield [`records ${effect}`, story.record(effect)];
    if (heldUntil > now) {
      yield [`records ${effect} after the hold`, story.record(effect), heldUntil];
    }
  }
}
