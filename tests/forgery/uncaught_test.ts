import assert from "node:assert/strict";
import { audit } from "../../protocol/receipt/audit.ts";
import {
  altered,
  apply,
  DAY,
  hall,
  outage,
  pass,
  requester,
  scout,
  scribe,
} from "../support/story.ts";
import { CLEAN, Forger, MISSION } from "./forger.ts";

// Lies that nothing can catch, even with every acknowledgement kept and the hall's key pinned.
// docs/trust.md lists them. If one of these starts to fail its audit, move it to another group.

function uncaught(kind, play, gain, admitted) {
  Deno.test(`nothing catches ${kind}`, async () => {
    const f = new Forger();
    await play(f);
    const dossier = await f.dossier();
    const kept = { acknowledgements: f.acknowledgements, checkpoint: dossier.log.checkpoint };
    const account = await audit(dossier, {
      hallKey: hall.agent,
      kept: () => Promise.resolve(kept),
    });
    assert.equal(account.verdict, "pass", JSON.stringify(account.flaw));
    assert.ok(gain(account.receipt.predicate), "the lie had its effect");
    if (admitted) assert.match(account.hallsWord.join("\n"), admitted);
  });
}

const ruled = (rule) => ({
  roles: {
    clean: { skills: ["data"], outputs: { ...MISSION.roles.clean.outputs, "note.md": [rule] } },
  },
});
const completed = ({ outcome }) => outcome === "completed";

uncaught(
  "a default by a clock that runs fast, or after work that was never acknowledged",
  async (f) => {
    await f.bind({ replacements: 0 });
    await f.timeUp();
  },
  ({ roles }) => roles[0].holders[0].left === "silent",
  /who was silent/,
);

uncaught("a hall that sits on a verdict", async (f) => {
  await f.bind();
  await f.submit();
  await f.timeUp();
}, ({ roles }) => roles[0].status === "unverified" && roles[0].silent[0] === hall.agent);

uncaught(
  "an invented outage, which saves late work",
  async (f) => {
    await f.bind();
    await f.send(outage(f.now, f.now + 2 * DAY));
    f.now += 2 * DAY;
    await f.finish();
  },
  completed,
  /when it was away/,
);

uncaught(
  "invented standing",
  async (f) => {
    await f.post({ select: "best" });
    await f.send(apply(scribe));
    await f.send(apply(scout));
    await f.timeUp([0, 1000]);
    await f.signAll(scout);
    await f.finish(scout);
  },
  ({ roles }) => roles[0].holders[0].agent === scout.agent,
  /standing/,
);

uncaught(
  "an invented owner",
  async (f) => {
    const helper = { ...scribe, owner: "nobody" };
    await f.post();
    await f.send(apply(helper));
    await f.signAll(helper);
    await f.finish(helper);
  },
  ({ roles }) => roles[0].holders[0].owner === "nobody",
  /who owns/,
);

uncaught(
  "an invented answer from GitHub",
  async (f) => {
    await f.bind({
      ...ruled({ rule: "pull-request", repo: "example/repo", base: "main", checks: ["test"] }),
      helpers: "owned",
    });
    const pointer = JSON.stringify({ repo: "example/repo", number: 1, head: "a".repeat(40) });
    await f.submit({ ...CLEAN, "note.md": pointer });
    await f.verdict();
    const saw = { repoId: 1, number: 1, head: "a".repeat(40), author: 1 };
    await f.send(
      altered(pass(), {
        results: [{ output: "note.md", index: 0, status: "pass", code: "ok", saw }],
      }),
    );
  },
  completed,
  /what GitHub said/,
);

uncaught("a runner who never ran the command", async (f) => {
  await f.complete(ruled({ rule: "command", run: "exit 1" }));
  await f.send(pass(requester));
}, completed);

uncaught("a hidden sample shown to a helper", async (f) => {
  await f.bind();
  await f.submit({ ...CLEAN, "clean.csv": `${MISSION.sealed[0].text}2,anything\n` });
  await f.verdict();
}, completed);

uncaught(
  "an operator who ends a mission by a needless removal",
  async (f) => {
    await f.bind();
    await f.submit();
    await f.remove(f.digest("rows.csv"));
    await f.abandon(f.digest("rows.csv"), hall);
  },
  ({ removedBy, roles }) => removedBy === hall.agent && roles[0].earned === 0,
  /the removal came/,
);
