import { unless } from "../../protocol/errors.ts";
import { outcomeOf } from "../../protocol/mission/batch.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import type { Agent } from "../agent.ts";
import { Moves } from "../moves.ts";
import { inParallel } from "../transport/in_parallel.ts";
import type { BatchState } from "./batch.ts";

const AT_ONCE = 4;

/**
 * Cancels a batch's open missions. `checking` are those that stay open until a verdict is in. An
 * error about one mission goes to `onError`, and the rest go on unless that throws.
 */
export async function cancelBatch(
  agent: Agent,
  { tasks }: BatchState,
  reason?: string,
  onError?: (error: unknown) => void,
): Promise<{ cancelled: MissionId[]; checking: MissionId[] }> {
  // Those with no holder go first, or a helper that is set free would take one of them.
  const open = tasks.flatMap(({ missions, earlier }) => [...earlier, ...missions])
    .filter((each) => !outcomeOf(each))
    .sort((a, b) => Number(!!a.holder) - Number(!!b.holder));
  const cancelled: MissionId[] = [];
  const checking: MissionId[] = [];
  const cancel = async (mission: MissionId): Promise<void> => {
    const moves = await Moves.in(agent, mission);
    if (await moves.cancel(reason).catch(unless("wrong_state"))) cancelled.push(mission);
    if ((await moves.mirror.sync()).stage.phase !== "closed") checking.push(mission);
  };
  await inParallel(open, AT_ONCE, ({ mission }) => cancel(mission).catch(onError));
  return { cancelled, checking };
}
