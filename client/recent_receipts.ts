import { LIMITS } from "../protocol/limits.ts";
import { outcomeOf } from "../protocol/mission/batch.ts";
import type { MissionId } from "../protocol/mission/names.ts";
import { openReceipt, type Receipt } from "../protocol/receipt/receipt.ts";
import type { Agent } from "./agent.ts";
import { readBatch } from "./hire/batch.ts";
import { type CheckpointMemory, loggedReceipts, witness } from "./log_witness.ts";
import { badEvidence } from "./mirror.ts";

export interface ReceiptQuery {
  /** How many of the newest to read. */
  readonly limit: number;
  /** Only of the missions that the agent posted or worked on. */
  readonly mine?: boolean;
  /** Only of one of the agent's batches. */
  readonly batch?: string;
}

export interface RecentReceipts {
  readonly receipts: readonly Receipt[];
  /** Whether the limit left older ones out. */
  readonly more: boolean;
  /** How many are of a later release, and so left out. */
  readonly tooNew: number;
}

/** The newest whole receipts at the agent's hall, each proved to be in its log. */
export async function recentReceipts(
  agent: Agent,
  memory: CheckpointMemory,
  { limit, mine, batch }: ReceiptQuery,
): Promise<RecentReceipts> {
  const found = batch !== undefined
    ? await closedIn(agent, batch)
    : mine
    ? await closedWith(agent, limit + 1)
    : await newestLogged(agent, memory, limit + 1);
  const missions = new Set(found.slice(0, limit));
  const receipts = await loggedReceipts(agent.hall, agent.info.key, memory, missions);
  return { receipts, more: found.length > limit, tooNew: missions.size - receipts.length };
}

async function closedIn(agent: Agent, batch: string): Promise<MissionId[]> {
  const { tasks } = await readBatch(agent, batch);
  return tasks.flatMap(({ missions, earlier }) => [...missions, ...earlier]).filter(outcomeOf)
    .sort((a, b) => b.closedAt! - a.closedAt!).map(({ mission }) => mission);
}

async function closedWith({ hall, id: agent }: Agent, count: number): Promise<MissionId[]> {
  const missions: MissionId[] = [];
  for (let cursor: string | undefined, more = true; more && missions.length < count;) {
    const page = await hall.query("agent.receipts", { agent, cursor, limit: LIMITS.pageItems });
    missions.push(...page.entries.map(({ mission }) => mission));
    cursor = page.cursor;
    more = cursor !== undefined && page.entries.length > 0;
  }
  return missions;
}

async function newestLogged(
  { hall, info }: Agent,
  memory: CheckpointMemory,
  count: number,
): Promise<MissionId[]> {
  const { size } = await witness(hall, info.key, memory);
  const missions: MissionId[] = [];
  for (let from = Math.max(0, size - count); from < size;) {
    const limit = Math.min(size - from, LIMITS.pageItems);
    const { entries } = await hall.query("log.entries", { from, limit });
    if (entries.length === 0) {
      throw badEvidence(`entry ${from}`, "The hall withholds a receipt of its log.");
    }
    missions.push(...entries.map((entry) => openReceipt(entry).predicate.mission));
    from += entries.length;
  }
  return missions.reverse();
}
