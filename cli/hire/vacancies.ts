import type { Agent } from "../../client/agent.ts";
import type { BatchState } from "../../client/hire/batch.ts";
import { Moves } from "../../client/moves.ts";
import { unless } from "../../protocol/errors.ts";
import type { BatchMission } from "../../protocol/mission/batch.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import { counted } from "../../protocol/rules/reasons.ts";

/** How long a task goes untaken before the hall is asked who could take it. */
const UNTAKEN_MS = 10_000;
const ALL_TRIED = "Every active helper has tried this task.";

/** Looks after the tasks that nobody on a joined hall takes, which could otherwise wait for a day. */
export class Vacancies {
  #idleSince: number | undefined;

  constructor(private readonly agent: Agent, private readonly say: (line: string) => void) {}

  /** Once no task moves, ends those that every active helper has failed, and explains the rest. */
  async update({ tasks }: BatchState): Promise<void> {
    const open = tasks.flatMap(({ missions }) => missions).filter(({ closedAt }) => !closedAt);
    const now = this.agent.now();
    if (open.length === 0 || !open.every(isUntaken)) return void (this.#idleSince = undefined);
    if (now - (this.#idleSince ??= now) < UNTAKEN_MS) return;
    this.#idleSince = now;

    const waiting: MissionId[] = [];
    for (const { mission, left } of open) {
      if (left === 0 || !await this.#endIfAllTried(mission)) waiting.push(mission);
    }
    if (waiting.length === 0) return;
    const active = await this.#activeFor(waiting.at(-1)!);
    const why = active === 0
      ? "No helper that could is active. A teammate starts one with: guildhall work"
      : `${counted(active, "helper")} that could asked for work lately. One takes nothing while ` +
        "it is busy, has reached its --max-daily (20 unless raised), or has a --from that " +
        "leaves you out.";
    this.say(`Nobody is taking the remaining ${counted(waiting.length, "task")}. ${why}`);
  }

  /** A task whose holder only went silent has not been tried, so it waits for another. */
  async #endIfAllTried(mission: MissionId): Promise<boolean> {
    if (await this.#activeFor(mission) > 0) return false;
    const moves = await Moves.in(this.agent, mission);
    const { state, tenures } = (await moves.mirror.sync()).roles[0]!;
    if (state.status !== "vacant" || tenures.at(-1)?.left === "silent") return false;
    await moves.cancel(ALL_TRIED).catch(unless("wrong_state"));
    this.say(`${moves.mirror.mission.terms.batch?.task}: ${ALL_TRIED} It is cancelled.`);
    return true;
  }

  async #activeFor(mission: MissionId): Promise<number> {
    return (await this.agent.hall.query("mission.helpers", { mission })).roles[0]!.active;
  }
}

function isUntaken({ waits }: BatchMission): boolean {
  return waits.some(({ what }) => what === "helpers" || what === "replacement");
}
