import assert from "node:assert/strict";
import * as fc from "fast-check";
import { audit } from "../../protocol/receipt/audit.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { requester } from "../support/story.ts";
import { Forger } from "./forger.ts";

const eventful = new Forger();
await eventful.eventful();

// A file of a folder is removed, which ends the mission, and then the folder itself.
const abandoned = new Forger();
await abandoned.bind();
await abandoned.remove(abandoned.digest("src/a.txt"), requester);
await abandoned.abandon(abandoned.digest("src/a.txt"), requester);
await abandoned.remove(abandoned.digest("src"));

const DOSSIERS = { eventful: await eventful.dossier(), abandoned: await abandoned.dossier() };

const isBranch = (value) => typeof value === "object" && value !== null;
const pathsIn = (value, path = []) =>
  isBranch(value)
    ? Object.entries(value).flatMap((
      [key, child],
    ) => [[...path, key], ...pathsIn(child, [...path, key])])
    : [];
const valueAt = (value, path) => path.reduce((parent, key) => parent[key], value);

/** The nearest other value, which keeps its form wherever it can and so gets past the schema. */
function nudged(value, position = 0.5) {
  if (typeof value === "number") return value + 1;
  if (typeof value === "boolean") return !value;
  if (typeof value !== "string") return value === null ? 0 : null;
  const index = Math.floor(value.length * position);
  return value.slice(0, index) + (value[index] === "a" ? "b" : "a") + value.slice(index + 1);
}

const EDITS = {
  nudge: (parent, key, { position }) => parent[key] = nudged(parent[key], position),
  replace: (parent, key, { value }) => parent[key] = value,
  remove: (parent, key) => Array.isArray(parent) ? parent.splice(key, 1) : delete parent[key],
  pad: (parent, key, { padding }) =>
    parent[key] = typeof parent[key] === "string" ? parent[key] + padding : [parent[key]],
  add: (parent, key, { name, value }) =>
    Array.isArray(parent) ? parent.splice(key, 0, value) : parent[name] = value,
  repeat: (parent, key, { name }) =>
    Array.isArray(parent) ? parent.splice(key, 0, parent[key]) : parent[name] = parent[key],
};

/** Says whether the edit changed anything, and then the audit must fail. */
async function expectFailure(dossier, path, edit, choices = {}) {
  const copy = structuredClone(dossier);
  EDITS[edit](valueAt(copy, path.slice(0, -1)), path.at(-1), choices);
  const text = JSON.stringify(copy);
  if (text === JSON.stringify(dossier)) return false;
  assert.equal((await audit(utf8(text))).verdict, "fail", `${edit} at ${path.join(".")}`);
  return true;
}

for (const [name, dossier] of Object.entries(DOSSIERS)) {
  const paths = pathsIn(dossier);

  Deno.test(`no single edit of the ${name} dossier passes or throws`, async () => {
    assert.equal((await audit(dossier)).verdict, "pass");
    // Names and values from the dossier itself are the likeliest to be taken for real.
    const choices = fc.record({
      position: fc.double({ min: 0, max: 0.999, noNaN: true }),
      padding: fc.constantFrom(" ", "\n", "=", "\0", "A", "\ud800"),
      name: fc.oneof(
        fc.constantFrom(...new Set(paths.map((path) => path.at(-1)))),
        fc.constantFrom("owner", "by", "role", "toString"),
      ),
      value: fc.oneof(
        fc.constantFrom(...paths).map((path) => valueAt(dossier, path)),
        fc.jsonValue({ maxDepth: 1 }),
      ),
    });
    await fc.assert(
      fc.asyncProperty(
        fc.constantFrom(...paths),
        fc.constantFrom(...Object.keys(EDITS)),
        choices,
        async (path, edit, chosen) => fc.pre(await expectFailure(dossier, path, edit, chosen)),
      ),
      { seed: 5, numRuns: 400 },
    );
  });

  Deno.test(`every value of the ${name} dossier is missed when changed or removed`, async () => {
    for (const path of paths) {
      for (const edit of ["nudge", "remove"]) assert.ok(await expectFailure(dossier, path, edit));
    }
  });
}

Deno.test("what is no dossier at all gets a verdict", async () => {
  for (
    const given of [
      undefined,
      null,
      1,
      [],
      {},
      new Uint8Array(),
      Uint8Array.of(0xff),
      utf8("[".repeat(1e5) + "]".repeat(1e5)),
    ]
  ) {
    assert.deepEqual((await audit(given)).flaw.where, "dossier");
  }
});
