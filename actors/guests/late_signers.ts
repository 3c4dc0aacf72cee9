import { LIMITS } from "../../protocol/limits.ts";
import { guestsHoldingUp, guestsStandingBy } from "../../protocol/mission/commands/guard.ts";
import { eligibilityOf } from "../../protocol/mission/eligibility.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import { helpersOf } from "../../protocol/mission/pact.ts";
import type { Draft, Mission } from "../../protocol/mission/state.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import type { Context } from "../context.ts";
import type { Missions } from "../mission/missions.ts";
import { endsAt } from "../runtime/chains.ts";
import { type Timer, timer } from "../runtime/timers.ts";
import { mayGuard, readersAmong, readsGuarded } from "./client_versions.ts";
import type { Conduct, Trust } from "./conduct.ts";

/** How long a guest may keep another helper waiting, if nothing else speaks against it. */
const PATIENCE_MS = 60_000;
/** An unproven guest's time is divided by this for each other let-down from its address. */
const IMPATIENCE = 3;
/** With this many of a crowd in line, a minute for each would keep a proven helper out for long. */
const LONG_QUEUE = 3;
const LONGEST_PAUSE_MS = 30_000;

type Rated = { readonly agent: AgentId; readonly trust: Trust };

/** Passes over the drafted guests that do not sign, once another helper could take their roles. */
export class LateSigners {
  constructor(
    private readonly context: Context,
    private readonly missions: Missions,
    private readonly conduct: Conduct,
  ) {}

  /** A draft's timer. Until the draft is signed or gone, each look sets the timer of the next. */
  look({ key, subject }: Timer): Promise<void> {
    const { store, now } = this.context;
    const [id, round] = subject.split(" ") as [MissionId, string];
    return this.missions.run(id, async (actor) => {
      await actor.keepTime();
      const { mission, events } = actor.chain;
      const checks = [endsAt(id, events.length)];
      const isHeldUp = mission?.used.rounds === Number(round) &&
        guestsHoldingUp(mission).length > 0;
      if (!isHeldUp || mission.stage.phase !== "signing") {
        return void await store.commit({ checks, writes: [{ key }] });
      }
      const { draft, clock } = mission.stage;
      const at = now();
      const passOver = await this.#inTheWay(mission, draft, at - clock.since);
      if (passOver.length > 0) {
        return void await actor.commitOwn({ type: "guard", passOver }, { writes: [{ key }] });
      }
      const pauseMs = Math.min(Math.max((at - clock.since) / 8, 1000), LONGEST_PAUSE_MS);
      // It expires, so that a release that does not know its kind is not left with it.
      const next = timer(at + Math.ceil(pauseMs), "unsigned", subject);
      const expireInMs = clock.until - at + LONGEST_PAUSE_MS;
      await store.commit({ checks, writes: [{ key }, { ...next, expireInMs }] });
    });
  }

  async #inTheWay(mission: Mission, draft: Draft, waitedMs: number): Promise<AgentId[]> {
    if (waitedMs < LIMITS.guestSignMs) return [];
    const holdingUp = guestsHoldingUp(mission);
    for (const { agent } of holdingUp) this.conduct.sawLetDown(mission.id, agent);
    const queue = await this.conduct.rate(guestsStandingBy(mission));
    const isOfCrowd = ({ agent, trust }: Rated): boolean =>
      trust !== "proven" && this.conduct.isInCrowd(agent);
    const isOverrun = queue.filter(isOfCrowd).length >= LONG_QUEUE &&
      (await this.#rivals(mission, draft, holdingUp.map(({ agent }) => agent))).includes("proven");
    const hasHadItsTime = ({ agent, trust }: Rated): boolean => {
      const others = trust === "proven" ? 0 : Math.max(0, this.conduct.letDowns(agent) - 1);
      return waitedMs >= PATIENCE_MS / IMPATIENCE ** others;
    };
    const late = (await this.conduct.rate(holdingUp))
      .filter((guest) => hasHadItsTime(guest) || (isOverrun && isOfCrowd(guest)))
      .map(({ agent }) => agent);
    if (late.length === 0) return [];
    const staying = helpersOf(draft.pact.split).filter((agent) => !late.includes(agent));
    if (!await mayGuard(this.context.store, mission, staying)) return [];
    const rivals = await this.#rivals(mission, draft, late);
    if (rivals.length === 0) return [];
    if (rivals.every((trust) => trust === "suspect")) return late;
    // Each of these would be drafted in its turn, ahead of the helper that is waiting.
    const queued = queue.filter((each) =>
      each.trust === "suspect" || (isOverrun && isOfCrowd(each))
    );
    return [...late, ...queued.map(({ agent }) => agent)];
  }

  /** How far each helper is trusted that could take a role from the `late`, and read on. */
  async #rivals(mission: Mission, { pact }: Draft, late: readonly AgentId[]): Promise<Trust[]> {
    const roles = mission.terms.roles.filter((_, at) => late.includes(pact.split[at]!.helper));
    const party = helpersOf(pact.split);
    const applied = mission.applicants.filter((applicant) =>
      !party.includes(applicant.agent) && roles.some(({ name }) => applicant.roles.includes(name))
    );
    const readers = await readersAmong(this.context.store, applied.map(({ agent }) => agent));
    const present = await Promise.all(
      roles.map((role) => this.conduct.present(eligibilityOf(mission, role))),
    );
    return [
      ...await this.conduct.rate(applied.filter(({ agent }) => readers.includes(agent))),
      ...present.flat().filter(({ agent, version }) =>
        !party.includes(agent) && readsGuarded(version)
      ),
    ].map(({ trust }) => trust);
  }
}
