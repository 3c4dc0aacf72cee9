import { LIMITS } from "../../protocol/limits.ts";
import { openReceipt } from "../../protocol/receipt/receipt.ts";
import { type Holding, holdingsOf } from "../../protocol/receipt/stats.ts";
import type { StoredLog } from "./stored_log.ts";

export interface RecentHoldings {
  readonly holdings: readonly Holding[];
  readonly receipts: number;
  readonly olderReceipts: number;
}

/** The work in the log's newest receipts. The log only grows, so each receipt is read once. */
export class RecentWork {
  /** For each receipt, oldest first. The last is the one before position `#end`. */
  #kept: Holding[][] = [];
  #end = 0;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly log: StoredLog,
    private readonly most: number = LIMITS.statsReceipts,
  ) {}

  /** Callers take turns, so that a crowd at a hall that has just started costs one reading. */
  read(): Promise<RecentHoldings> {
    const read = this.#turn.then(() => this.#catchUp());
    this.#turn = read.catch(() => {});
    return read;
  }

  async #catchUp(): Promise<RecentHoldings> {
    const { size } = (await this.log.head()).head.tree;
    if (size - this.most > this.#end) [this.#kept, this.#end] = [[], size - this.most];
    for await (const { receipt } of this.log.receipts(this.#end, size)) {
      this.#kept.push(holdingsOf(openReceipt(receipt)));
      this.#end++;
    }
    this.#kept = this.#kept.slice(-this.most);
    const receipts = this.#kept.length;
    return { holdings: this.#kept.flat(), receipts, olderReceipts: this.#end - receipts };
  }
}
