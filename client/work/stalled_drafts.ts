import type { Engagement, Offer } from "../../protocol/manifest/operations.ts";
import { unsigned } from "../../protocol/mission/consequence.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import { formatDuration } from "../../protocol/text/duration.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import type { Agent } from "../agent.ts";
import type { Alarm } from "./alarm.ts";
import type { Mover } from "./mover.ts";

/**
 * How long a helper waits for the other signatures: while the draft keeps it from other work, and
 * in any case. Leaving bars it from the mission, and a requester may be a person, so it is patient.
 */
const PATIENCE_MS = { inTheWay: 30_000, most: 3_600_000 } as const;

interface Stalled {
  readonly since: number;
  readonly requester: AgentId;
}

/** The drafts that a helper has signed and others have not, and when it leaves them. */
export class StalledDrafts {
  #drafts = new Map<MissionId, Stalled>();

  constructor(
    private readonly agent: Agent,
    private readonly mover: Mover,
    private readonly alarm: Alarm,
    private readonly report?: (line: string) => void,
  ) {}

  /** It reads a mission only when it first meets it. */
  async note(signed: readonly Engagement[]): Promise<void> {
    const known = this.#drafts;
    this.#drafts = new Map();
    for (const { mission } of signed) {
      const draft = known.get(mission) ?? await this.#read(mission);
      if (draft) this.#drafts.set(mission, draft);
    }
  }

  has(mission: MissionId): boolean {
    return this.#drafts.has(mission);
  }

  /** Leaves a draft that has waited for as long as any may. Says whether it did. */
  leaveOverdue(signal: AbortSignal): Promise<boolean> {
    return this.#leaveOne(PATIENCE_MS.most, signal);
  }

  /** Leaves a draft to make room, if one of `offers` is of a requester that has not stalled. */
  async leaveFor(offers: readonly Offer[], signal: AbortSignal): Promise<boolean> {
    const slow = new Set([...this.#drafts.values()].map(({ requester }) => requester));
    return offers.some(({ requester }) => !slow.has(requester.agent)) &&
      await this.#leaveOne(PATIENCE_MS.inTheWay, signal);
  }

  async #leaveOne(patienceMs: number, signal: AbortSignal): Promise<boolean> {
    for (const [id, { since }] of this.#drafts) {
      if (this.alarm.isAhead(since + patienceMs)) continue;
      const left = await this.mover.move(id, "leave", async (moves) => {
        this.#drafts.delete(id);
        const { stage, requester } = moves.mirror.mission;
        if (stage.phase !== "signing" || stage.clock.since !== since) return true;
        await moves.withdraw();
        const who = unsigned(stage.draft).includes(requester.agent) ? "its requester" : "a helper";
        const waited = formatDuration(this.agent.now() - since, 1);
        this.report?.(`${id}: withdrew, as ${who} has not signed the pact in ${waited}.`);
        return true;
      }, signal);
      if (left) return true;
    }
    return false;
  }

  async #read(id: MissionId): Promise<Stalled | undefined> {
    const { stage, requester } = (await this.agent.mirror(id)).mission;
    if (stage.phase !== "signing") return undefined;
    return { since: stage.clock.since, requester: requester.agent };
  }
}
