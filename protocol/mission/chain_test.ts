import assert from "node:assert/strict";
import {
  accept,
  altered,
  apply,
  ATTESTED,
  claim,
  critic,
  DAY,
  fail,
  fileOf,
  hall,
  MISSION,
  pass,
  post,
  posted,
  release,
  requester,
  role,
  say,
  scout,
  scribe,
  START,
  submit,
  termsWith,
} from "../../tests/support/story.ts";
import { LIMITS } from "../limits.ts";
import { openReceipt, pactEnvelope, receiptOf, signReceipt } from "../receipt/receipt.ts";
import { fromUtf8 } from "../text/decode.ts";
import { canonical } from "../trust/canonical.ts";
import { digestOfJson } from "../trust/digest.ts";
import { sign, verify } from "../trust/signing.ts";
import { Chain, Event, verifyCommand } from "./chain.ts";
import { Command } from "./command.ts";
import { draftOf } from "./state.ts";
import { Terms, termsProblems } from "./terms.ts";

const VALUE_BYTES = 65_536;
const empty = () => new Chain(hall.agent, MISSION);

async function command(chain, { who, body: make }, header = {}) {
  const body = make(chain.mission);
  if (body.signature?.startsWith("AAAAAAAA")) {
    body.signature = (await sign(who.signer, "pact", draftOf(chain.mission).pact)).signature;
  }
  const id = chain.head ? `c${chain.events.length}` : "post";
  const payload = {
    hall: hall.agent,
    mission: MISSION,
    signer: who.agent,
    id,
    seen: chain.head,
    via: "http",
    body,
  };
  return await sign(who.signer, "command", Command.parse({ ...payload, ...header }));
}

async function link(chain, beat, header, at = START + chain.events.length) {
  const verified = await verifyCommand(hall.agent, await command(chain, beat, header));
  return await chain.link(verified, { at, transport: "http", owner: beat.who.owner });
}

async function chainOf(...beats) {
  const chain = empty();
  for (const beat of beats) chain.append(await link(chain, beat));
  return chain;
}

async function replayed(events) {
  const chain = empty();
  for (const event of events) await chain.replay(Event.parse(event));
  return chain;
}

const whole = await chainOf(
  ...[posted(), apply(scribe), accept(scribe), accept(requester)],
  ...[release(scribe), claim(scout), submit(scout), pass()],
);
const copy = () => JSON.parse(JSON.stringify(whole.events));

Deno.test("replaying and restoring both lead to the same head, state and receipt", async () => {
  const restored = empty();
  for (const event of copy()) restored.restore(event, digestOfJson(event));
  for (const chain of [restored, await replayed(copy())]) {
    assert.deepEqual(chain.head, whole.head);
    assert.equal(canonical(chain.mission), canonical(whole.mission));
    assert.equal(
      canonical(openReceipt(await signReceipt(hall.signer, receiptOf(chain)))),
      canonical(receiptOf(whole)),
    );
  }
});

const ALTERATIONS = {
  "a position": ["bad_evidence", (events) => events[7].seq++],
  "a link": ["bad_evidence", (events) => events[7].prev = events[6].prev],
  "a time before the last": ["bad_evidence", (events) => events[7].at = START],
  "a time past a deadline": ["overdue", (events) => events[7].at += 9 * DAY],
  "an earlier time": ["unknown_ancestor", (events) => events[3].at--],
  "an earlier transport": ["unknown_ancestor", (events) => events[3].transport = "a2a"],
  "an owner": ["bad_evidence", (events) => events[1].owner = "eve"],
  "a fact": ["bad_evidence", (events) => events[4].facts[0].cause = "silent"],
  "a missing fact": ["bad_evidence", (events) => events[7].facts.pop()],
  "a body": ["bad_signature", (events) => events[0].command.payload.body.terms.attempts++],
  "a signer": ["bad_signature", (events) => events[1].command.payload.signer = scout.agent],
  "a signature": [
    "bad_signature",
    (events) => events[2].command.signature = events[1].command.signature,
  ],
  "a hall": ["wrong_hall", (events) => events[1].command.payload.hall = scout.agent],
  "a missing event": ["unknown_ancestor", (events) => events.splice(2, 1)],
  "a missing post": ["not_found", (events) => events.shift()],
  "a repeated event": ["id_reused", (events) => events.splice(2, 0, events[1])],
  "the order": ["unknown_ancestor", (events) => events.splice(2, 2, events[3], events[2])],
};

for (const [what, [code, alter]] of Object.entries(ALTERATIONS)) {
  Deno.test(`replay refuses a change of ${what}`, async () => {
    const events = copy();
    alter(events);
    await assert.rejects(replayed(events), { code });
  });
}

