import { LIMITS } from "../../protocol/limits.ts";
import { openReceipt } from "../../protocol/receipt/receipt.ts";
import { busy, type Store, unchanged } from "../runtime/store.ts";
import { Batch } from "./batch.ts";
import { ReputationIndex } from "./reputation_index.ts";
import { headWrite, type StoredLog } from "./stored_log.ts";

/** The newest edition that anyone has begun. */
const EDITION_KEY = ["log", "edition"];

/**
 * Folds the log into a new edition of the reputation index, changes over once that has caught up,
 * and deletes the old ones. The hall serves and appends meanwhile, and a crash harms nothing.
 * Throws `busy` if a later rebuilding takes over.
 */
export async function rebuildReputation(store: Store, log: StoredLog): Promise<void> {
  const edition = await store.transact(async () => {
    const last = await store.get<number>(EDITION_KEY);
    const value = (last.value ?? 0) + 1;
    return { checks: [unchanged(last)], writes: [{ key: EDITION_KEY, value }], result: value };
  });
  const index = new ReputationIndex(store, edition);
  for (let folded = 0, isLive = false; !isLive;) {
    const claim = await store.get<number>(EDITION_KEY);
    if (claim.value !== edition) throw busy("A later rebuilding of the rankings has taken over.");
    const { head, check } = await log.head();
    const batch = new Batch(store);
    let next = folded;
    const end = Math.min(head.tree.size, folded + LIMITS.pageItems);
    for (const envelope of await log.entries(folded, end)) {
      if (!batch.take(await index.writesFor(batch, openReceipt(envelope), next))) break;
      next++;
    }
    const { writes } = batch;
    const checks = [unchanged(claim)];
    if (writes.length > 0 && !await store.commit({ checks, writes })) continue;
    folded = next;
    isLive = folded === head.tree.size &&
      await store.commit({ checks: [...checks, check], writes: [headWrite({ ...head, edition })] });
  }
  await index.deleteOlder();
}
