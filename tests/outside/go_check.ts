// Has Go's golang.org/x/mod/sumdb check a real hall's log: deno run -A tests/outside/go_check.ts
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { bind, GOOD, NOTE_MISSION, post, submit, testHall } from "../support/hall.ts";

const MISSIONS = 7;

function run(program, args, input) {
  const cwd = new URL("sumdb/", import.meta.url);
  return execFileSync(program, args, { cwd, input, encoding: "utf8", timeout: 600_000 });
}

/** What a hall says of its log at each size from 0 on. */
async function trueClaims() {
  await using test = await testHall();
  const { hall } = test;
  const [requester, helper] = [await test.agent("Asker"), await test.agent("Pen", ["writing"])];
  const [claims, missions, checkpoints] = [[], [], []];
  for (;;) {
    const { checkpoint, size, verifierKey } = await hall.query("log.checkpoint", {});
    assert.equal(size, missions.length);
    const { entries } = await hall.query("log.entries", {});
    claims.push({ kind: "entries", checkpoint, entries });
    for (const mission of missions) {
      const envelope = await hall.query("mission.receipt", { mission });
      claims.push({
        kind: "inclusion",
        envelope,
        ...await hall.query("log.inclusion", { mission }),
      });
    }
    if (size > 0) checkpoints.push(checkpoint);
    for (const [at, older] of checkpoints.entries()) {
      const { hashes } = await hall.query("log.consistency", { from: at + 1, to: size });
      claims.push({ kind: "consistency", checkpoint, older, hashes });
    }
    if (size === MISSIONS) return { verifierKey, claims };
    const mission = await post(requester, NOTE_MISSION);
    await bind(mission, requester, helper);
    await submit(helper, mission, "writer", GOOD);
    await test.settle();
    missions.push(mission);
  }
}

function flipped(text, at = 0) {
  return text.slice(0, at) + (text[at] === "A" ? "B" : "A") + text.slice(at + 1);
}

function* alterations({ checkpoint, older, hashes = [], envelope, index, entries = [] }) {
  const resized = (note) => note.replace(/\n(\d+)\n/, (_, size) => `\n${Number(size) + 1}\n`);
  yield { checkpoint: resized(checkpoint) };
  yield { checkpoint: flipped(checkpoint, checkpoint.indexOf("\n\n") - 10) };
  yield { checkpoint: flipped(checkpoint, checkpoint.length - 10) };
  for (const [at, hash] of hashes.entries()) {
    yield* [{ hashes: hashes.with(at, flipped(hash)) }, { hashes: hashes.toSpliced(at, 1) }];
  }
  if (older) yield { older: resized(older) };
  if (envelope) {
    yield { envelope: { ...envelope, payload: flipped(envelope.payload) } };
    yield { index: index + 1 };
  }
  if (entries.length > 1) yield* [{ entries: entries.slice(1) }, { entries: entries.toReversed() }];
}

assert.equal(run("gofmt", ["-l", "."]), "", "gofmt would change these files");
run("go", ["vet", "."]);

const { verifierKey, claims } = await trueClaims();
const altered = claims.flatMap((claim) =>
  [...alterations(claim)].map((change) => ({ ...claim, ...change }))
);
const all = [...claims, ...altered];
const faults = JSON.parse(run("go", ["run", "."], JSON.stringify({ verifierKey, claims: all })));
assert.equal(faults.length, all.length);
for (const [at, fault] of faults.entries()) {
  const message = `Go says "${fault || "it holds"}" of ${JSON.stringify(all[at])}`;
  assert.equal(fault === "", at < claims.length, message);
}
console.log(`Go accepted ${claims.length} true claims and refused ${altered.length} altered ones.`);
