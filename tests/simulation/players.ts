import { Agent } from "../../client/agent.ts";
import { postOnce } from "../../client/hire/batch.ts";
import { Moves } from "../../client/moves.ts";
import { prepare } from "../../client/hire/prepare.ts";
import { postIdOf } from "../../protocol/mission/batch_label.ts";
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
import { testCounts, withCounts } from "./plots.ts";

const { CAST, requester } = story;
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

  constructor(world, agents, plot) {
    const { dice } = world;
    const name = plot.file.batch ? postIdOf(plot.file.batch) : plot.file.title;
    Object.assign(this, {
      world,
      dice,
      agents,
      plot,
      name,
      id: missionIdOf(requester.agent, name),
    });
    const silent = () => SILENCES.flatMap(([share, ...steps]) => dice.chance(share) ? steps : []);
    /** The steps that each agent never takes here. */
    this.silences = new Map(CAST.map((who) => [who, silent()]));
    this.weights = { ...WEIGHTS, ...dice.chance(0.15) && { withdraw: 15 } };
    this.badShare = dice.pick([0, 0.3, 0.7]);
    /** Everyone walks away at this many events, and only the hall's timers can end the mission. */
    this.lastEvent = dice.chance(0.2) ? 6 + dice.below(8) : Infinity;
  }

  get isOver() {
    const { mission, chain } = this.#mirror ?? {};
    return mission?.stage.phase === "closed" || chain?.events.length >= this.lastEvent;
  }

  post() {
    const { file, files } = this.plot;
    const agent = this.agents.get(requester);
    return attempt(async () => {
      const prepared = await prepare(file, files);
      if (!file.batch) return await agent.post(prepared, this.name);
      // The posting alone goes up if the hall has the input already.
      const onProgress = (_, all) => all === 1 && this.world.reach.note("shared input");
      await postOnce(agent, prepared, { onProgress });
    });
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
          .map((step) => [this.weights[step.action], () => this.#take(who, step, mission)])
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
        const { name, text } = this.plot.work(role, isBad);
        return moves.submit(role, [{ name, bytes: utf8(text), public: [] }]);
      }
      case "run":
      case "review": {
        const { submission, results } = (isBad ? story.fail : story.pass)(who, role).body(mission);
        const terms = mission.terms.roles.find(({ name }) => name === role);
        const counted = withCounts(results, terms, testCounts(isBad ? 1 : 2));
        return moves.verdict({ role, submission }, counted, isBad ? [{ message: "No." }] : []);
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
