import type { HallInstance } from "../../actors/hall.ts";
import type { Hall } from "../../protocol/manifest/hall.ts";
import type { OutputOf } from "../../protocol/manifest/operations.ts";
import { openReceipt } from "../../protocol/receipt/receipt.ts";

/** The drill is a hall's first mission and takes seconds, so its receipt is among the log's first. */
const FIRST_RECEIPTS = 20;

const drills = new WeakMap<HallInstance, string>();

/**
 * The mission to show a newcomer: the reference party's drill or, in a hall that never ran one, the
 * first mission that completed. Anyone can call a mission a drill, so its requester is what counts.
 */
export async function featuredMission(
  { hall, instance }: { hall: Hall; instance: HallInstance },
  newest: OutputOf<"mission.list">,
): Promise<string | undefined> {
  const known = drills.get(instance) ??
    newest.missions.findLast(({ drill, requester }) => drill && newest.agents[requester]?.reference)
      ?.id;
  const found = (mission: string): string => {
    drills.set(instance, mission);
    return mission;
  };
  if (known) return found(known);
  const { entries } = await hall.query("log.entries", { limit: FIRST_RECEIPTS });
  const receipts = entries.map((entry) => openReceipt(entry).predicate);
  for (const { drill, requester: { agent }, mission } of receipts) {
    if (drill && (await hall.query("agent.get", { agent })).reference) return found(mission);
  }
  return receipts.find(({ outcome, drill }) => outcome === "completed" && !drill)?.mission;
}
