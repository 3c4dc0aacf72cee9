import { base64 } from "@scure/base";
import { drafted } from "../../protocol/mission/consequence.ts";
import { closed } from "../../protocol/mission/facts.ts";
import { missionIdOf } from "../../protocol/mission/names.ts";
import { termsOf } from "../../protocol/mission/posting.ts";
import { draftOf } from "../../protocol/mission/state.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { canonical } from "../../protocol/trust/canonical.ts";
import { agentIdOf } from "../../protocol/trust/keys.ts";
import {
  accept,
  apply,
  cancel,
  claim,
  critic,
  DAY,
  deadline,
  fileOf,
  grant,
  hall,
  outage,
  propose,
  release,
  requester,
  scout,
  scribe,
  sibling,
  START,
} from "../support/story.ts";
import { caught, edited, FACTS, passed } from "./caught.ts";
import { CLEAN, impostor } from "./forger.ts";

const OTHER_MISSION = missionIdOf(requester.agent, "another");

// The pact. In a plain mission the events are: post, apply, accept, accept, submit, verdict.

caught(
  "terms changed under the requester's signature",
  "bad_signature",
  "events[0]",
  async (f, lie) => {
    await f.post(
      {},
      lie({
        signed: (signed) => {
          signed.payload.body.terms = { ...signed.payload.body.terms, attempts: 9 };
          return signed;
        },
      }),
    );
    await f.cancel();
  },
);

caught("terms that are not the posting's", "invalid_input", "events[0]", async (f, lie) => {
  await f.post({}, lie({ terms: (terms) => ({ ...terms, attempts: 9 }) }));
  await f.cancel();
}, { message: /differ from it/ });

caught(
  "a rule that could never run",
  "rule_cannot_run",
  'roles.clean.outputs["clean.csv"][0].source',
  async (f, lie) => {
    await f.post(
      {},
      lie({
        terms(_, posting) {
          posting.roles[0].outputs[0].rules[0].source = "nothing.csv";
          return termsOf(posting, f.note(utf8(canonical(posting))));
        },
      }),
    );
    await f.cancel();
  },
);

caught(
  "a draft with other points than were posted",
  "bad_evidence",
  "events[1]",
  async (f, lie) => {
    await f.post();
    await f.send(
      apply(scribe),
      lie({
        facts: (
          [applied, { split }],
        ) => [applied, drafted(f.mission, [{ ...split[0], points: 100 }])],
      }),
    );
    await f.signAll();
    await f.finish();
  },
  FACTS,
);

caught("a signature on another pact", "bad_signature", "events[2]", async (f, lie) => {
  await f.post();
  await f.send(apply(scribe));
  await f.send(accept(scribe), lie({ pact: { round: 2 } }));
  await f.cancel();
}, { message: /on the pact/ });

caught("an acceptance of the draft before a counter", "stale", "events[3]", async (f, lie) => {
  await f.post();
  await f.send(apply(scribe));
  const { digest } = draftOf(f.mission);
  await f.send(propose(scribe, { points: 100 }));
  await f.send(accept(requester), lie({ body: { pact: digest } }));
  await f.cancel();
});

caught("a pact bound without the requester", "bad_evidence", "events[2]", async (f, lie) => {
  await f.post({ presign: lie(false, true) });
  await f.send(apply(scribe));
  const bound = { type: "bound", digest: draftOf(f.mission).digest, presigned: true };
  await f.send(
    accept(scribe),
    lie({ facts: (facts) => [...facts, bound, { type: "started", role: "clean" }] }),
  );
  await f.finish();
}, FACTS);

caught(
  "a changed pact",
  "pact_differs",
  "pact",
  edited(({ pact }) => {
    const text = new TextDecoder().decode(base64.decode(pact.payload));
    pact.payload = base64.encode(utf8(text.replaceAll('"points":40', '"points":99')));
  }),
);
caught(
  "a party dropped from the pact",
  "pact_differs",
  "pact",
  edited(({ pact }) => void pact.signatures.pop()),
);

// Commands

for (
  const [kind, code, forged] of [
    ["a command from another mission", "invalid_input", { header: { mission: OTHER_MISSION } }],
    ["a command from another hall", "wrong_hall", { header: { hall: critic.agent } }],
    ["a command from another branch of the chain", "unknown_ancestor", {
      header: { seen: { seq: 1, hash: fileOf("").digest } },
    }],
    ["an id used twice", "id_reused", { header: { id: "c1" } }],
    ["a submission for a later attempt", "stale", { body: { attempt: 2 } }],
    ["a file swapped in a signed submission", "bad_signature", {
      signed(signed) {
        const { outputs } = signed.payload.body;
        outputs[1].file = outputs[0].file;
        return signed;
      },
    }],
    ["an event dated before the one before it", "bad_evidence", { event: { at: START } }],
  ]
) {
  caught(kind, code, "events[4]", async (f, lie) => {
    await f.bind();
    await f.submit(CLEAN, scribe, lie(forged));
    await f.verdict(passed);
  });
}

caught("a cancellation in the requester's name", "bad_signature", "events[4]", async (f, lie) => {
  await f.bind();
  await f.send(cancel(lie(impostor(requester), requester)));
});

