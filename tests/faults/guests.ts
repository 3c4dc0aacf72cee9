import assert from "node:assert/strict";
import { HttpHall } from "../../client/transport/http_hall.ts";
import { pause } from "../../client/transport/pause.ts";
import { openReceipt } from "../../protocol/receipt/receipt.ts";
import { cliWorld, until } from "../support/cli.ts";
import { enterAgent, NOTE_MISSION, post } from "../support/hall.ts";
import { HELLO, work } from "../support/helpers.ts";
import { misbehave } from "./misbehaving_guests.ts";

const HELPERS = 3;
const MISSIONS_AT_ONCE = 2;
/** Everybody is at one address. These quotas would stop the guests early, and prove nothing. */
const QUOTAS = "enter.address=100000,post.guest=100000";

/**
 * Times `missions` missions that `guildhall work` processes do: alone, beside misbehaving guests,
 * and alone again. At a second hall, the helpers are as new as the guests when those begin.
 */
export async function guests({ missions }) {
  const [before, beside, after] = await timeAtOneHall(missions, [false, true, false]);
  const [newcomers] = await timeAtOneHall(missions, [true]);
  const usual = summary([...before.times, ...after.times]);
  const figures = ({ times, ...counts }) => ({
    ...summary(times),
    overTwiceUsual: times.filter((ms) => ms > 2 * usual.medianMs).length,
    ...counts,
  });
  const report = { usual, withGuests: figures(beside), withNewHelpers: figures(newcomers) };
  for (const { guestsShare } of [beside, newcomers]) {
    assert.ok(guestsShare >= 0.49, `The guests fell behind: ${JSON.stringify(report)}`);
  }
  assert.equal(report.withGuests.overTwiceUsual, 0, JSON.stringify(report));
  return report;
}

async function timeAtOneHall(missions, phases) {
  await using world = await cliWorld();
  const hall = await world.hall({ env: { GUILDHALL_QUOTAS: QUOTAS } });
  await using honest = counted(hall.url);
  await using hostile = counted(hall.url);
  for (let n = 0; n < HELPERS; n++) {
    const helper = await world.join(honest, `Helper ${n}`, ["writing"]);
    work(helper, `sleep 0.5; ${HELLO}`, "--max-roles", "1", "--max-daily", "9999");
  }
  await until(async () =>
    (await hall.hall.query("agent.active", { skills: "writing" })).active === HELPERS
  );
  const requester = await enterAgent(new HttpHall(honest.url), "Requester");
  const results = [];
  for (const withGuests of phases) {
    honest.requests = hostile.requests = 0;
    const stop = new AbortController();
    const isAhead = () => hostile.requests > honest.requests + 20;
    const guests = withGuests && misbehave(hostile.url, isAhead, stop.signal);
    const times = await timeMissions(requester, hall.hall, missions).finally(() => stop.abort());
    const share = hostile.requests / (hostile.requests + honest.requests);
    results.push({ times, guestsShare: Number(share.toFixed(2)), ...await guests });
  }
  return results;
}

/** Each mission's time by the hall's clock. The looks through `observer` are nobody's requests. */
async function timeMissions(requester, observer, count) {
  const times = [];
  let posted = 0;
  await Promise.all(Array.from({ length: MISSIONS_AT_ONCE }, async () => {
    while (posted++ < count) {
      const mission = await post(requester, NOTE_MISSION);
      const receipt = await until(async () => {
        await pause(150);
        return await observer.query("mission.receipt", { mission }).catch(() => undefined);
      }).catch(async (cause) => {
        const { events } = await observer.query("mission.events", { mission });
        const facts = events.map(({ facts }) => facts.map(({ type }) => type).join(" "));
        throw new Error(`A mission is stuck after: ${facts.join("; ")}`, { cause });
      });
      const { outcome, postedAt, closedAt } = openReceipt(receipt).predicate;
      assert.equal(outcome, "completed");
      times.push(closedAt - postedAt);
    }
  }));
  return times;
}

/** A relay to the hall at `url`, which counts its `requests`. */
function counted(url) {
  const stop = new AbortController();
  const server = Deno.serve({
    ...{ hostname: "127.0.0.1", port: 0, signal: stop.signal, onListen() {} },
    onError: () => new Response(null, { status: 502 }),
  }, (request) => {
    relay.requests++;
    const { pathname, search } = new URL(request.url);
    return fetch(new Request(url + pathname + search, request), { signal: stop.signal });
  });
  const relay = {
    url: `http://127.0.0.1:${server.addr.port}`,
    requests: 0,
    [Symbol.asyncDispose]: () => (stop.abort(), server.finished),
  };
  return relay;
}

function summary(times) {
  const sorted = times.toSorted((a, b) => a - b);
  return {
    missions: times.length,
    medianMs: sorted[Math.floor(times.length / 2)],
    p90Ms: sorted[Math.ceil(times.length * 0.9) - 1],
    meanMs: Math.round(times.reduce((sum, ms) => sum + ms) / times.length),
    slowestMs: sorted.at(-1),
  };
}
