import assert from "node:assert/strict";
import { consentDue, settle } from "../../client/settlement/coordinator.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { as, testHall } from "../support/hall.ts";
import { read } from "../support/pages.ts";
import { releaseDue, testSites } from "../support/sites.ts";

Deno.test("a page never reads a site's silence as nothing having happened", async () => {
  await using hall = await testHall({ webmcp: { off: true } });
  await using sites = await testSites();
  const requester = await hall.agent("Requester");
  const id = await releaseDue(hall, sites, requester, await hall.agent("Helper", ["writing"]));
  const page = () => read(`${hall.url}/missions/${id}`);
  const waiting = await page();
  assert.match(waiting.part("outcome"), /^Waiting for consent/);
  assert.doesNotMatch(waiting.headers.get("content-security-policy"), /frame-src/, "WebMCP is off");

  const moves = await as(requester, id);
  const silent = { call: () => Promise.reject(new Error("No answer")) };
  const { signal } = new AbortController();
  await settle(moves, consentDue(moves), { sites: silent, signal, retryMs: 0 });
  assert.match((await page()).part("outcome"), /^Not finished.*in doubt/);

  await hall.pass(LIMITS.leaseMs);
  await (await as(requester, id)).cancel();
  const closed = await page();
  assert.match(closed.part("outcome"), /^In doubt/);
  assert.match(closed.part("settlement"), /no answer to reserve/);
  assert.match(closed.part("journal"), /version: reserve event \d+no answer/);
  assert.match(closed.part("story"), /consented to the plan.*turned the settlement round/);
  assert.match(closed.part("receipt"), /SettlementIn doubt.*100 of 100 to Helper/);
});
