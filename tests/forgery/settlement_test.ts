import assert from "node:assert/strict";
import { GuildError } from "../../protocol/errors.ts";
import { closed } from "../../protocol/mission/facts.ts";
import { deliveredOf } from "../../protocol/mission/judge.ts";
import { missionIdOf } from "../../protocol/mission/names.ts";
import { termsOf } from "../../protocol/mission/posting.ts";
import { audit } from "../../protocol/receipt/audit.ts";
import { inputOf, planDigestOf } from "../../protocol/settlement/settling.ts";
import { digestOfJson } from "../../protocol/trust/digest.ts";
import { sign } from "../../protocol/trust/signing.ts";
import * as story from "../support/story.ts";
import { caught } from "./caught.ts";
import { Forger } from "./forger.ts";

// The hall and the requester lie together, and sign everything afresh. They have no site's key.

const { requester, site } = story;
const mailer = await story.character(9);
const { settlement, declarations: [first] } = story.settledBy("book", "deploy", "send");
const LIST = "https://list.example";
const PLAN = {
  settlement: {
    ...settlement,
    deploy: { ...settlement.deploy, with: { page: { output: "note.md" }, branch: "main" } },
    send: { site: LIST, action: "send" },
  },
  declarations: [
    first,
    await sign(mailer.signer, "declaration", { ...first.payload, site: LIST, key: mailer.agent }),
  ],
};
const siteOf = (step) => step === "send" ? mailer : site;
const lastEvent = (f) => `events[${f.seq}]`;
const marked = (f) => `events[${f.mark}]`;

function intend(f, step, move, lie) {
  const posted = f.posting.settlement.steps.find(({ name }) => name === step);
  const input = digestOfJson(inputOf(posted, deliveredOf(f.mission)));
  const fields = { step, action: step, key: siteOf(step).agent, move, input };
  return f.send(story.altered(story.intend(), fields), lie);
}

/** Records the site's answer. `forge` is given the true statement, and gives the one recorded. */
async function state(f, effect, forge = (statement) => statement, lie = {}) {
  const { payload } = story.record(effect).body(f.mission).statement;
  const statement = await forge(await sign(siteOf(payload.step).signer, "statement", payload));
  const told = { ...statement, payload: { ...payload, effect: statement.payload.effect } };
  const move = story.altered(story.record(effect), { statement: told });
  await f.send(move, { body: { statement }, ...lie });
}

async function calls(f, ...turns) {
  for (const turn of turns) {
    const [step, move, effect] = turn.split(" ");
    await intend(f, step, move);
    await state(f, effect);
  }
}

async function consented(f) {
  await f.complete(PLAN);
  await f.send(story.settle());
}

async function begun(f) {
  await consented(f);
  await calls(f, "book reserve held", "deploy execute done");
}

const finish = (f) => calls(f, "send execute done", "book confirm confirmed");
const reverse = (f) => calls(f, "deploy compensate compensated", "book cancel cancelled");
const withEffect = (effect) => (statement) => (
  { ...statement, payload: { ...statement.payload, effect } }
);

caught("a statement deleted from the middle", "wrong_state", marked, async (f, lie) => {
  await consented(f);
  await intend(f, "book", "reserve");
  if (lie(false, true)) await state(f, "held");
  const facts = [{
    type: "intended",
    step: "deploy",
    move: "execute",
    intent: planDigestOf(f.mission),
  }];
  await intend(f, "deploy", "execute", lie({ facts }));
  f.mark = f.seq;
  await f.timeUp();
}, { message: /does not call for "execute" of deploy/ });

caught(
  "the last statement deleted, and the rest called committed",
  "bad_evidence",
  lastEvent,
  async (f, lie) => {
    await begun(f);
    await calls(f, "send execute done");
    await intend(f, "book", "confirm");
    f.now += story.MINUTE;
    await f.send(story.cancel(), lie({ facts: [closed("all_accepted")] }));
  },
  { message: /facts that its command does not lead to/ },
);

caught("a refusal to compensate, altered", "bad_signature", marked, async (f, lie) => {
  await begun(f);
  await calls(f, "send execute nothing");
  await intend(f, "deploy", "compensate");
  await state(f, "done", lie(withEffect("compensated")));
  f.mark = f.seq;
  await calls(f, "book cancel cancelled");
}, { message: /signature on the statement/ });

for (const [what, key] of [["the requester", requester], ["another site", site]]) {
  caught(`a "did nothing" signed by ${what}`, "bad_signature", marked, async (f, lie) => {
    await begun(f);
    await intend(f, "send", "execute");
    await state(f, "nothing", lie(({ payload }) => sign(key.signer, "statement", payload)));
    f.mark = f.seq;
    await reverse(f);
  }, { message: /signature on the statement/ });
}

/** What the site of `send` really signed, about something else. */
const resigned = (fields) => ({ payload }) =>
  sign(mailer.signer, "statement", { ...payload, ...fields });

for (
  const [what, fields, message] of [
    ["another mission", (mission) => ({
      plan: planDigestOf({ ...mission, id: missionIdOf(requester.agent, "another") }),
    }), /plan/],
    ["another call", () => ({ intent: digestOfJson("another") }), /intent/],
  ]
) {
  caught(`a site's true "did nothing", from ${what}`, "stale", marked, async (f, lie) => {
    await begun(f);
    await intend(f, "send", "execute");
    await state(f, "nothing", lie(resigned(fields(f.mission))));
    f.mark = f.seq;
    await reverse(f);
  }, { message });
}

