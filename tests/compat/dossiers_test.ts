import assert from "node:assert/strict";
import { audit } from "../../protocol/receipt/audit.ts";
import { leafHashOf } from "../../protocol/receipt/log.ts";
import { isReceipt, openReceipt } from "../../protocol/receipt/receipt.ts";
import { reputationOf, Reputations } from "../../protocol/receipt/reputation.ts";
import { openCheckpoint } from "../../protocol/trust/checkpoint.ts";
import { appendLeaf, EMPTY_TREE, headOf, sameHash } from "../../protocol/trust/merkle.ts";

const FOLDER = new URL("../../fixtures/release_1/", import.meta.url);
const stored = async (path) => JSON.parse(await Deno.readTextFile(new URL(path, FOLDER)));
const names = (text) => new Set(text.split(/\s+/));

const RELEASED = {
  rules: names("schema table covers quotes text patch answers digest command pull-request review"),
  commands: names(`post apply withdraw select propose accept submit verdict release claim say grant
    cancel settle intend record unwind deadline outage abandon`),
  facts: names(`posted applied withdrew drafted signed dropped bound started submitted checked
    returned vacated claimed ended said granted paused settling consented intended stated unwinding
    cancelled closed`),
  endings: names(`all_accepted role_not_accepted not_settled requester_cancelled removed no_party
    requester_silent`),
};

const audits = await stored("audits.json");
const log = await stored("log.json");
const dossiers = await Promise.all(
  Object.keys(audits).map((name) => stored(`dossiers/${name}.json`)),
);

for (const [name, released] of Object.entries(audits)) {
  Deno.test(`the released dossier ${name} audits as it did`, async () => {
    const bytes = await Deno.readFile(new URL(`dossiers/${name}.json`, FOLDER));
    const found = await audit(bytes, { hallKey: log.hall });
    assert.equal(found.flaw, undefined);
    const { verdict, receipt, recomputed, removals, logIndex, gaps, breaches } = found;
    const { outcome, ending } = receipt.predicate;
    const counts = { recomputed, removals, gaps: gaps.length, breaches: breaches.length };
    assert.deepEqual({ verdict, outcome, ending, logIndex, ...counts }, released);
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

Deno.test("the released dossiers hold every released rule, command, fact and ending", () => {
  const events = dossiers.flatMap((dossier) => dossier.events);
  const facts = events.flatMap((event) => event.facts);
  assert.deepEqual(
    new Set(dossiers.flatMap(verdictsOf)),
    new Set([...RELEASED.rules].flatMap((rule) => [`${rule} pass`, `${rule} fail`])),
  );
  assert.deepEqual(
    new Set(events.map(({ command }) => command.payload.body.type)),
    RELEASED.commands,
  );
  assert.deepEqual(new Set(facts.map(({ type }) => type)), RELEASED.facts);
  assert.deepEqual(new Set(facts.flatMap(({ ending }) => ending ?? [])), RELEASED.endings);
});

Deno.test("the released log holds those missions' receipts, and makes its checkpoint", async () => {
  const inOrder = dossiers.toSorted((a, b) => a.log.index - b.log.index);
  assert.deepEqual(log.entries, inOrder.map(({ receipt }) => receipt));
  let tree = EMPTY_TREE;
  for (const envelope of log.entries) {
    assert.ok(await isReceipt(envelope, openReceipt(envelope)));
    tree = appendLeaf(tree, leafHashOf(envelope)).tree;
  }
  const signed = await openCheckpoint(log.hall, log.checkpoint);
  assert.equal(signed.size, tree.size);
  assert.ok(sameHash(signed.root, headOf(tree).root));
});

/** `found`, without the fields that a later release has added to `released`. */
function releasedPart(found, released) {
  if (Array.isArray(found)) return found.map((item, index) => releasedPart(item, released[index]));
  if (!(found instanceof Object && released instanceof Object)) return found;
  return Object.fromEntries(
    Object.keys(released).map((key) => [key, releasedPart(found[key], released[key])]),
  );
}

Deno.test("the released log folds into the rankings and reputations that its hall served", () => {
  const fold = new Reputations();
  for (const envelope of log.entries) fold.add(openReceipt(envelope));
  const byKey = (keys, valueOf) => Object.fromEntries([...keys].map((key) => [key, valueOf(key)]));
  const found = {
    ranking: fold.ranking(),
    skillRankings: byKey(fold.scores.keys(), (skill) => fold.ranking(skill)),
    reputations: byKey(Object.keys(log.reputations), (agent) => reputationOf(fold.career(agent))),
  };
  const { ranking, skillRankings, reputations } = log;
  const released = { ranking, skillRankings, reputations };
  assert.deepEqual(releasedPart(found, released), released);
});
