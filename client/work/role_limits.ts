import type { Engagement } from "../../protocol/manifest/operations.ts";
import { MissionId } from "../../protocol/mission/names.ts";

const DAY_MS = 86_400_000;
/** With the roles that take no slot. It is what a hall allows a guest by default. */
const MOST_HELD = 32;

/** When each role was taken, by `mission role`. It outlives the process, for the daily limit. */
export interface TakenRoles {
  read(): Promise<Record<string, number>>;
  write(taken: Record<string, number>): Promise<void>;
}

export interface WorkLimits {
  /** The most roles to work on at once, and to take in 24 hours. */
  readonly rolesAtOnce: number;
  readonly rolesADay: number;
  readonly tally?: TakenRoles;
}

/** Counts a helper's roles against its limits. */
export class RoleLimits {
  #taken: Record<string, number> = {};

  constructor(private readonly limits: WorkLimits) {}

  /** Reads the tally, and gives the missions in which an earlier run took roles. */
  async restore(): Promise<Set<MissionId>> {
    this.#taken = await this.limits.tally?.read() ?? {};
    return new Set(
      Object.keys(this.#taken).flatMap((key) => MissionId.safeParse(key.split(" ")[0]).data ?? []),
    );
  }

  async count(holdings: readonly Engagement[]): Promise<void> {
    const held = keysOf(holdings);
    const fresh = held.filter((key) => !(key in this.#taken));
    if (fresh.length === 0) return;
    const kept = Object.entries(this.#taken)
      .filter(([key, at]) => at > Date.now() - DAY_MS || held.includes(key));
    this.#taken = Object.fromEntries([...kept, ...fresh.map((key) => [key, Date.now()])]);
    await this.limits.tally?.write(this.#taken);
  }

  /** How many more roles each limit allows, besides `bound`, which takes `slots` slots. */
  room(bound: readonly Engagement[], slots: number): { atOnce: number; today: number } {
    const { rolesAtOnce } = this.limits;
    const held = keysOf(bound);
    const today = Object.keys(this.#taken).filter((key) => this.#taken[key]! > Date.now() - DAY_MS);
    return {
      atOnce: Math.min(rolesAtOnce - slots, Math.max(rolesAtOnce, MOST_HELD) - held.length),
      today: this.limits.rolesADay - new Set([...today, ...held]).size,
    };
  }
}

function keysOf(engagements: readonly Engagement[]): string[] {
  return engagements.flatMap(({ mission, roles }) => roles.map((role) => `${mission} ${role}`));
}
