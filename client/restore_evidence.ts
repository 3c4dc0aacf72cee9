import { unless } from "../protocol/errors.ts";
import { eventsOf } from "../protocol/manifest/hall.ts";
import type { Acknowledgement } from "../protocol/mission/acknowledgement.ts";
import type { Event } from "../protocol/mission/chain.ts";
import type { MissionId } from "../protocol/mission/names.ts";
import type { Flaw } from "../protocol/receipt/flaw.ts";
import { digestOfJson } from "../protocol/trust/digest.ts";
import type { AgentId } from "../protocol/trust/keys.ts";
import type { Agent, Keeper } from "./agent.ts";
import { type CheckpointMemory, witnessDespiteFork } from "./log_witness.ts";
import { inParallel } from "./transport/in_parallel.ts";

const MISSIONS_AT_ONCE = 8;

/** What a hall signed and no longer stands by, beside what it says now. */
export interface RestoreEvidence {
  readonly hall: AgentId;
  /** Absent if the log still extends the kept checkpoint. */
  readonly log?: { readonly flaw: Flaw; readonly before: string; readonly after: string };
  readonly missions: readonly LostEvents[];
}

export interface LostEvents {
  readonly mission: MissionId;
  readonly acknowledgements: readonly Acknowledgement[];
  /** The chain as the hall has it now. Empty if it has lost the whole mission. */
  readonly events: readonly Event[];
}

/** Compares the hall with the kept checkpoint, and with the acknowledgements of `missions`. */
export async function restoreEvidence(
  { hall, info: { key } }: Agent,
  memory: Keeper & CheckpointMemory,
  missions: Iterable<MissionId>,
): Promise<RestoreEvidence> {
  const lost: LostEvents[] = [];
  await inParallel(missions, MISSIONS_AT_ONCE, async (mission) => {
    const kept = (await memory.kept(mission)).filter(({ payload }) => payload.hall === key);
    if (kept.length === 0) return;
    const events = await Array.fromAsync(eventsOf(hall, mission)).catch(unless("not_found")) ?? [];
    const acknowledgements = kept.filter(({ payload: { seq, event } }) =>
      !events[seq] || digestOfJson(events[seq]) !== event
    );
    if (acknowledgements.length > 0) lost.push({ mission, acknowledgements, events });
  });
  const { fork, checkpoint } = await witnessDespiteFork(hall, key, memory);
  return {
    hall: key,
    log: fork && { flaw: fork, before: (await memory.lastCheckpoint(key))!, after: checkpoint },
    missions: lost.sort((a, b) => a.mission < b.mission ? -1 : 1),
  };
}
