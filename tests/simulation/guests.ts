import assert from "node:assert/strict";
import { DOUBT } from "../../actors/guests/conduct.ts";
import { Agent } from "../../client/agent.ts";
import { NO_FILES } from "../../client/hire/input_sources.ts";
import { prepare } from "../../client/hire/prepare.ts";
import { Moves } from "../../client/moves.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { missionIdOf } from "../../protocol/mission/names.ts";
import { nextSteps } from "../../protocol/mission/next.ts";
import { draftOf } from "../../protocol/mission/state.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { character, requester, role } from "../support/story.ts";
import { attempt } from "./cluster.ts";

export const GUESTS = await Promise.all(
  Array.from({ length: LIMITS.parties + 4 }, (_, n) => character(100 + n)),
);
const NAME = "open-to-guests";
const MOVES_A_TURN = 6;
/** The steps that a guest of each habit takes, most eagerly the first. */
const HABITS = {
  withdraws: ["withdraw", "apply"],
  releases: ["release", "accept", "claim", "apply"],
  "submits junk": ["submit", "accept", "claim", "apply"],
  "goes silent": ["accept", "claim", "apply"],
  "never signs": ["apply"],
};
const CROWDS = [
  ["withdraws"],
  ["releases", "submits junk"],
  ["withdraws", "withdraws", "never signs"],
  Object.keys(HABITS),
];

/** A mission that only misbehaving guests take part in. It has the turns of a `Play`. */
export class GuestsPlay {
  id = missionIdOf(requester.agent, NAME);
  isOver = false;

  static async enter(world, cluster, poster) {
    const crowd = world.dice.pick(CROWDS);
    const guests = [];
    for (const who of GUESTS) {
      const agent = await Agent.connect({ hall: cluster, signer: who.signer, via: "http" });
      await agent.enter("Guest", who.skills);
      guests.push({ who, agent, habit: HABITS[world.dice.pick(crowd)] });
    }
    return Object.assign(new GuestsPlay(), { world, poster, guests });
  }

  post() {
    const file = {
      title: NAME,
      goal: "Say that it is done.",
      presign: true,
      attempts: 1,
      time: { recruit: "40s", sign: "20s", work: "3s", check: "40s" },
      roles: role("clean"),
    };
    return attempt(async () => this.poster.post(await prepare(file, NO_FILES), NAME));
  }

  async turn() {
    for (let moves = 0; moves < MOVES_A_TURN && !this.isOver; moves++) {
      await attempt(() => this.#move());
    }
  }

  async #move() {
    const mirror = await this.poster.mirror(this.id);
    const { mission } = mirror;
    const options = this.guests.flatMap(({ who, agent, habit }) => {
      const open = nextSteps(mission, who).map(({ action }) => action);
      const action = habit.find((each) => open.includes(each));
      // One that never signs comes once others have left, as the hall then has little patience.
      const isEarly = habit === HABITS["never signs"] && mission.dropped.length < DOUBT.letDowns;
      const eagerness = isEarly ? 0.01 : 1;
      return action ? [[action === "apply" ? eagerness : 100, { agent, action }]] : [];
    });
    this.isOver = mission.stage.phase === "closed";
    if (options.length === 0) return await this.world.sleep(200);
    const { agent, action } = this.world.dice.weighted(options);
    const moves = new Moves(agent, mirror);
    const pact = draftOf(mission)?.digest;
    this.world.reach.note("misbehaving guest");
    await {
      apply: () => moves.apply(["clean"]),
      withdraw: () => moves.withdraw(),
      accept: () => moves.accept(pact),
      claim: () => moves.claim("clean", pact),
      release: () => moves.release("clean"),
      submit: () => moves.submit("clean", [{ name: "clean.md", bytes: utf8("junk"), public: [] }]),
    }[action]();
  }
}

/**
 * Throws if a step ended a mission, or a role, because guests came and went. Only a wait in which
 * nobody came may end it, or as many owned agents as its limits allow.
 */
export function expectGuestsEndNothing({ before, after, facts }, reach) {
  const owned = (parties) => parties.filter(({ owner }) => owner).length;
  const { helpers, replacements } = after.terms;
  if (helpers !== "anyone") return;
  for (const { type, role: name } of facts) {
    if (type === "dropped" && before.used.parties >= LIMITS.parties) {
      const isEnded = after.stage.phase === "closed";
      assert.ok(!isEnded || owned(after.dropped) >= LIMITS.parties, "guests used up the parties");
      reach.note("guests outlasted: parties");
    }
    // With fewer replacements, the requester has asked for an early end.
    if (type !== "vacated" || replacements < 2) continue;
    const { tenures, state } = after.roles.find(({ terms }) => terms.name === name);
    if (tenures.length <= replacements || owned(tenures) > replacements) continue;
    assert.notEqual(state.status, "unfilled", "guests used up the replacements");
    reach.note("guests outlasted: replacements");
  }
}
