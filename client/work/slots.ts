import type { Duty, Engagement } from "../../protocol/manifest/operations.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import type { Agent } from "../agent.ts";
import type { Alarm } from "./alarm.ts";

/** How long a pact that the helper has signed keeps its slots while others have not signed. */
const SIGNED_SLOT_MS = 3000;

/**
 * Which of the roles that a helper has signed for take a slot: those that it works on, and those
 * that may start at any moment. Work that waits for a verdict takes none, and neither does a pact
 * that the others are slow to sign.
 */
export class Slots {
  /** By mission and role: whether the work has begun. A begun role with no duty is being checked. */
  #begun = new Map<string, boolean>();
  #signed = new Map<MissionId, { until: number; requester?: AgentId }>();

  constructor(private readonly agent: Agent, private readonly alarm: Alarm) {}

  /** How many slots `bound` takes. It reads a mission only when it first meets it. */
  async count(bound: readonly Engagement[], duties: readonly Duty[]): Promise<number> {
    const [wasBegun, wasSigned] = [this.#begun, this.#signed];
    [this.#begun, this.#signed] = [new Map(), new Map()];
    let taken = 0;
    for (const { mission, status, roles } of bound) {
      if (status === "drafted") {
        const signed = wasSigned.get(mission) ?? await this.#readSigned(mission);
        this.#signed.set(mission, signed);
        if (this.alarm.isAhead(signed.until)) taken += roles.length;
        continue;
      }
      for (const role of roles) {
        const key = `${mission} ${role}`;
        const isDue = duties.some((duty) =>
          duty.mission === mission && duty.role === role && duty.action === "submit"
        );
        const begun = isDue || (wasBegun.get(key) ?? await this.#isChecked(mission, role));
        this.#begun.set(key, begun);
        if (isDue || !begun) taken++;
      }
    }
    return taken;
  }

  /** Whether `requester` has left a pact unsigned that the helper has signed. */
  waitsFor(requester: AgentId): boolean {
    return [...this.#signed.values()].some((signed) =>
      signed.requester === requester && signed.until <= this.agent.now()
    );
  }

  async #readSigned(id: MissionId): Promise<{ until: number; requester?: AgentId }> {
    const { requester, terms } = (await this.agent.mirror(id)).mission;
    const until = this.agent.now() + SIGNED_SLOT_MS;
    return { until, requester: terms.presign ? undefined : requester.agent };
  }

  async #isChecked(id: MissionId, name: string): Promise<boolean> {
    const { roles } = (await this.agent.mirror(id)).mission;
    return roles.some(({ terms, state }) => terms.name === name && state.status === "checking");
  }
}
