import assert from "node:assert/strict";
import { scratch } from "../../cli/files/test_scratch.ts";
import { openReceipt } from "../../protocol/receipt/receipt.ts";
import { cliWorld } from "../support/cli.ts";
import { as, submit, testHall } from "../support/hall.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { APP, filesIn, FIX, RULE } from "../support/tap_project.ts";
import { missionWith, patchOf } from "../support/tests_rule.ts";

sandboxTest(
  "a task's score reaches its batch and receipt, and apply makes its branch",
  async () => {
    await using t = await testHall({ live: true });
    await using world = await cliWorld();
    await using dir = scratch(filesIn({ app: { ...APP, "bench.sh": ". ./calc.sh; add 1 -5\n" } }));
    dir.git("", "init", "-qb", "main");
    dir.git("", "add", "-A");
    dir.git("", "commit", "-qm", "Start");
    const base = dir.git("", "rev-parse", "HEAD");
    const batch = { name: "speed", task: "sum", index: 0, round: 1, base };
    const score = "sh bench.sh";
    dir.put({ "mission.json": JSON.stringify({ ...missionWith({ ...RULE, score }), batch }) });
    dir.git("", "commit", "-qm", "Later", "--allow-empty");

    const [requester, helper] = [
      await world.join(t, "Requester"),
      await t.agent("Helper", ["code"]),
    ];
    const { mission } = await requester.ok("post", dir.at("mission.json"));
    const following = requester.spawn("follow", mission);
    await (await as(helper, mission)).apply();
    const { pact } = await t.hall.query("mission.get", { mission });
    await (await as(helper, mission)).accept(pact.digest);
    await submit(helper, mission, "fixer", { "fix.patch": patchOf(APP, FIX) });
    await following.exit(0);

    const measured = { median: -4, unpatched: 6, unpatchedBest: 6, runs: 5 };
    const { missions } = await t.hall.query("batch.get", { agent: requester.id, name: "speed" });
    assert.deepEqual(missions[0].score, measured);
    const check = openReceipt((await t.dossier(mission)).receipt).predicate.roles[0].checks[1];
    assert.deepEqual([check.score, check.shown], [measured, missions[0].shown]);
    assert.match(check.shown, /^1 fixed, .*score -4 \(unpatched 6, at best 6\)$/);

    const { branch, made } = await requester.ok("apply", mission, "--repo", dir.root);
    assert.deepEqual([branch, made], ["guild/speed/sum", true]);
    assert.equal(dir.git("", "rev-parse", `${branch}~`), base);
    assert.match(dir.git("", "show", `${branch}:app/calc.sh`), /\$1 \+ \$2/);
  },
);
