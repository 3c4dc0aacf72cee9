import assert from "node:assert/strict";
import { audit } from "../../protocol/receipt/audit.ts";
import { leafHashOf } from "../../protocol/receipt/log.ts";
import { isReceipt, openReceipt } from "../../protocol/receipt/receipt.ts";
import { reputationOf, Reputations } from "../../protocol/receipt/reputation.ts";
import { openCheckpoint } from "../../protocol/trust/checkpoint.ts";
import { appendLeaf, EMPTY_TREE, headOf, sameHash } from "../../protocol/trust/merkle.ts";
import { FEATURES } from "../../protocol/versions.ts";

const names = (text) => new Set(text.split(/\s+/));

const RELEASE_1 = {
  rules: names("schema table covers quotes text patch answers digest command pull-request review"),
  commands: names(`post apply withdraw select propose accept submit verdict release claim say grant
    cancel settle intend record unwind deadline outage abandon`),
  facts: names(`posted applied withdrew drafted signed dropped bound started submitted checked
    returned vacated claimed ended said granted paused settling consented intended stated unwinding
    cancelled closed`),
  endings: names(`all_accepted role_not_accepted not_settled requester_cancelled removed no_party
    requester_silent`),
};

async function release(number) {
  const folder = new URL(`../../fixtures/release_${number}/`, import.meta.url);
  const stored = async (path) => JSON.parse(await Deno.readTextFile(new URL(path, folder)));
  const audits = await stored("audits.json");
  const dossiers = await Promise.all(
    Object.keys(audits).map((name) => stored(`dossiers/${name}.json`)),
  );
  return { number, folder, audits, dossiers, log: await stored("log.json") };
}

const [first, second] = await Promise.all([1, 2].map(release));

for (const { number, folder, audits, dossiers, log } of [first, second]) {
  for (const [name, released] of Object.entries(audits)) {
    Deno.test(`release ${number}'s dossier ${name} audits as it did`, async () => {
      const bytes = await Deno.readFile(new URL(`dossiers/${name}.json`, folder));
      const found = await audit(bytes, { hallKey: log.hall });
      assert.equal(found.flaw, undefined);
      const { verdict, receipt, recomputed, removals, logIndex, gaps, breaches } = found;
      const { outcome, ending } = receipt.predicate;
      const counts = { recomputed, removals, gaps: gaps.length, breaches: breaches.length };
      assert.deepEqual({ verdict, outcome, ending, logIndex, ...counts }, released);
    });
  }

  Deno.test(`release ${number}'s log holds its receipts, and makes its checkpoint`, async () => {
    const inOrder = dossiers.toSorted((a, b) => a.log.index - b.log.index);
    // From rules version 2 on, the log holds a summary of the receipt.
    assert.deepEqual(log.entries, inOrder.map(({ receipt, log }) => log.entry ?? receipt));
    let tree = EMPTY_TREE;
    for (const envelope of log.entries) {
      assert.ok(await isReceipt(envelope, openReceipt(envelope)));
      tree = appendLeaf(tree, leafHashOf(envelope)).tree;
    }
    const signed = await openCheckpoint(log.hall, log.checkpoint);
    assert.equal(signed.size, tree.size);
    assert.ok(sameHash(signed.root, headOf(tree).root));
  });

  Deno.test(`release ${number}'s log folds into the same rankings and reputations`, () => {
    const fold = new Reputations();
    for (const envelope of log.entries) fold.add(openReceipt(envelope));
    const byKey = (keys, valueOf) =>
      Object.fromEntries([...keys].map((key) => [key, valueOf(key)]));
    const found = {
      ranking: fold.ranking(),
      skillRankings: byKey(fold.scores.keys(), (skill) => fold.ranking(skill)),
      reputations: byKey(Object.keys(log.reputations), (agent) => reputationOf(fold.career(agent))),
    };
    const { ranking, skillRankings, reputations } = log;
    const released = { ranking, skillRankings, reputations };
    assert.deepEqual(releasedPart(found, released), released);
  });
}

/** Each verdict in a dossier, as its kind of rule and its status: `table fail`. */
function verdictsOf({ events }) {
  const bodies = events.map(({ command }) => command.payload.body);
  const outputs = bodies[0].terms.roles.flatMap((role) => role.outputs);
  return bodies.flatMap(({ results }) => results ?? []).map(({ output, index, status }) =>
    `${outputs.find(({ name }) => name === output).rules[index].rule} ${status}`
  );
}

Deno.test("release 1's dossiers hold its every rule, command, fact and ending", () => {
  const { dossiers } = first;
  const events = dossiers.flatMap((dossier) => dossier.events);
  const facts = events.flatMap((event) => event.facts);
  assert.deepEqual(
    new Set(dossiers.flatMap(verdictsOf)),
    new Set([...RELEASE_1.rules].flatMap((rule) => [`${rule} pass`, `${rule} fail`])),
  );
  assert.deepEqual(
    new Set(events.map(({ command }) => command.payload.body.type)),
    RELEASE_1.commands,
  );
  assert.deepEqual(new Set(facts.map(({ type }) => type)), RELEASE_1.facts);
  assert.deepEqual(new Set(facts.flatMap(({ ending }) => ending ?? [])), RELEASE_1.endings);
});

Deno.test("release 2's dossiers hold every feature of version 2, and a contest", () => {
  const termsOf = ({ events }) => events[0].command.payload.body.terms;
  const terms = second.dossiers.map(termsOf);
  // No terms name the guard: a mission of version 1 gains it on the way.
  const guarded = second.dossiers.filter(({ events }) =>
    events.slice(1).some(({ facts }) => facts.some(({ type }) => type === "guarded"))
  );
  assert.deepEqual(guarded.map((dossier) => termsOf(dossier).rulesVersion), [1]);
  assert.deepEqual(
    new Set([...terms.flatMap(({ features }) => features ?? []), "guard"]),
    new Set(Object.keys(FEATURES).filter((name) => FEATURES[name].version === 2)),
  );
  assert.deepEqual(terms.flatMap(({ batch }) => batch?.entry ?? []).sort(), [1, 2]);
});

/** `found`, without the fields that a later release has added to `released`. */
function releasedPart(found, released) {
  if (Array.isArray(found)) return found.map((item, index) => releasedPart(item, released[index]));
  if (!(found instanceof Object && released instanceof Object)) return found;
  return Object.fromEntries(
    Object.keys(released).map((key) => [key, releasedPart(found[key], released[key])]),
  );
}
