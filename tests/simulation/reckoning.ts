import assert from "node:assert/strict";
import { INDEXES } from "../../actors/mission/indexes.ts";
import { REPUTATION } from "../../actors/log/reputation_index.ts";
import { unless } from "../../protocol/errors.ts";
import { Chain } from "../../protocol/mission/chain.ts";
import { filesOfEvents } from "../../protocol/mission/tombstone.ts";
import { audit } from "../../protocol/receipt/audit.ts";
import { dossierText } from "../../protocol/receipt/dossier.ts";
import { openReceipt } from "../../protocol/receipt/receipt.ts";
import { Reputations } from "../../protocol/receipt/reputation.ts";
import { digestOfJson } from "../../protocol/trust/digest.ts";
import { hall } from "../support/story.ts";
import { expectGuestsEndNothing } from "./guests.ts";
import { expectTrueTime } from "./clock_jumps.ts";
import { expectSoundFeatures } from "./features.ts";
import { expectSoundReceipt, expectSoundStep } from "./invariants.ts";

// The checks of a hall at rest.

/** Rebuilds every projection, and throws if that changes one. */
export async function expectRebuildable({ world, storage }, instance) {
  const kept = await projections(storage);
  await instance.rebuild();
  const rebuilt = await projections(storage);
  for (const key of new Set([...kept.keys(), ...rebuilt.keys()])) {
    // The look for a role's signs of life may outlast its work, but must never be missing.
    if (/^(alive|unsigned)\//.test(key) && !rebuilt.has(key)) continue;
    assert.deepEqual(kept.get(key), rebuilt.get(key), `${key} differs from its rebuild`);
  }
  world.reach.note("index entries compared", kept.size);
  await expectCharged(storage);
}

/** A removed file is not refunded, so recorded usage may be more than is stored, but never less. */
async function expectCharged(storage) {
  const usages = new Map(
    (await storage.entries("shelf")).map(({ key, value }) => [key[1], value]),
  );
  for (const { key: [, id], value: { upload } } of await storage.entries("file")) {
    if (!upload) continue;
    const usage = usages.get(id)?.[upload.by];
    assert.ok(usage && usage.files-- > 0, "a file is charged to nobody");
  }
}

async function projections(storage) {
  const found = new Map();
  for (const index of [...INDEXES, "title", "timer", REPUTATION]) {
    for (const { key, value } of await storage.entries(index)) {
      // That look moves on with the signs, so its time is no part of the projection.
      if (index === "timer" && ["alive", "unsigned"].includes(key[2])) {
        found.set(key.slice(2).join("/"), value);
        continue;
      }
      // Each rebuilding of the rankings is a new edition.
      found.set((index === REPUTATION ? key.toSpliced(1, 1) : key).join("/"), value);
    }
  }
  return found;
}

/** Throws unless every mission has closed, soundly, and the log and rankings say just that. */
export async function expectSettled({ world, storage, acknowledgements }, instance) {
  const door = instance.door("local");
  const ids = [...storage.chains.keys()];
  const chains = ids.map((id) => expectSoundChain(id, storage, world));
  expectKept(acknowledgements, storage.chains);

  // Before any dossier is asked for, as that would log a receipt which its timer had missed.
  const receipts = (await door.query("log.entries", { from: 0 })).entries.map(openReceipt);
  const logged = receipts.map(({ predicate }) => predicate.mission);
  assert.deepEqual(logged.toSorted(), ids.toSorted(), "a receipt is not in the log exactly once");
  assert.deepEqual(await storage.entries("timer"), [], "a timer outlived its mission");
  const fold = new Reputations();
  for (const receipt of receipts) {
    // The log may hold only a summary, which lacks the newer rules.
    const whole = await door.query("mission.receipt", { mission: receipt.predicate.mission });
    expectSoundReceipt(openReceipt(whole).predicate);
    fold.add(receipt);
  }
  const { rows } = await door.query("ranking.list", {});
  const ranked = rows.map(({ agent, standing, points }) => ({ agent, standing, points }));
  assert.deepEqual(ranked, fold.ranking(), "the ranking is not the fold of the log");
  expectEarned(ranked, receipts);

  const closed = [];
  for (const { id, mission, events } of chains) {
    const dossier = JSON.parse((await Array.fromAsync(dossierText(door, id))).join(""));
    const { verdict, flaw } = await audit(dossier, { hallKey: hall.agent });
    const isExcused = verdict === "incomplete" && dossier.removals.length > 0;
    assert.ok(verdict === "pass" || isExcused, `a dossier fails its audit: ${flaw?.message}`);
    world.reach.note(`audit: ${verdict}`);
    const read = ({ digest }) => door.file(id, digest).catch(unless("not_found"));
    const posted = await filesOfEvents(events.slice(0, 1), read);
    const inputs = new Set(posted.map(({ file }) => file.digest));
    inputs.delete(mission.terms.posting.digest);
    const removed = new Set(dossier.removals.map(({ payload }) => payload.file));
    closed.push({ id, mission, inputs, removed });
  }
  await expectSoundFeatures(door, closed, world.reach);
  world.reach.note("missions", ids.length);
}

/** Adds the points up without the fold, which the ranking shares. A replacement gets a quarter more. */
function expectEarned(ranked, receipts) {
  const sums = {};
  for (const { earned, holders } of receipts.flatMap(({ predicate }) => predicate.roles)) {
    const { agent } = holders.at(-1);
    const bonus = holders.length > 1 ? Math.floor(earned / 4) : 0;
    if (earned > 0) sums[agent] = (sums[agent] ?? 0) + earned + bonus;
  }
  const shown = Object.fromEntries(ranked.map(({ agent, points }) => [agent, points]));
  assert.deepEqual(shown, sums, "the ranking has points that no pass earned, or lacks some");
}

function expectSoundChain(id, { chains, storedAt }, world) {
  const { reach } = world;
  const chain = new Chain(hall.agent, id);
  for (const event of chains.get(id)) {
    const { command: { payload }, facts, at } = event;
    const before = chain.mission;
    assert.equal(chain.find(payload), undefined, "a command was applied twice");
    assert.ok(!(at < chain.events.at(-1)?.at), "time ran backwards");
    chain.restore(event, digestOfJson(event));
    const { signer, body } = payload;
    if (before) expectSoundStep({ before, after: chain.mission, signer, body, facts, at });
    if (before) expectGuestsEndNothing({ before, after: chain.mission, facts }, reach);
    if (body.passOver?.length > 0) reach.note("guest passed over");
    expectTrueTime({ before, body, facts, at }, storedAt.get(event), world);
    if (body.type === "withdraw") reach.note(`withdraw: ${facts[0].type}`);
    reach.noteFacts(facts);
    if (body.type === "lapse") reach.note("lapse");
  }
  assert.equal(chain.mission.stage.phase, "closed", "a mission never ended");
  return chain;
}

function expectKept(acknowledgements, chains) {
  for (const { payload: { mission, seq, event, command, at } } of acknowledgements) {
    const stored = chains.get(mission)?.[seq];
    assert.deepEqual(
      stored && [digestOfJson(stored), digestOfJson(stored.command.payload), stored.at],
      [event, command, at],
      "an acknowledged command was lost",
    );
  }
}
