import type { MissionId } from "../../protocol/mission/names.ts";
import { openReceipt, type Receipt } from "../../protocol/receipt/receipt.ts";
import { signCheckpoint } from "../../protocol/trust/checkpoint.ts";
import { headOf } from "../../protocol/trust/merkle.ts";
import type { Envelope } from "../../protocol/trust/signing.ts";
import type { Context } from "../context.ts";
import type { Transaction } from "../runtime/commits.ts";
import { Batch } from "./batch.ts";
import { ReputationIndex } from "./reputation_index.ts";
import { headWrite, type StoredLog, withLeaf } from "./stored_log.ts";

const BATCH_RECEIPTS = 32;

interface Waiting {
  readonly mission: MissionId;
  readonly envelope: Envelope;
  readonly receipt: Receipt;
  readonly timerKey: Deno.KvKey;
  resolve(): void;
  reject(error: unknown): void;
}

/**
 * Appends the receipts that are waiting, many to a commit. A commit checks the log's head, which
 * was read before all else, so it fails if another instance has logged anything meanwhile.
 */
export class Appender {
  readonly #queue: Waiting[] = [];
  #flushing = false;

  constructor(private readonly context: Context, private readonly log: StoredLog) {}

  /** Resolves once the receipt is durably in the log, now or from before, and the timer is gone. */
  append(mission: MissionId, envelope: Envelope, timerKey: Deno.KvKey): Promise<void> {
    return new Promise((resolve, reject) => {
      const receipt = openReceipt(envelope);
      this.#queue.push({ mission, envelope, receipt, timerKey, resolve, reject });
      if (!this.#flushing) this.#flush();
    });
  }

  async #flush(): Promise<void> {
    const { store, signals } = this.context;
    this.#flushing = true;
    while (this.#queue.length > 0) {
      try {
        const { taken, logged } = await store.transact(() => this.#prepare());
        if (logged.length > 0) signals.announce(["log", ...logged.map((id) => `mission ${id}`)]);
        for (const { resolve } of this.#queue.splice(0, taken)) resolve();
      } catch (error) {
        // Their timers stay, and fire again.
        for (const { reject } of this.#queue.splice(0, BATCH_RECEIPTS)) reject(error);
      }
    }
    this.#flushing = false;
  }

  async #prepare(): Promise<Transaction & { result: { taken: number; logged: MissionId[] } }> {
    const { store, signer } = this.context;
    const waiting = this.#queue.slice(0, BATCH_RECEIPTS);
    const { head, check, areLogged } = await this.log.head(waiting.map(({ mission }) => mission));
    const reputation = new ReputationIndex(store, head.edition);
    const batch = new Batch(store);
    const result = { taken: 0, logged: [] as MissionId[] };
    let { tree } = head;
    for (const [at, { mission, envelope, receipt, timerKey }] of waiting.entries()) {
      if (!areLogged[at] && !result.logged.includes(mission)) {
        const leaf = withLeaf(tree, mission, envelope);
        const credit = await reputation.writesFor(batch, receipt, tree.size);
        if (!batch.take([...leaf.writes, ...credit, { key: timerKey }])) break;
        tree = leaf.tree;
        result.logged.push(mission);
      } else if (!batch.take([{ key: timerKey }])) break;
      result.taken++;
    }
    if (result.logged.length === 0) return { writes: batch.writes, result };
    const checkpoint = await signCheckpoint(signer, headOf(tree));
    const writes = [...batch.writes, headWrite({ ...head, tree, checkpoint })];
    return { checks: [check], writes, result };
  }
}
