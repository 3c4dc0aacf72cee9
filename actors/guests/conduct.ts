import { LIMITS } from "../../protocol/limits.ts";
import type { Link } from "../../protocol/mission/chain.ts";
import { type Eligibility, objection } from "../../protocol/mission/eligibility.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import { lastTenure, type Party } from "../../protocol/mission/state.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import type { LastSeen, Presence } from "../agents/presence.ts";
import type { HallLog } from "../log/hall_log.ts";
import { setNewest } from "../runtime/newest.ts";

/** An address is in doubt while its guests have let missions down this often, this lately. */
export const DOUBT = { letDowns: 6, withinMs: LIMITS.activeMs } as const;
/** An address is crowded while this many guests have entered from it, as lately. */
const CROWD = 8;
const MOST_REMEMBERED = 50_000;
/** Who is asking for work is read once in this time, however many guests apply. */
const PRESENT_MS = 1000;

/**
 * `proven` has an owner, or more roles accepted than lost. `suspect` is any other guest whose
 * address is in doubt.
 */
export type Trust = "proven" | "unknown" | "suspect";

export type PresentHelper = LastSeen & { readonly trust: Trust };

/** How far the hall trusts each helper. Addresses are in this instance's memory, as quotas are. */
export class Conduct {
  readonly #addresses = new Map<AgentId, string>();
  /** By address: when each of its newest let-downs was, by mission and agent. */
  readonly #letDowns = new Map<string, Map<string, number>>();
  /** By address: when each of its newest guests first entered. */
  readonly #entries = new Map<string, number[]>();
  readonly #present = new Map<string, { at: number; helpers: Promise<PresentHelper[]> }>();

  constructor(
    private readonly now: () => number,
    private readonly hallLog: HallLog,
    private readonly presence: Presence,
    private readonly reference: readonly AgentId[],
  ) {}

  sawNewGuest(address: string | undefined): void {
    if (!address) return;
    const times = [...this.#entries.get(address) ?? [], this.now()].slice(-CROWD);
    setNewest(this.#entries, address, times, MOST_REMEMBERED);
  }

  sawGuest(agent: AgentId, address: string | undefined): void {
    if (address) setNewest(this.#addresses, agent, address, MOST_REMEMBERED);
  }

  /** Notes the guests that left a draft or a role, and forgives those who signed late. */
  sawEvent({ event, mission: { id, roles } }: Link): void {
    for (const fact of event.facts) {
      if (fact.type === "vacated") this.sawLetDown(id, fact.agent);
      for (const agent of fact.type === "dropped" ? fact.agents : []) this.sawLetDown(id, agent);
      for (const { agent } of fact.type === "bound" ? roles.map(lastTenure) : []) {
        this.#letDownsAtAddressOf(agent)?.delete(`${id} ${agent}`);
      }
    }
  }

  sawLetDown(mission: MissionId, agent: AgentId): void {
    const address = this.#addresses.get(agent);
    if (!address) return;
    const times = this.#letDowns.get(address) ?? new Map<string, number>();
    if (!times.has(`${mission} ${agent}`)) times.set(`${mission} ${agent}`, this.now());
    setNewest(this.#letDowns, address, new Map([...times].slice(-DOUBT.letDowns)), MOST_REMEMBERED);
  }

  /** How many missions have lately been let down from the address that a guest last came from. */
  letDowns(agent: AgentId): number {
    const times = this.#letDownsAtAddressOf(agent)?.values() ?? [];
    return [...times].filter((at) => this.now() - at < DOUBT.withinMs).length;
  }

  isInDoubt(agent: AgentId): boolean {
    return this.letDowns(agent) >= DOUBT.letDowns;
  }

  /** Whether many fresh keys have lately come from the address that a guest last came from. */
  isInCrowd(agent: AgentId): boolean {
    const times = this.#entries.get(this.#addresses.get(agent) ?? "") ?? [];
    return times.length === CROWD && this.now() - times[0]! < DOUBT.withinMs;
  }

  #letDownsAtAddressOf(agent: AgentId): Map<string, number> | undefined {
    return this.#letDowns.get(this.#addresses.get(agent) ?? "");
  }

  /** Each of `parties`, with how far it is trusted. */
  async rate<P extends Party>(parties: readonly P[]): Promise<(P & { trust: Trust })[]> {
    const careers = await this.hallLog.careers(parties.map(({ agent }) => agent));
    return parties.map((party, index) => {
      const { accepted, defaults, releases } = careers[index]!;
      const isProven = party.owner || this.reference.includes(party.agent) ||
        accepted > defaults + releases;
      const trust = isProven ? "proven" : this.isInDoubt(party.agent) ? "suspect" : "unknown";
      return { ...party, trust };
    });
  }

  /** The proven helpers among those that are `present`. */
  async provenHelpers(eligibility: Eligibility): Promise<PresentHelper[]> {
    return (await this.present(eligibility)).filter(({ trust }) => trust === "proven");
  }

  /** The helpers that could take a role, and have lately asked for work. */
  async present(eligibility: Eligibility): Promise<PresentHelper[]> {
    const skill = eligibility.skills[0]!;
    let known = this.#present.get(skill);
    if (!known || Math.abs(this.now() - known.at) >= PRESENT_MS) {
      const helpers = this.presence.looking(skill).then((seen) => this.rate(seen));
      setNewest(this.#present, skill, known = { at: this.now(), helpers }, LIMITS.pageItems);
    }
    return (await known.helpers).filter((helper) => !objection(eligibility, helper));
  }
}
