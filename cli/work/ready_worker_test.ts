import assert from "node:assert/strict";
import { jobOf } from "../../client/work/job.ts";
import { fromUtf8 } from "../../protocol/text/decode.ts";
import { as, bind, NOTE_MISSION, post, testHall } from "../../tests/support/hall.ts";
import { sandboxTest } from "../../tests/support/sandbox.ts";
import { scratch } from "../files/test_scratch.ts";
import { readyWorker } from "./ready_worker.ts";

Deno.test("a worker is one harness or one command", async () => {
  for (
    const [flags, message] of [
      [{}, /one of --with and --run/],
      [{ with: "mine", run: "true" }, /one of --with and --run/],
      [{ run: "true", trustInstructions: true }, /needs --with/],
    ]
  ) await assert.rejects(readyWorker({ sandbox: false, ...flags }, { report() {} }), message);
});

sandboxTest(
  "a command gets the setup only with --net, and the setup gets none of its variables",
  async () => {
    await using hall = await testHall();
    await using dir = scratch();
    const [requester, helper] = [
      await hall.agent("Asker"),
      await hall.agent("Helper", ["writing"]),
    ];
    const setup = 'echo "made with [$MINE]" >made.txt; echo forged >../outputs/note.md; true';
    const writer = {
      skills: ["writing"],
      outputs: { "note.md": [{ rule: "command", setup, run: "true" }] },
    };
    const mission = await post(requester, { ...NOTE_MISSION, roles: { writer } });
    await bind(mission, requester, helper);
    const job = await jobOf((await as(helper, mission)).mirror, "writer");

    const run = '{ cat inputs/made.txt; echo "$MINE"; } >>outputs/note.md';
    for (const [net, expected] of [[undefined, "kept\n"], [["none"], "made with []\nkept\n"]]) {
      const flags = { sandbox: true, run, net, env: ["MINE=kept"] };
      const { perform } = await readyWorker(flags, { root: dir.at(`${net}`), report() {} });
      const { outputs } = await perform(job, new AbortController().signal);
      assert.equal(fromUtf8(outputs.get("note.md")), expected);
    }
  },
);
