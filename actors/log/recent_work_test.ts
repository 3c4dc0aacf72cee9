import assert from "node:assert/strict";
import { statsOf, statsOfHoldings } from "../../protocol/receipt/stats.ts";
import { variedReceipts } from "../../protocol/receipt/test_receipts.ts";
import { testLog } from "../../tests/support/hall_log.ts";
import { RecentWork } from "./recent_work.ts";
import { StoredLog } from "./stored_log.ts";

Deno.test("stats follow the log's newest receipts, however far it has grown", async () => {
  await using hall = await testLog();
  const recent = new RecentWork(new StoredLog(hall.instance()), 5);
  const all = variedReceipts(20);
  let size = 0;
  for (const grown of [0, 3, 7, 7, 20]) {
    for (; size < grown; size++) await hall.log([all[size]]);
    const newest = all.slice(Math.max(0, size - 5), size);
    for (const { holdings, ...read } of await Promise.all([recent.read(), recent.read()])) {
      assert.deepEqual(statsOfHoldings(holdings, "helper"), statsOf(newest, "helper"));
      assert.deepEqual(read, { receipts: newest.length, olderReceipts: size - newest.length });
    }
  }

  const { rows, total } = statsOf(all, "helper");
  const page = await hall.query("ranking.stats", { limit: 2 });
  assert.deepEqual([page.rows, page.total, page.moreRows], [
    rows.slice(0, 2),
    total,
    rows.length - 2,
  ]);
  const { key: _, ...inData } = statsOf(all, "skill").rows.find(({ key }) => key === "data");
  assert.deepEqual((await hall.query("ranking.stats", { skill: "Data" })).total, inData);
});
