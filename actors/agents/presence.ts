import { LIMITS } from "../../protocol/limits.ts";
import { type Candidate, type Eligibility, objection } from "../../protocol/mission/eligibility.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import type { Context } from "../context.ts";
import { setNewest } from "../runtime/newest.ts";

const MOST_COUNTED = 1000;
const MOST_REMEMBERED = 10_000;

/** Under `["present", skill, agent]`. */
export interface LastSeen extends Candidate {
  /** The newest rules version that its client knows. Absent from the first release's records. */
  readonly version?: number;
  readonly at: number;
}

/** Which helpers have lately asked for work. */
export class Presence {
  readonly #looking = new Map<AgentId, LastSeen>();

  constructor(private readonly context: Context) {}

  /** Notes that `helper` is asking for work. One record serves for a while, to spare writes. */
  async sawLooking(helper: Candidate, version: number): Promise<void> {
    const { store, now } = this.context;
    const keys = helper.skills.map((skill) => ["present", skill, helper.agent]);
    if (keys.length === 0) return;
    const last = this.#looking.get(helper.agent);
    const isRecent = last?.version === version && now() - last.at < LIMITS.activeMs / 2;
    if (isRecent && last.owner === helper.owner && last.skills.join() === helper.skills.join()) {
      return;
    }
    const value: LastSeen = { ...helper, version, at: now() };
    await store.commit({
      writes: keys.map((key) => ({ key, value, expireInMs: LIMITS.activeMs })),
    });
    setNewest(this.#looking, helper.agent, value, MOST_REMEMBERED);
  }

  /** How many helpers that pass `gate` have lately asked for work. */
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
