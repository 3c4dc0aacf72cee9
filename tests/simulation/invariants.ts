import assert from "node:assert/strict";
import { keepsTerms } from "../../protocol/mission/pact.ts";
import { clocksOf } from "../../protocol/mission/state.ts";
import { digestOfJson } from "../../protocol/trust/digest.ts";

// What must hold of any mission, for the search and the simulator alike. These read the state for
// themselves where they can, so that a fault in a helper of `decide` does not hide itself.

/** Throws unless one accepted command, which led from `before` to `after`, kept every promise. */
export function expectSoundStep(step) {
  assert.notEqual(step.before.stage.phase, "closed", "a closed mission took a command");
  for (const expect of [onTime, samePact, oneHolder, passesEarned, oneWaySettlement]) expect(step);
}

/** Throws unless a receipt's points all come from passes. */
export function expectSoundReceipt({ roles, outcome, settlement }) {
  for (const { earned, points, checks } of roles) {
    const passed = checks.every(({ status }) => status === "pass");
    assert.equal(earned, passed ? points : 0, "points came without a pass, or a pass without them");
  }
  if (outcome !== "completed") return;
  assert.ok(roles.every(({ status }) => status === "accepted"), "completed with a role undone");
  assert.equal(settlement?.outcome ?? "committed", "committed", "completed without settling");
}

function onTime({ before, signer, body, at }) {
  const isOverdue = clocksOf(before).some(({ until }) => until <= at);
  if (body.type === "deadline") {
    assert.ok(isOverdue && signer === before.hall, "a deadline was called early, or by an agent");
  }
  if (body.type === "lapse") {
    const workedMs = at - roleIn(before, body.role).state.clock.since;
    assert.ok(workedMs >= before.terms.time.aliveMs, "a lapse was called early, or unasked");
  }
  assert.ok(signer === before.hall || !isOverdue, "a command was taken after a deadline");
}

function samePact({ before, after, body, facts }) {
  const { bound, draft } = after.stage;
  if (body.pact) {
    const named = before.stage.draft ?? before.stage.bound;
    assert.equal(body.pact, named.digest, "a command about another pact was taken");
  }
  if (draft && facts.some(({ type }) => type === "drafted")) {
    assert.equal(draft.signatures.length, 0, "a signature outlived its draft");
  }
  if (!bound && !before.stage.bound) return;
  if (bound === before.stage.bound) return;
  assert.equal(bound?.digest, (before.stage.bound ?? bound).digest, "the pact's digest changed");
  assert.equal(digestOfJson(bound.pact), bound.digest, "the pact is not what its digest names");
  const { split, requester, terms } = bound.pact;
  const needed = split.map(({ helper }) => helper);
  if (!terms.presign || !keepsTerms(bound.pact)) needed.push(requester);
  assert.ok(
    needed.every((agent) => bound.signatures.some(({ keyid }) => keyid === agent)),
    "a pact bound without a party's signature",
  );
}

function oneHolder({ before, after, signer, body }) {
  const { attempts, replacements } = after.terms;
  for (const { tenures } of after.roles) {
    assert.ok(tenures.slice(0, -1).every(({ left }) => left), "a role has two holders");
    const people = new Set(tenures.map(({ agent, owner }) => owner ?? agent));
    assert.equal(people.size, tenures.length, "one who dropped out holds the role again");
    const counted = tenures.filter(({ owner }) => owner || !after.guard);
    assert.ok(counted.length <= replacements + 1, "a role has too many replacements");
    assert.ok(tenures.every((each) => each.attempts <= attempts), "a holder has too many attempts");
  }
  if (body.type !== "submit" && body.type !== "release") return;
  const { agent, left } = roleIn(before, body.role).tenures.at(-1);
  assert.ok(agent === signer && !left, "one who does not hold a role acted for it");
}

function passesEarned({ before, after, signer, body }) {
  if (body.type === "submit") {
    const { results } = roleIn(after, body.role).submission;
    assert.equal(results.length, 0, "a verdict outlived its submission");
  }
  if (body.type === "verdict") {
    const { submission, terms } = roleIn(before, body.role);
    assert.equal(body.submission, submission.id, "a verdict on other work was taken");
    for (const { output, index } of body.results) {
      const { rule, by } = terms.outputs.find(({ name }) => name === output).rules[index];
      const isAgents = ["review", "command", "tests"].includes(rule);
      const checker = isAgents ? by ?? before.requester.agent : before.hall;
      assert.equal(signer, checker, "a verdict came from one who is not the checker");
    }
  }
  for (const [index, { terms, state, submission }] of after.roles.entries()) {
    const was = before.roles[index]?.state;
    if (was && "silent" in was) assert.equal(state.status, was.status, "an ended role changed");
    if (state.status === "working") {
      const isReady = terms.after.every((name) => roleIn(after, name).state.status === "accepted");
      assert.ok(isReady, "a role began before the one that it comes after was accepted");
    }
    if (state.status !== "accepted") continue;
    const passes = submission.results.filter(({ status }) => status === "pass");
    const passed = new Set(passes.map(({ output, index }) => `${output} ${index}`));
    const rules = terms.outputs.flatMap(({ rules }) => rules);
    assert.equal(passed.size, rules.length, "a role was accepted without a pass");
  }
}

function oneWaySettlement({ before, after, body, at }) {
  if (!before.settling) return;
  const { lease, journal } = before.settling;
  if (body.coordinator && body.coordinator !== lease?.coordinator) {
    const isFree = body.type === "settle" && !(lease?.until > at);
    assert.ok(isFree, "two coordinators acted at once");
  }
  const { unwinding, entries } = after.settling.journal;
  if (journal.unwinding) {
    assert.ok(unwinding, "a settlement turned round twice");
    // A site may still say that it did what nobody asked for, and the journal must take that.
    const goesOn = ["reserve", "execute", "confirm"].includes(body.move);
    return assert.ok(!goesOn, "a settlement went on while it was unwinding");
  }
  const isFinal = entries.some(({ step, effect }) =>
    effect === "confirmed" || (effect === "done" && step.kind === "irreversible")
  );
  assert.ok(!(unwinding && isFinal), "a settlement turned round past its point of no return");
}

function roleIn({ roles }, name) {
  return roles.find(({ terms }) => terms.name === name);
}