caught("a cancellation by the hall", "not_requester", "events[4]", async (f, lie) => {
  await f.bind();
  await f.send(cancel(lie(hall, requester)), { act: { agent: requester.agent } });
});

caught(
  "a small-order key, under which one signature fits all",
  "bad_signature",
  "events[1]",
  async (f, lie) => {
    const identity = Uint8Array.of(1, ...new Uint8Array(31));
    const signature = base64.encode(Uint8Array.of(...identity, ...new Uint8Array(32)));
    const agent = agentIdOf(identity);
    const helper = lie({ ...scribe, agent, signer: { id: agent, sign: () => signature } }, scribe);
    await f.post();
    await f.send(apply(helper));
    await f.signAll(helper);
    await f.finish(helper);
  },
);

caught("work from an outsider", "not_role_holder", "events[4]", async (f, lie) => {
  await f.bind();
  await f.submit(CLEAN, lie(critic, scribe), { act: { agent: scribe.agent } });
  await f.verdict();
});

caught("work taken after its deadline", "overdue", "events[4]", async (f, lie) => {
  await f.bind();
  const at = f.now;
  f.now += lie(2 * DAY, 0);
  await f.submit(CLEAN, scribe, { act: { at } });
  await f.verdict();
});

caught("the hidden sample passed off as work", "sealed", "events[4]", async (f, lie) => {
  await f.bind();
  const outputs = [
    { name: "clean.csv", file: f.mission.terms.sealed[0].file, public: [] },
    { name: "note.md", file: f.store("done"), public: [] },
  ];
  await f.submit(CLEAN, scribe, lie({ body: { outputs } }));
  await f.verdict();
});

caught("a vacated role taken by the same owner", "not_eligible", "events[5]", async (f, lie) => {
  await f.bind();
  await f.send(release(scribe));
  await f.send(claim(lie(sibling, scout)), { act: { owner: "sam" } });
  await f.cancel();
});

caught("more time that the hall granted itself", "not_requester", "events[4]", async (f, lie) => {
  await f.bind();
  await f.send(grant(DAY, "clean", lie(hall, requester)), { act: { agent: requester.agent } });
  await f.finish();
});

// Time and the party

caught("a default before its deadline", "wrong_state", "events[4]", async (f, lie) => {
  await f.bind();
  const at = f.now + DAY;
  f.now = at - lie(1001, 1000);
  await f.send(deadline(), { act: { at } });
  await f.cancel();
}, { message: /No deadline has passed/ });

caught("a deadline called by a party", "not_hall", "events[4]", async (f, lie) => {
  await f.bind();
  f.now += DAY;
  await f.send({ ...deadline(), who: lie(requester, hall) }, { act: { agent: hall.agent } });
  await f.cancel();
});

caught("a release recorded as a default", "bad_evidence", "events[4]", async (f, lie) => {
  await f.bind();
  await f.send(release(scribe), lie({ facts: ([vacated]) => [{ ...vacated, cause: "silent" }] }));
  await f.cancel();
}, FACTS);

caught("a party dropped though it had signed", "bad_evidence", "events[2]", async (f, lie) => {
  await f.post();
  await f.send(apply(scribe));
  await f.send(
    accept(scribe),
    lie({ facts: (facts) => [...facts, { type: "dropped", agents: [scribe.agent] }] }),
  );
  await f.cancel();
}, FACTS);

caught("a selection against the recorded standing", "bad_evidence", "events[3]", async (f, lie) => {
  await f.post({ select: "best" });
  await f.send(apply(scribe));
  await f.send(apply(scout));
  f.now += DAY;
  await f.send(deadline([0, 9]), lie({ body: { standing: [9, 0] } }));
  await f.cancel();
}, FACTS);

caught("an outage credited beyond its cap", "bad_evidence", "events[4]", async (f, lie) => {
  await f.bind();
  const [from, to] = [f.now, f.now + 20 * DAY];
  await f.send(outage(from, to), lie({ facts: [{ type: "paused", from, to }] }));
  await f.finish();
}, FACTS);

// The chain

caught(
  "an event cut out",
  "unknown_ancestor",
  "events[2]",
  edited(({ events }) => void events.splice(2, 1)),
);
caught(
  "an earlier event redated",
  "unknown_ancestor",
  "events[2]",
  edited(({ events }) => void events[1].at++),
);
caught("a chain cut short", "chain_open", "events", edited(({ events }) => void events.pop()));
caught(
  "a dossier under another mission's name",
  "invalid_input",
  "events[0]",
  edited((dossier) => {
    dossier.mission = OTHER_MISSION;
  }),
  { message: /signed for mission/ },
);
caught("another hall than the pinned one", "wrong_hall", "hall", edited(() => {}), {
  options: { hallKey: critic.agent },
});
caught("a field given twice", "invalid_input", "dossier", async (f, lie) => {
  await f.complete();
  return utf8(JSON.stringify(await f.dossier()).replace("{", lie('{"pact":"a \\": b",', "{")));
}, { message: /twice/ });

caught("an event after the closing one", "wrong_state", "events[6]", async (f, lie) => {
  await f.complete();
  if (lie(true)) await f.send(cancel(), { facts: [closed("requester_cancelled")] });
});
