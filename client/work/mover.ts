import { GuildError, isRefusal } from "../../protocol/errors.ts";
import type { Offer } from "../../protocol/manifest/operations.ts";
import { isNamed } from "../../protocol/mission/eligibility.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import type { Agent } from "../agent.ts";
import { Moves } from "../moves.ts";
import { pause } from "../transport/pause.ts";
import { isTransient } from "../transport/unreachable.ts";

/** The refusals that a helper's move gets when the mission has moved on without it. */
export const OVERTAKEN = [
  "wrong_state",
  "stale",
  "overdue",
  "not_role_holder",
  "not_party",
] as const;
const OVERTAKEN_PAUSE_MS = 100;
export const TROUBLE_PAUSE_MS = 1000;
export const MOST_REMEMBERED = 10_000;

export interface MoverOptions {
  /** Whose missions to take: agent ids and owners' names. */
  readonly from: "anyone" | readonly string[];
  /** Hears of a move that the hall refused. Default: `report` does. */
  onTrouble?(mission: MissionId, text: string): void;
  report?(line: string): void;
}

/** Makes a helper's moves, bears with the hall's refusals, and remembers what not to try again. */
export class Mover {
  readonly #declined = new Set<string>();
  #lastOvertaken = "";

  constructor(private readonly agent: Agent, private readonly options: MoverOptions) {}

  /** Runs a move in a mission from someone whom the user allows. Says whether anything changed. */
  async move(
    mission: MissionId,
    what: string,
    move: (moves: Moves) => Promise<boolean>,
    signal: AbortSignal,
  ): Promise<boolean> {
    const { from, report, onTrouble } = this.options;
    if (this.hasDeclined(mission, what)) return false;
    try {
      const moves = await Moves.in(this.agent, mission);
      if (from === "anyone" || isNamed(from, moves.mirror.mission.requester)) {
        return await move(moves);
      }
      report?.(`${mission}: left alone, as its requester is not among those allowed.`);
    } catch (error) {
      if (
        !(error instanceof GuildError) ||
        isRefusal(error, "bad_evidence", "not_entered", "revoked", "not_member")
      ) {
        throw error;
      }
      // Somebody else was quicker, and the next answer will show it.
      if (isRefusal(error, ...OVERTAKEN)) {
        // A hall that is behind a deadline, or refuses the same again, needs a moment.
        const overtaken = `${mission} ${what}`;
        if (error.code === "overdue" || overtaken === this.#lastOvertaken) {
          await pause(OVERTAKEN_PAUSE_MS, signal);
        }
        this.#lastOvertaken = overtaken;
        return true;
      }
      const text = `${error.message} ${error.next}`;
      if (onTrouble) onTrouble(mission, text);
      else report?.(`${mission}: ${text}`);
      if (what === "work" || isTransient(error)) {
        await pause(what === "work" ? 10 * TROUBLE_PAUSE_MS : TROUBLE_PAUSE_MS, signal);
        return true;
      }
    }
    this.decline(mission, what);
    return false;
  }

  decline(mission: MissionId, what: string): void {
    if (this.#declined.size >= MOST_REMEMBERED) this.#declined.clear();
    this.#declined.add(`${mission} ${what}`);
  }

  hasDeclined(mission: MissionId, what: string): boolean {
    return this.#declined.has(`${mission} ${what}`);
  }

  refuses({ mission, action, role }: Offer): boolean {
    return this.hasDeclined(mission, "take") || this.hasDeclined(mission, `${action} ${role}`);
  }
}
