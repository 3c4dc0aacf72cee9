import assert from "node:assert/strict";
import { closed, ended } from "../../protocol/mission/facts.ts";
import { termsOf } from "../../protocol/mission/posting.ts";
import { audit } from "../../protocol/receipt/audit.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { canonical } from "../../protocol/trust/canonical.ts";
import { digestOfJson } from "../../protocol/trust/digest.ts";
import { altered, apply, hall, pass, requester, scribe } from "../support/story.ts";
import { caught, FACTS, passed } from "./caught.ts";
import { CLEAN, Forger, MISSION, SHORT } from "./forger.ts";

const failed = (result) => ({ ...result, status: "fail", code: "missing_text" });
const ruled = (...rules) => ({
  roles: {
    clean: {
      ...MISSION.roles.clean,
      outputs: { ...MISSION.roles.clean.outputs, "note.md": rules },
    },
  },
});

for (
  const [kind, work, change] of [
    ["a failure flipped to a pass", SHORT, passed],
    ["a pass flipped to a failure", CLEAN, failed],
    [
      "a failure under the wrong code",
      SHORT,
      (result) => result.status === "fail" ? failed(result) : result,
    ],
    ["wrong answers passed against the hidden sample", {
      ...CLEAN,
      "clean.csv": "id,name\n1,x\n2,y\n",
    }, passed],
  ]
) {
  caught(kind, "verdict_differs", "events[5]", async (f, lie) => {
    await f.bind();
    await f.submit(work);
    await f.verdict(lie(change));
    if (f.mission.stage.phase !== "closed") await f.cancel();
  });
}

for (
  const [what, work, honest] of [
    ["note.md", SHORT, "incomplete"],
    ["sample.csv", SHORT, "incomplete"],
    ["src", SHORT, "pass"],
    ["rows.csv", { ...CLEAN, "note.md": "not yet" }, "incomplete"],
  ]
) {
  caught(
    `a flipped verdict behind the removal of ${what}`,
    "verdict_differs",
    "events[5]",
    async (f, lie) => {
      await f.bind();
      await f.submit(work);
      await f.verdict(lie(passed));
      if (f.mission.stage.phase !== "closed") await f.cancel();
      await f.remove(f.digest(what));
    },
    { honest },
  );
}

Deno.test("a flipped verdict behind the removal of its own file is never a pass", async () => {
  for (const what of ["clean.csv", "rows.csv", "the mission's text"]) {
    const f = new Forger();
    await f.bind();
    await f.submit(SHORT);
    await f.verdict(passed);
    await f.remove(f.digest(what));
    const { verdict, gaps } = await audit(await f.dossier());
    assert.equal(verdict, "incomplete");
    assert.match(gaps[0], /was removed/);
  }
});

caught(
  "a rule that cannot run, behind a removal",
  "rule_cannot_run",
  "events[5]",
  async (f, lie) => {
    await f.post(
      {},
      lie({
        terms(_, posting) {
          const broken = structuredClone(posting);
          broken.roles[0].outputs[1].rules[0].matches = ["("];
          return termsOf(broken, f.note(utf8(canonical(broken))));
        },
      }),
    );
    await f.send(apply(scribe));
    await f.signAll();
    await f.finish();
    await f.remove(f.digest("src"));
  },
);

caught("work accepted with no verdict", "bad_evidence", "events[4]", async (f, lie) => {
  await f.bind();
  await f.submit(
    CLEAN,
    scribe,
    lie({ facts: (facts) => [...facts, ended("clean", "accepted"), closed("all_accepted")] }),
  );
  await lie(undefined, () => f.verdict())?.();
}, FACTS);

for (const rule of [{ rule: "review" }, { rule: "command", run: "make test" }]) {
  caught(`a ${rule.rule} verdict given by the hall`, "not_checker", "events[6]", async (f, lie) => {
    await f.complete(ruled(rule));
    await f.send({ ...pass(requester), who: lie(hall, requester) }, {
      act: { agent: requester.agent },
    });
  });
}

caught("a review moved to another submission", "stale", "events[6]", async (f, lie) => {
  await f.complete(ruled({ rule: "review" }));
  await f.send(pass(requester), lie({ body: { submission: digestOfJson("another") } }));
});

caught(
  "a pass for another commit than the submitted one",
  "verdict_differs",
  (f) => `events[${f.chain.head.seq}]`,
  async (f, lie) => {
    const rule = { rule: "pull-request", repo: "example/repo", base: "main", checks: ["test"] };
    await f.bind({ ...ruled(rule), helpers: "owned" });
    await f.submit({
      ...CLEAN,
      "note.md": JSON.stringify({ repo: rule.repo, number: 1, head: "a".repeat(40) }),
    });
    await f.verdict();
    const saw = { repoId: 1, number: 1, head: lie("b", "a").repeat(40), author: 1 };
    await f.send(
      altered(pass(), {
        results: [{ output: "note.md", index: 0, status: "pass", code: "ok", saw }],
      }),
    );
  },
);
