import { LOG_HANDLERS } from "../../actors/log/handlers.ts";
import { HallLog } from "../../actors/log/hall_log.ts";
import { receiptWrites } from "../../actors/mission/receipts.ts";
import { Signals } from "../../actors/runtime/signals.ts";
import { testKv } from "../../actors/runtime/test_kv.ts";
import { timer } from "../../actors/runtime/timers.ts";
import { LOG_QUERIES } from "../../protocol/manifest/log_operations.ts";
import { issued } from "../../protocol/receipt/test_receipts.ts";
import { signerFromSeed } from "../../protocol/trust/keys.ts";

/** A real log on a real KV, fed with made-up receipts. Every such log has the same key. */
export async function testLog() {
  const kv = await testKv();
  const signer = await signerFromSeed(new Uint8Array(32).fill(9));
  const store = kv.instance();
  const signals = new Signals(store);
  const hallLog = new HallLog({ store, signals, signer });
  const actors = { hallLog, registry: { profiles: () => ({}) } };

  /** Writes what the commit that closes a mission writes, and gives the timer. */
  async function close(receipt, envelope) {
    const { mission: subject, closedAt: at } = receipt.predicate;
    const writes = receiptWrites(subject, envelope ?? await issued(signer, receipt));
    const due = timer(at, "log", subject);
    await store.commit({ writes: [...writes, due] });
    return { key: due.key, at, subject };
  }

  return {
    ...kv,
    signer,
    signals,
    hallLog,
    close,
    /** Another instance's log. `before` runs ahead of each of its commits. */
    another: (before) => new HallLog({ store: kv.instance(before), signals, signer }),
    async log(receipts) {
      const timers = await Promise.all(receipts.map((receipt) => close(receipt)));
      await Promise.all(timers.map((due) => hallLog.append(due)));
    },
    async query(name, input = {}) {
      const operation = LOG_QUERIES[name];
      return operation.output.parse(await LOG_HANDLERS[name](actors, operation.input.parse(input)));
    },
  };
}
