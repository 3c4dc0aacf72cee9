import { LIMITS } from "../../protocol/limits.ts";
import { type Candidate, type Eligibility, objection } from "../../protocol/mission/eligibility.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import type { Context } from "../context.ts";
import { setNewest } from "../runtime/newest.ts";

const MOST_COUNTED = 1000;
const MOST_REMEMBERED = 10_000;
/** A record is renewed by this age. From `SHARED_AGE_MS`, it is renewed along with any other. */
const DUE_AGE_MS = LIMITS.activeMs / 2;
const SHARED_AGE_MS = LIMITS.activeMs / 3;

/** Of the offers that a helper is sent, how many it may be about to apply for. */
const FIRST_OFFERS = 4;
const ABOUT_TO_APPLY_MS = 2000;
/** A helper still counts as waiting for this long after a wait, while it makes one move. */
const BETWEEN_WAITS_MS = 250;

/** Under `["present", skill, agent]`. */
export interface LastSeen extends Candidate {
  /** The newest rules version that its client knows. Absent from the first release's records. */
  readonly version?: number;
  readonly at: number;
}

/** Which helpers have lately asked for work. */
export class Presence {
  readonly #looking = new Map<AgentId, LastSeen>();
  /** Sightings that may wait for another's commit. */
  readonly #unwritten = new Map<AgentId, LastSeen>();

  /** By agent: its open waits here, when the last one ended, and the first offers it was last sent. */
  readonly #openWaits = new Map<AgentId, number>();
  readonly #waitedAt = new Map<AgentId, number>();
  readonly #offered = new Map<AgentId, { missions: readonly MissionId[]; at: number }>();

  constructor(private readonly context: Context) {}

  /** Counts `agent` as waiting for anyone's work, until the result is disposed of. */
  waiting(agent: AgentId): Disposable {
    this.#openWaits.set(agent, (this.#openWaits.get(agent) ?? 0) + 1);
    return {
      [Symbol.dispose]: () => {
        const left = this.#openWaits.get(agent)! - 1;
        if (left > 0) this.#openWaits.set(agent, left);
        else this.#openWaits.delete(agent);
        setNewest(this.#waitedAt, agent, this.context.now(), MOST_REMEMBERED);
      },
    };
  }

  sawOffered(agent: AgentId, offers: readonly { mission: MissionId }[]): void {
    if (offers.length === 0) return;
    const missions = offers.slice(0, FIRST_OFFERS).map(({ mission }) => mission);
    setNewest(this.#offered, agent, { missions, at: this.context.now() }, MOST_REMEMBERED);
  }

  /** Whether this instance has just offered `mission` to `agent`, or hears from it right now. */
  isReadyFor(agent: AgentId, mission: MissionId): boolean {
    const [now, offered] = [this.context.now(), this.#offered.get(agent)];
    if (offered?.missions.includes(mission) && now - offered.at < ABOUT_TO_APPLY_MS) return true;
    return this.#openWaits.has(agent) ||
      now - (this.#waitedAt.get(agent) ?? -Infinity) < BETWEEN_WAITS_MS;
  }

  /** Notes that `helper` is asking for work. One record serves for a while, to spare writes. */
  async sawLooking(helper: Candidate, version: number): Promise<void> {
    if (helper.skills.length === 0) return;
    const at = this.context.now();
    const last = this.#looking.get(helper.agent);
    const isSame = last?.version === version && last.owner === helper.owner &&
      last.skills.join() === helper.skills.join();
    if (isSame && at - last.at < SHARED_AGE_MS) return;
    const seen: LastSeen = { ...helper, version, at };
    if (!isSame) {
      this.#unwritten.delete(helper.agent);
      return await this.#write([seen]);
    }
    setNewest(this.#unwritten, helper.agent, seen, MOST_REMEMBERED);
    if (at - last.at < DUE_AGE_MS) return;
    const all = [...this.#unwritten.values()];
    this.#unwritten.clear();
    await this.#write(all);
  }

  async #write(sightings: readonly LastSeen[]): Promise<void> {
    await this.context.store.writeAll(sightings.flatMap((value) =>
      value.skills.map((skill) => (
        { key: ["present", skill, value.agent], value, expireInMs: LIMITS.activeMs }
      ))
    ));
    for (const seen of sightings) setNewest(this.#looking, seen.agent, seen, MOST_REMEMBERED);
  }

  /** How many helpers that meet `eligibility` have lately asked for work. */
  async active(eligibility: Eligibility): Promise<number> {
    const looking = await this.looking(eligibility.skills[0]!);
    return looking.filter((helper) => !objection(eligibility, helper)).length;
  }

  /** The helpers with `skill` that have lately asked for work. */
  async looking(skill: string): Promise<LastSeen[]> {
    const { store, now } = this.context;
    const prefix = ["present", skill];
    const entries = await store.page<LastSeen>({ prefix }, { limit: MOST_COUNTED });
    return entries.map(({ value }) => value).filter(({ at }) => now() - at < LIMITS.activeMs);
  }
}