Deno.test("an id is its signer's own, and any ancestor may be named as seen", async () => {
  const chain = await chainOf(posted(), apply(scribe));
  const first = { seq: 0, hash: chain.hashAt(0) };
  assert.equal((await link(chain, apply(scout), { id: "c1", seen: first })).event.seq, 2);
  await assert.rejects(link(chain, say(scribe), { id: "c1" }), { code: "id_reused" });
  for (const seen of [null, { ...first, seq: 1 }, { ...first, seq: 9 }]) {
    await assert.rejects(link(chain, say(scribe), { seen }), { code: "unknown_ancestor" });
  }
  await assert.rejects(link(chain, say(scribe), { mission: "a".repeat(20) }), {
    code: "invalid_input",
  });
});

Deno.test("time never runs backwards, and a stale link cannot be appended", async () => {
  const chain = await chainOf(posted());
  const [early, rival] = [await link(chain, apply(scribe), {}, 5), await link(chain, apply(scout))];
  assert.equal(early.event.at, START);
  chain.append(early);
  assert.throws(() => chain.append(rival), /not the next one/);
});

Deno.test("a pact's signature is the sender's, on this draft, as a pact", async () => {
  const chain = await chainOf(posted(), apply(scribe));
  const { pact } = draftOf(chain.mission);
  for (
    const [who, purpose, text] of [[scout, "pact", pact], [scribe, "command", pact], [
      scribe,
      "pact",
      { ...pact, round: 2 },
    ]]
  ) {
    const { signature } = await sign(who.signer, purpose, text);
    await assert.rejects(link(chain, altered(accept(scribe), { signature })), {
      code: "bad_signature",
    });
  }
  const vacant = await replayed(copy().slice(0, 5));
  const { signature } = whole.events[2].command.payload.body;
  await assert.rejects(link(vacant, altered(claim(scout), { signature })), {
    code: "bad_signature",
  });
});

Deno.test("the exported pact carries a replacement's signature too", async () => {
  const { payload, signatures } = pactEnvelope(whole.mission);
  assert.deepEqual(signatures.map(({ keyid }) => keyid), [
    scribe.agent,
    requester.agent,
    scout.agent,
  ]);
  for (const { keyid, sig } of signatures) {
    assert.ok(await verify(keyid, "pact", { payload: JSON.parse(atob(payload)), signature: sig }));
  }
});

const list = (length, make) => Array.from({ length }, (_, index) => make(index));

/** Terms with the most of everything, whose files are named by `name`. */
function fullest(name) {
  const file = { ...fileOf("x"), size: LIMITS.fileBytes };
  const roleName = (n) => `r${n}`.padEnd(32, "x");
  return Terms.parse({
    ...termsWith(),
    helpers: list(LIMITS.namedHelpers, () => scribe.agent),
    inputs: list(
      LIMITS.inputs,
      (n) => ({ kind: "file", name: name(`i${n}`), file, public: ["email", "phone"] }),
    ),
    sealed: list(LIMITS.inputs, (n) => ({ name: name(`s${n}`), file, public: ["email", "phone"] })),
    roles: list(LIMITS.roles, (n) => ({
      name: roleName(n),
      skills: list(LIMITS.roleSkills, (skill) => `${skill}`.padEnd(40, "x")),
      after: list(n, roleName),
      points: 1,
      outputs: list(LIMITS.missionOutputs / LIMITS.roles, (output) => ({
        name: name(`o${n}-${output}`),
        rules: list(
          LIMITS.missionRules / LIMITS.missionOutputs,
          () => ({ rule: "command", by: critic.agent }),
        ),
      })),
    })),
  });
}

const widest = (stem) => stem.padEnd(23, '"').padEnd(100, "語");

Deno.test("terms with the most of everything fit a command and an event", async () => {
  const terms = fullest((stem) => stem.padEnd(100, "x"));
  assert.deepEqual(termsProblems(terms), []);
  const { bytes } = await link(empty(), post(terms));
  assert.ok(bytes.length <= VALUE_BYTES);
  assert.equal(Event.parse(JSON.parse(fromUtf8(bytes))).seq, 0);
});

Deno.test("terms that also have the widest names are refused, with a cure", async () => {
  await assert.rejects(link(empty(), post(fullest(widest))), {
    code: "too_large",
    next: /shorter names/,
  });
});

// A verdict is the largest event, since its results are in its command and again in its facts.
Deno.test("the largest verdict fits one value", async () => {
  const rules = list(LIMITS.outputRules, () => ATTESTED);
  const outputs = Object.fromEntries(list(LIMITS.roleOutputs, (n) => [widest(`${n}`), rules]));
  const terms = posted({ presign: true, attempts: 1, roles: role("clean", [], { outputs }) });
  const chain = await chainOf(terms, apply(scribe), accept(scribe), submit(scribe));
  const results = fail(requester).body(chain.mission).results
    .map((result) => ({
      ...result,
      code: "x".repeat(40),
      ran: { ...result.ran, exit: 0xffffffff },
    }));
  const { bytes } = await link(chain, altered(fail(requester), { results }), {
    id: "x".repeat(64),
  });
  assert.ok(bytes.length > LIMITS.commandBytes && bytes.length <= VALUE_BYTES, `${bytes.length}`);
});