for (
  const [what, receipt] of Object.entries({
    "a partial outcome relabelled as unwound": ({ settlement }) => settlement.outcome = "unwound",
    "a failed settlement relabelled as completed": (predicate) => predicate.outcome = "completed",
    "a broken declaration left out": ({ settlement }) => delete settlement.steps[1].broke,
    "a site dropped from the receipt": ({ settlement }) => settlement.steps.pop(),
  })
) {
  caught(what, "receipt_differs", "receipt", async (f, lie) => {
    await begun(f);
    await calls(f, "send execute nothing", "deploy compensate done", "book cancel cancelled");
    return f.dossier(lie({ receipt }));
  });
}

caught(
  "a site dropped from the chain, and the rest called unwound",
  "bad_evidence",
  lastEvent,
  async (f, lie) => {
    await begun(f);
    await f.send(story.unwind());
    if (lie(false, true)) await calls(f, "send status nothing");
    await calls(f, "deploy compensate compensated");
    await intend(f, "book", "cancel");
    await state(
      f,
      "cancelled",
      undefined,
      lie({ facts: (all) => [...all, closed("not_settled")] }),
    );
  },
  { message: /facts that its command does not lead to/ },
);

caught("a plan shrunken in the pact", "invalid_input", "events[0]", async (f, lie) => {
  const terms = (terms, posting) => {
    const steps = posting.settlement.steps.slice(0, 2);
    return termsOf({ ...posting, settlement: { ...posting.settlement, steps } }, terms.posting);
  };
  await f.post(PLAN, lie({ terms }));
  await f.cancel();
}, { message: /terms: differ from it/ });

caught(
  "a smaller plan posted afresh, with the real one's statements",
  "stale",
  marked,
  async (f, lie) => {
    const real = new Forger();
    await consented(real);
    await f.complete({ ...PLAN, settlement: { book: settlement.book } });
    await f.send(story.settle());
    await intend(f, "book", "reserve");
    const plan = planDigestOf(real.mission);
    await state(
      f,
      "held",
      lie(({ payload }) => sign(site.signer, "statement", { ...payload, plan })),
    );
    f.mark = f.seq;
    await calls(f, "book confirm confirmed");
  },
  { message: /plan/ },
);

for (
  const [what, code, body, message] of [
    ["an unplanned step", "wrong_state", { step: "extra" }, /does not call for "execute" of extra/],
    ["a step sent to another site", "stale", { key: site.agent }, /site and action/],
    [
      "a step with other arguments",
      "input_differs",
      { input: digestOfJson({ to: "all" }) },
      /list/,
    ],
  ]
) {
  caught(what, code, marked, async (f, lie) => {
    await begun(f);
    await intend(f, "send", "execute", lie({ body }));
    f.mark = f.seq;
    await state(f, "done");
    await calls(f, "book confirm confirmed");
  }, { message });
}

caught("another file shipped than the accepted one", "input_differs", marked, async (f, lie) => {
  await consented(f);
  await calls(f, "book reserve held");
  const input = digestOfJson({ page: { output: "note.md", ...story.fileOf("x") }, branch: "main" });
  await intend(f, "deploy", "execute", lie({ body: { input } }));
  f.mark = f.seq;
  await state(f, "done");
  await finish(f);
});

caught("a call without consent", "wrong_state", marked, async (f, lie) => {
  await f.complete(PLAN);
  if (lie(false, true)) await f.send(story.settle());
  await intend(f, "book", "reserve", lie({ facts: [] }));
  f.mark = f.seq;
  await f.timeUp();
}, { message: /Nobody has consented/ });

Deno.test("a statement that is withheld leaves the outcome in doubt, and never unwound", async () => {
  const f = new Forger();
  await begun(f);
  await f.send(story.unwind());
  await reverse(f);
  await f.timeUp();
  const { verdict, receipt } = await audit(await f.dossier());
  assert.deepEqual([verdict, receipt.predicate.settlement.outcome], ["pass", "in_doubt"]);
});

Deno.test("a site that the requester made up is caught only at the site's own origin", async () => {
  const f = new Forger();
  await begun(f);
  await finish(f);
  const dossier = await f.dossier();
  const offline = await audit(dossier);
  assert.deepEqual([offline.verdict, offline.confirmedSites], ["pass", []]);
  assert.equal(offline.requestersWord[1], `that the key of ${LIST} is ${mailer.agent}`);

  const online = (listKey) =>
    audit(dossier, {
      keyAt: (origin) => Promise.try(origin === LIST ? listKey : () => site.agent),
    });
  const confirmed = await online(() => mailer.agent);
  assert.deepEqual([confirmed.confirmedSites.length, confirmed.requestersWord], [2, []]);
  const { flaw } = await online(() => story.critic.agent);
  assert.deepEqual([flaw.code, flaw.where], ["site_key_differs", LIST]);
  const away = await online(() => {
    throw new GuildError("invalid_input", "It does not answer.", { next: "Wait." });
  });
  assert.deepEqual([away.verdict, away.requestersWord.length], ["incomplete", 1]);
});
