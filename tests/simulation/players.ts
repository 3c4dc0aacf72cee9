import { Agent } from "../../client/agent.ts";
import { NO_FILES } from "../../client/hire/input_sources.ts";
import { Moves } from "../../client/moves.ts";
import { prepare } from "../../client/hire/prepare.ts";
import { deliveredOf } from "../../protocol/mission/judge.ts";
import { missionIdOf } from "../../protocol/mission/names.ts";
import { nextSteps } from "../../protocol/mission/next.ts";
import { assignRoles } from "../../protocol/mission/selection.ts";
import { draftOf } from "../../protocol/mission/state.ts";
import { inputOf } from "../../protocol/settlement/settling.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { digestOfJson } from "../../protocol/trust/digest.ts";
import { sign } from "../../protocol/trust/signing.ts";
import * as story from "../support/story.ts";
import { attempt } from "./cluster.ts";
import { mischief } from "./mischief.ts";

const { ATTESTED, CAST, critic, JUDGED, RECOMPUTED, requester, role } = story;
const RULES = [
  [RECOMPUTED],
  [RECOMPUTED],
  [{ ...JUDGED, by: critic.agent }],
  [RECOMPUTED, ATTESTED, JUDGED],
];
const PLANS = [[], [], [], [], ["book", "send"], ["deploy", "book"]];
/** How eager an agent is for each step. Doing nothing has the weight 10. */
const WEIGHTS = {
  apply: 6,
  withdraw: 0.2,
  decline: 0.3,
  select: 60,
  propose: 2,
  accept: 60,
  submit: 60,
  run: 60,
  review: 60,
  release: 3,
  claim: 20,
  settle: 100,
  say: 0.5,
  grant: 0.5,
  cancel: 0.25,
};
/** The share of agents that never take some steps in a mission. */
const SILENCES = [
  [0.25, "submit", "release"],
  [0.35, "review", "run"],
  ...["accept", "settle", "select", "apply", "claim"].map((step) => [0.1, step]),
];
const SUCCESS = {
  reserve: "held",
  confirm: "confirmed",
  cancel: "cancelled",
  execute: "done",
  compensate: "compensated",
};

/** The cast as real clients of `cluster`, each paired with its owner, and those owners' sessions. */
export async function enterCast(cluster) {
  const { instance } = cluster.processes[0];
  const owners = [...new Set(CAST.map(({ owner }) => owner))];
  const [agents, bearers] = [new Map(), new Map()];
  for (const who of CAST) {
    const account = { id: owners.indexOf(who.owner) + 1, login: who.owner };
    const session = who.owner && await instance.owners.signInGitHub(account, undefined);
    const pairing = session &&
      await instance.door("http", { bearer: session.secret }).manage("owner.pair", {});
    const agent = await Agent.connect({ hall: cluster, signer: who.signer, via: "http" });
    await agent.enter("Player", who.skills, { code: pairing?.secret });
    agents.set(who, agent);
    bearers.set(who, session?.secret);
  }
  return { agents, bearers };
}

/** One mission, and how the cast behaves in it. Several turns may be under way at once. */
export class Play {
  #mirror;

  constructor(world, agents, name) {
    const { dice } = world;
    Object.assign(this, { world, dice, agents, name, id: missionIdOf(requester.agent, name) });
    const silent = () => SILENCES.flatMap(([share, ...steps]) => dice.chance(share) ? steps : []);
    /** The steps that each agent never takes here. */
    this.silences = new Map(CAST.map((who) => [who, silent()]));
    this.badShare = dice.pick([0, 0.3, 0.7]);
    /** Everyone walks away at this many events, and only the hall's timers can end the mission. */
    this.lastEvent = dice.chance(0.2) ? 6 + dice.below(8) : Infinity;
  }

  get isOver() {
    const { mission, chain } = this.#mirror ?? {};
    return mission?.stage.phase === "closed" || chain?.events.length >= this.lastEvent;
  }

