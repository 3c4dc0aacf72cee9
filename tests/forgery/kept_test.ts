import assert from "node:assert/strict";
import { witness } from "../../client/log_witness.ts";
import { audit } from "../../protocol/receipt/audit.ts";
import { sign } from "../../protocol/trust/signing.ts";
import {
  apply,
  critic,
  DAY,
  grant,
  hall,
  pass,
  requester,
  scout,
  scribe,
} from "../support/story.ts";
import { Forger, logOf, MISSION, otherLeaf } from "./forger.ts";

// Forgeries whose dossier is sound in itself. Only what a user kept gives them away.

const keeping = (acknowledgements, checkpoint) => ({
  kept: () => Promise.resolve({ acknowledgements, checkpoint }),
});

/** The hall goes on from the same first events, as if no others had come. */
function branch(forger) {
  const other = Object.assign(new Forger(), {
    now: forger.now,
    posting: forger.posting,
    files: new Map(forger.files),
  });
  for (const event of forger.chain.events) {
    other.chain.restore(event, forger.chain.hashAt(event.seq));
  }
  return other;
}

function dropped(kind, start, truth, instead) {
  Deno.test(`caught with a kept acknowledgement: ${kind}`, async () => {
    const honest = new Forger();
    await start(honest);
    const [forged, seq] = [branch(honest), honest.seq + 1];
    await truth(honest);
    await instead(forged);
    const kept = keeping([honest.acknowledgements[seq]]);
    const sound = await audit(await honest.dossier(), kept);
    assert.deepEqual([sound.verdict, sound.acknowledged], ["pass", 1]);
    const dossier = await forged.dossier();
    assert.equal((await audit(dossier)).verdict, "pass");
    const { flaw } = await audit(dossier, kept);
    assert.deepEqual([flaw.code, flaw.where], ["event_dropped", `events[${seq}]`]);
  });
}

const bind = (f) => f.bind({ replacements: 0 });
const timeUp = (f) => f.timeUp();

dropped("a dropped submission", bind, (f) => f.finish(), timeUp);
dropped("a dropped cancellation", bind, (f) => f.cancel(), timeUp);
dropped("a dropped grant of time", bind, async (f) => {
  await f.send(grant(DAY, "clean"));
  await f.finish();
}, timeUp);
dropped("a dropped message", bind, async (f) => {
  await f.say(scribe, "The input is broken.");
  await f.timeUp();
}, timeUp);
dropped("a submission redated", bind, (f) => f.finish(), (f) => {
  f.now += DAY / 2;
  return f.finish();
});

const hiring = (helper) => async (f) => {
  await f.send(apply(helper));
  await f.signAll(helper);
  await f.finish(helper);
};
dropped("the first applicant passed over", (f) => f.post(), hiring(scribe), hiring(scout));

const { clean } = MISSION.roles;
const reviewed = {
  roles: { clean: { ...clean, outputs: { ...clean.outputs, "note.md": [{ rule: "review" }] } } },
};
dropped(
  "a review dropped, and its reviewer called silent",
  (f) => f.complete(reviewed),
  (f) => f.send(pass(requester)),
  timeUp,
);

Deno.test("an acknowledgement that is not the hall's, or not of this mission, accuses nobody", async () => {
  const f = new Forger();
  await f.complete();
  const { payload } = f.acknowledgements[1];
  const { verdict, acknowledged } = await audit(
    await f.dossier(),
    keeping([
      await sign(critic.signer, "acknowledgement", { ...payload, seq: 2 }),
      await sign(hall.signer, "acknowledgement", { ...payload, seq: 2, mission: "another" }),
    ]),
  );
  assert.deepEqual([verdict, acknowledged], ["pass", 0]);
});

Deno.test("caught with a kept checkpoint: a second ending in the place of the first", async () => {
  const honest = new Forger();
  await bind(honest);
  const forged = branch(honest);
  await honest.finish();
  await forged.timeUp();
  const [first, second] = [await honest.dossier(), await forged.dossier()];
  const kept = keeping([], first.log.checkpoint);
  assert.equal((await audit(first, kept)).verdict, "pass");
  assert.equal((await audit(second)).verdict, "pass");
  const { flaw } = await audit(second, kept);
  assert.deepEqual([flaw.code, flaw.where], ["log_forked", "log"]);
});

const more = [otherLeaf("x"), otherLeaf("y")];
for (
  const [kind, code, rewrite] of [
    ["a vanished receipt", "log_shrank", (leaves) => leaves.toSpliced(1, 1)],
    [
      "a vanished receipt, in a log that has grown since",
      "log_forked",
      (leaves) => [...leaves.toSpliced(1, 1), ...more],
    ],
    ["receipts put in another order", "log_forked", (leaves) => leaves.toReversed()],
  ]
) {
  Deno.test(`caught with a kept checkpoint: ${kind}`, async () => {
    const f = new Forger();
    await f.complete();
    const { log: { checkpoint } } = await f.dossier();
    const look = async (leaves, kept) =>
      witness(await logOf(leaves), hall.agent, { lastCheckpoint: () => kept, keepCheckpoint() {} });
    assert.equal((await look([...f.leaves, ...more], checkpoint)).size, 5);
    const forged = rewrite(f.leaves);
    assert.equal((await look(forged)).size, forged.length);
    await assert.rejects(look(forged, checkpoint), ({ flaw }) => flaw.code === code);
  });
}
