import assert from "node:assert/strict";
import { GuildError } from "../../protocol/errors.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { as, bind, NOTE_MISSION, post, testHall } from "../../tests/support/hall.ts";
import { workRole } from "./role_work.ts";

Deno.test("a role whose files the hall refuses is released, and not run again", async () => {
  await using running = await testHall();
  const requester = await running.agent("Requester");
  const helper = await running.agent("Helper", ["writing"]);
  const mission = await post(requester, NOTE_MISSION);
  await bind(mission, requester, helper);
  // To fill the real quota would take 64 MiB.
  helper.carryOrUpload = () =>
    Promise.reject(new GuildError("limit_reached", "No room for files.", { next: "" }));

  let runs = 0;
  const perform = () =>
    Promise.resolve({ outputs: new Map([["note.md", utf8(`hello ${++runs}`)]]) });
  await workRole(await as(helper, mission), "writer", { perform }, new AbortController().signal);
  const { roles, messages } = await running.hall.query("mission.get", { mission });
  assert.deepEqual([runs, roles[0].tenures[0].left], [1, "released"]);
  assert.match(messages[0].text, /No room for files/);
});
