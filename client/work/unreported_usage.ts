import { isRefusal } from "../../protocol/errors.ts";
import { addUsage, describeUsage, Usage } from "../../protocol/mission/usage.ts";
import { scanProse } from "../../protocol/safety/boundary.ts";
import type { Moves } from "../moves.ts";

/** What the tries at one role have used, and the record does not show yet. */
export class UnreportedUsage {
  #sum: Usage | undefined;

  /**
   * Counts a try. A field that the hall would refuse is left out, and `report` is told, since it
   * would take the submission down with it.
   */
  add(usage: Usage | undefined, { agent }: Moves, report: (line: string) => void): void {
    if (!usage) return;
    const fit = Object.entries(usage).filter(([field, value]) => {
      const isFit = Usage.safeParse({ [field]: value }).success &&
        scanProse(value, agent.scan).length === 0;
      if (!isFit) report(`the ${field} of its usage cannot go on the record, and is left out.`);
      return isFit;
    });
    this.#sum = addUsage(this.#sum, Object.fromEntries(fit));
  }

  /**
   * Puts the sum on the record with `send`, which submits or releases. Rules version 1 has no place
   * for it there, so a progress message goes first, if there is more than time to tell.
   */
  async reportWith<T>(moves: Moves, role: string, send: (usage?: Usage) => Promise<T>): Promise<T> {
    const sum = this.#sum;
    if (sum && moves.mirror.mission.terms.rulesVersion === 1) {
      if (Object.keys(sum).some((field) => field !== "ms")) {
        await moves.say(`${describeUsage(sum)}.`, "progress", role).catch((error) => {
          // The work matters more than a message about it.
          if (!isRefusal(error, "limit_reached", "unsafe_content")) throw error;
        });
      }
      this.#sum = undefined;
    }
    const sent = await send(this.#sum);
    this.#sum = undefined;
    return sent;
  }
}