  post() {
    const { dice } = this;
    const plan = dice.pick(PLANS);
    const second = role("report", dice.pick(RULES), { after: dice.pick([[], ["clean"]]) });
    const file = {
      title: this.name,
      goal: "Say that it is done.",
      select: dice.pick(["first", "first", "best", "pick"]),
      presign: dice.chance(0.6),
      attempts: dice.pick([1, 2]),
      replacements: dice.pick([0, 1, 2]),
      time: {
        recruit: "6s",
        sign: "6s",
        work: "7s",
        check: "7s",
        settle: "14s",
        ...dice.chance(0.25) && { alive: "5s" },
      },
      // Settlement comes last, so the way to it is kept short.
      roles: plan.length > 0 ? role("clean") : { ...role("clean", dice.pick(RULES)), ...second },
      ...plan.length > 0 && story.settledBy(...plan),
    };
    return attempt(async () =>
      this.agents.get(requester).post(await prepare(file, NO_FILES), this.name)
    );
  }

  /** Looks at the mission and has somebody act on what it saw, which may be out of date by then. */
  turn() {
    return attempt(async () => {
      const { dice } = this;
      const { mission } = this.#mirror = await this.agents.get(requester).mirror(this.id);
      if (mission.stage.phase === "closed") {
        return dice.chance(0.3) &&
          this.agents.get(requester).hall.query("log.inclusion", { mission: this.id });
      }
      const steps = CAST.flatMap((who) =>
        nextSteps(mission, who).filter(({ action }) => !this.silences.get(who).includes(action))
          .filter(({ action }) => action !== "apply" || !mission.used.applications[who.agent])
          .map((step) => [WEIGHTS[step.action], () => this.#take(who, step, mission)])
      );
      const others = mischief({ ...this, mirror: this.#mirror, mission });
      await dice.weighted([...steps, [10, () => {}], ...others])();
    });
  }

  #take(who, { action, role }, mission) {
    const { dice } = this;
    const moves = new Moves(this.agents.get(who), this.#mirror);
    const isBad = dice.chance(this.badShare);
    switch (action) {
      case "apply":
        return moves.apply();
      case "withdraw":
        return moves.withdraw();
      case "decline":
        return moves.decline(dice.pick(mission.applicants).agent);
      case "select":
        return moves.select(
          assignRoles(mission.terms, mission.applicants)
            .map((helper, index) => ({ role: mission.terms.roles[index].name, helper })),
        );
      case "propose":
        return moves.propose([{ role: "clean", points: 1 + dice.below(20) }]);
      case "accept":
        return moves.accept(draftOf(mission).digest);
      case "claim":
        return moves.claim(role, draftOf(mission).digest);
      case "submit": {
        if (mission.terms.time.aliveMs && dice.chance(0.5)) return moves.signOfLife(role);
        const padding = "la ".repeat(dice.chance(0.1) ? 3000 : dice.below(50));
        const bytes = utf8(padding + (isBad ? "nothing" : "done"));
        return moves.submit(role, [{ name: `${role}.md`, bytes, public: [] }]);
      }
      case "run":
      case "review": {
        const { submission, results } = (isBad ? story.fail : story.pass)(who, role).body(mission);
        return moves.verdict({ role, submission }, results, isBad ? [{ message: "No." }] : []);
      }
      case "release":
        return moves.release(role);
      case "settle":
        return this.#settle(mission, isBad);
      case "say":
        return moves.say("Well?", "question");
      case "grant":
        return moves.grant(2000);
      case "cancel":
        return moves.cancel();
    }
  }

  async #settle(mission, isBad) {
    const { lease, journal } = mission.settling;
    const coordinator = this.dice.chance(0.1) ? "process" : "tab";
    const waiting = journal.entries.find(({ open }) => open);
    if (!lease || coordinator === "process") return this.#send(story.settle(coordinator), mission);
    if (this.dice.chance(0.1)) return this.#send(story.unwind(lease.coordinator), mission);
    if (!waiting) return this.#intend(story.intend(lease.coordinator), mission);
    const effect = (!isBad && SUCCESS[waiting.asked]) || (waiting.effect ?? "nothing");
    const { payload } = story.record(effect).body(mission).statement;
    const statement = await sign(story.site.signer, "statement", payload);
    return this.#send(story.altered(story.record(effect), { statement }), mission);
  }

  async #intend(move, mission) {
    const { steps } = (await this.#mirror.posting()).settlement;
    const step = steps.find(({ name }) => name === move.body(mission).step);
    const input = digestOfJson(inputOf(step, deliveredOf(mission)));
    return this.#send(story.altered(move, { input }), mission);
  }

  #send({ who, body }, mission) {
    return this.agents.get(who).send(this.#mirror, body(mission));
  }
}
