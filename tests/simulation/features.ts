import assert from "node:assert/strict";
import { batchAt } from "../../client/hire/batch.ts";
import { fromUtf8 } from "../../protocol/text/decode.ts";
import { requester } from "../support/story.ts";
import { BATCH } from "./plots.ts";

// What must hold of batches, contests, stacked patches, attested tests and waivers, once every
// mission has closed. Each is given as `{ id, mission, inputs, removed }`, the last two as digests.

export async function expectSoundFeatures(door, closed, reach) {
  await expectSoundBatch(door, closed.filter(({ mission }) => mission.terms.batch), reach);
  for (const each of closed) {
    const accepted = each.mission.roles.filter(({ state }) => state.status === "accepted");
    for (const role of accepted) await expectSoundWork(door, each, role, reach);
  }
}

async function expectSoundBatch(door, tasks, reach) {
  const listed = (await batchAt(door, requester.agent, BATCH)).tasks.flatMap((task) =>
    task.missions
  );
  assert.deepEqual(
    listed.map(({ mission }) => mission).toSorted(),
    tasks.map(({ id }) => id).toSorted(),
    "a batch does not list just its missions",
  );
  reach.note("task of a batch", tasks.length);

  const entries = tasks.filter(({ mission }) => mission.terms.batch.entry).map(({ mission }) =>
    new Set(mission.roles.flatMap(({ tenures }) => tenures.map(({ agent }) => agent)))
  );
  if (entries.length === 2 && entries.every(({ size }) => size > 0)) {
    assert.ok(entries[0].isDisjointFrom(entries[1]), "a helper held two entries of a contest");
    reach.note("contest with two parties");
  }

  // Whatever is removed from one task's input is gone from each, however the removal was cut short.
  for (const { removed, inputs } of tasks) {
    for (const digest of removed.intersection(inputs)) {
      reach.note("input removed from a batch");
      for (const { id } of tasks) {
        await assert.rejects(
          door.file(id, digest),
          { code: "not_found" },
          "a removed input is served",
        );
      }
    }
  }
}

async function expectSoundWork(door, { id, removed }, { terms, submission }, reach) {
  const [{ name, rules }] = terms.outputs;
  if (!name.endsWith(".patch")) return;
  for (const { index, counts } of submission.results) {
    if (rules[index].rule !== "tests") continue;
    assert.equal(counts.fix.met, counts.fix.of, "tests that still fail were accepted");
    reach.note("tests attested");
  }
  const { digest } = submission.outputs[0].file;
  if (removed.has(digest)) return;
  const patch = fromUtf8(await door.file(id, digest));
  const line = terms.name === "report" ? "-clean" : "-dirty";
  assert.ok(patch.includes(line), "a patch was accepted that does not apply to the one before");
  if (terms.name === "report") reach.note("stacked patch accepted");
  if (patch.includes("@acme")) reach.note("waived patch accepted");
}
