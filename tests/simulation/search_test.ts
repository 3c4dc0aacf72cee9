import assert from "node:assert/strict";
import { GuildError } from "../../protocol/errors.ts";
import { decide } from "../../protocol/mission/decide.ts";
import { Reach, WHOLE_LIFE } from "./reach.ts";
import { search } from "./search.ts";
import { SMALL_MISSIONS } from "./small_missions.ts";

const SOLO = SMALL_MISSIONS["one role with a replacement, once bound"];
const BOUND = ["requester posts", "scribe applies", "scribe accepts"];

Deno.test("every state of each small mission keeps the invariants, and has a way out", async (t) => {
  const reach = new Reach();
  for (const [name, mission] of Object.entries(SMALL_MISSIONS)) {
    await t.step(name, () => void search(mission, reach));
  }
  const lacking = reach.lacks(WHOLE_LIFE, {
    "states": 5000,
    "commands refused": 100_000,
    "vacated: silent": 100,
    "vacated: attempts": 100,
    "claimed": 40,
    "stated": 500,
  });
  assert.deepEqual(lacking, []);
});

Deno.test("the search reports a broken invariant with its shortest trace", () => {
  const trusting = (mission, command, act) => {
    const agent = command.body.type === "verdict" ? mission.hall : act.agent;
    return decide(mission, command, { ...act, agent });
  };
  assert.throws(() => search(SOLO, new Reach(), trusting), {
    message: /not the checker/,
    trace: [...BOUND, "scribe submits clean", "requester passes clean"],
  });
});

Deno.test("the search reports the nearest state with no way out", () => {
  const stuck = (mission, command, act) => {
    if (command.body.type === "deadline" && mission.roles[0].state.status === "checking") {
      throw new GuildError("wrong_state", "Not now.", { next: "Wait." });
    }
    return decide(mission, command, act);
  };
  assert.throws(() => search(SOLO, new Reach(), stuck), {
    message: /deadline of this state is refused/,
    trace: [...BOUND, "scribe submits clean"],
  });
});
