import type { OutputOf } from "../../protocol/manifest/operations.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import type { Agent } from "../agent.ts";
import { RolledBack } from "../rolled_back.ts";
import type { Alarm } from "./alarm.ts";

/** How often a mission is read again, in case the user has accepted the restore. */
const REREAD_MS = 5000;

type Answer = OutputOf<"agent.wait">;

/** The missions that the hall has rolled back. A helper leaves them alone, and goes on with others. */
export class SetAside {
  readonly #rereadAt = new Map<MissionId, number>();

  constructor(
    private readonly agent: Agent,
    private readonly alarm: Alarm,
    private readonly report?: (line: string) => void,
  ) {}

  add(error: RolledBack): void {
    if (!this.#rereadAt.has(error.mission)) this.report?.(error.notice);
    this.#rereadAt.set(error.mission, this.agent.now() + REREAD_MS);
  }

  /** `answer` without the missions that are still set aside. */
  async without(answer: Answer): Promise<Answer> {
    const { duties, offers, engagements } = answer;
    for (const [id, at] of this.#rereadAt) {
      const isListed = [...duties, ...offers, ...engagements].some(({ mission }) => mission === id);
      if (isListed && !this.alarm.isAhead(at)) await this.#reread(id);
    }
    const isSound = ({ mission }: { mission: MissionId }): boolean => !this.#rereadAt.has(mission);
    return {
      ...answer,
      duties: duties.filter(isSound),
      offers: offers.filter(isSound),
      engagements: engagements.filter(isSound),
    };
  }

  async #reread(id: MissionId): Promise<void> {
    try {
      await this.agent.mirror(id);
      this.#rereadAt.delete(id);
      this.report?.(`${id}: taken up again, as the hall has it now.`);
    } catch (error) {
      if (!(error instanceof RolledBack)) throw error;
      this.add(error);
      this.alarm.isAhead(this.#rereadAt.get(id)!);
    }
  }
}
