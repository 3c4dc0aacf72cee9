import { GuildError } from "../protocol/errors.ts";
import type { MissionId } from "../protocol/mission/names.ts";

/** What to do about a hall that no longer has what it once signed. */
export const IF_RESTORED = "If its operator confirms that the hall was restored from a backup, " +
  "run: guildhall accept-restore. It keeps the evidence. Otherwise stop relying on this hall.";

/** The hall no longer holds an event that it acknowledged or showed. Other missions may be sound. */
export class RolledBack extends GuildError {
  constructor(readonly mission: MissionId, seq: number, how: "acknowledged" | "showed") {
    super("bad_evidence", `The hall ${how} an event that its chain no longer holds.`, {
      where: `mission ${mission}, event ${seq}`,
      next: how === "acknowledged" ? IF_RESTORED : "The hall may have been restored from a " +
        "backup: ask its operator. To go on from what it has now, run the command again.",
    });
  }

  /** What a command that serves many missions says as it goes on with the others. */
  get notice(): string {
    return `${this.mission}: set aside, though its deadlines still run. ${this.message} ${IF_RESTORED}`;
  }
}
