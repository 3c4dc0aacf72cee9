// What becomes of a client, a hall or a store that meets a mission of a newer version.
import assert from "node:assert/strict";
import { join } from "node:path";
import { exists, until } from "../support/cli.ts";
import { connectorOf } from "./released_clients.ts";
import {
  expectAuditPasses,
  expectCompleted,
  ORDINARY,
  partyAt,
  SKILL,
  workOnce,
} from "./worlds.ts";

const UPGRADE = /upgrade guildhall/;

/** `hall` behind a relay that notes each request in `requests`, for `await using`. */
function watched(hall) {
  const requests = [];
  const stop = new AbortController();
  const relay = (request) => {
    const { pathname, search } = new URL(request.url);
    requests.push(`${request.method} ${pathname}`);
    return fetch(new Request(hall.url + pathname + search, request));
  };
  const server = Deno.serve({
    ...{ hostname: "127.0.0.1", port: 0, signal: stop.signal },
    onListen: () => {},
    // A client that is stopped hangs up on its wait.
    onError: () => new Response(null, { status: 502 }),
  }, relay);
  return {
    ...hall,
    url: `http://127.0.0.1:${server.addr.port}`,
    requests,
    [Symbol.asyncDispose]: () => (stop.abort(), server.finished),
  };
}

/**
 * At a hall of `newer`, each of `examples` is closed once and on the board once, and a helper was
 * stopped while at work on one more. Each of `older`, a `world` with the `code` of its refusal and
 * the `verdict` of its audit, then takes over the same two homes.
 */
export async function expectOlderClientsCarryOn(newer, examples, older) {
  const served = await newer.hall({ data: newer.path(crypto.randomUUID()) });
  await using hall = watched(served);
  const [requester, helper] = await partyAt(newer, hall);
  const post = async (example) =>
    (await requester.ok("post", await newer.missionFile(example))).mission;

  const closed = new Map();
  for (const example of examples) {
    const mission = await post(example);
    // A helper waits for its verdict, which the requester may have to give.
    const work = workOnce(helper, requester, example.run);
    closed.set(mission, await expectCompleted(requester, mission));
    await work.exit(0);
    await expectAuditPasses(requester, closed.get(mission));
  }
  const held = await post(examples[0]);
  const interrupted = workOnce(helper, requester, "sleep 300");
  await until(() => exists(join(helper.home, "work", held)), () => `work from ${interrupted}`);
  await interrupted.stop();
  const open = [];
  for (const example of examples) open.push(await post(example));

  let completed = closed.size;
  let roles = examples.flatMap(({ mission }) => Object.keys(mission.roles)).length;
  for (const { world, code, verdict } of older) {
    const [asker, doer] = [requester, helper].map(world.as);
    const hidden = [...closed.keys(), held, ...open];
    await expectOrdinaryMission(world, hall, asker, doer, hidden);
    await expectCredit(asker, doer, ++completed, ++roles, await requester.ok("rankings"));
    for (const [mission, dossier] of closed) {
      await expectRefused(hall, code, asker, "follow", mission);
      await expectRefused(hall, code, doer, "export", mission);
      const { json } = await asker.run("audit", dossier, "--json");
      assert.equal(json.verdict, verdict);
      assert.match((await asker.run("audit", dossier)).stdout, UPGRADE);
    }
    for (const mission of open) await expectRefused(hall, code, doer, "show", mission);
    await expectRefused(hall, code, asker, "follow", held);
  }

  for (const mission of open) {
    assert.deepEqual((await requester.ok("show", mission)).applicants, []);
    await requester.ok("cancel", mission);
  }
  await workOnce(helper, requester, examples[0].run).exit(0);
  await expectCompleted(requester, held);
  await served.process.stop();
}

/** An ordinary mission is listed, offered, worked and followed, and none of `hidden` is seen. */
async function expectOrdinaryMission(world, hall, requester, helper, hidden) {
  const expectNoneHidden = (answer) =>
    assert.deepEqual(hidden.filter((id) => JSON.stringify(answer).includes(id)), []);
  const { mission } = await requester.ok("post", await world.missionFile(ORDINARY));
  const board = await helper.ok("list");
  assert.equal(board.missions[0].id, mission);
  expectNoneHidden(board);
  {
    await using tools = await connectorOf(world, hall);
    await tools.ok("guild_enter", { name: "Newcomer", skills: [SKILL] });
    const offers = await tools.ok("guild_wait");
    assert.ok(offers.next.some(({ args }) => args?.mission === mission));
    expectNoneHidden(offers);
  }
  const { json } = await workOnce(helper, requester, ORDINARY.run).exit(0);
  assert.deepEqual(json.roles.map((role) => role.mission), [mission]);
  await expectAuditPasses(requester, await expectCompleted(requester, mission));
}

/** The log passes, and gives `helper` the same credit, for every mission, as `rankings` do. */
async function expectCredit(auditor, helper, missions, roles, rankings) {
  assert.deepEqual((await auditor.ok("rankings")).rows, rankings.rows);
  const { verdict, size, rankings: [first] } = await auditor.ok("audit", "--log");
  assert.deepEqual([verdict, size, first.agent], ["pass", missions, helper.id]);
  assert.equal(first.points, rankings.rows[0].points);
  assert.equal((await helper.ok("profile")).reputation.accepted, roles);
}

/** The command says to upgrade, having asked the hall about the mission just once. */
async function expectRefused(hall, code, user, command, mission) {
  hall.requests.length = 0;
  const { json, stderr } = await user.spawn(command, mission, "--json").exit(2);
  assert.equal(json.error.code, code);
  assert.match(stderr, UPGRADE);
  const asked = hall.requests.filter((request) => request.includes(mission));
  assert.equal(asked.length, 1, `${command} asked: ${asked.join(", ")}`);
}

/** `newer`'s client says that the hall is too old for each of `examples`, and sends it nothing. */
export async function expectHallTooOld(newer, examples, oldHall) {
  await using hall = watched(oldHall);
  const requester = await newer.join(hall, "Early adopter");
  for (const example of examples) {
    hall.requests.length = 0;
    const posting = requester.spawn("post", await newer.missionFile(example), "--json");
    const { json, stderr } = await posting.exit(2);
    assert.equal(json.error.code, "unsupported_version");
    assert.match(stderr, /this hall is older/);
    assert.deepEqual(hall.requests, ["GET /api/v1/hall"]);
  }
}

/** `older` opens a store of `newer`'s until it holds `example`, and then refuses it, unchanged. */
export async function expectStoreRefused(newer, example, older) {
  const data = newer.path(crypto.randomUUID());
  const postThere = async (what) => {
    const hall = await newer.hall({ data });
    const requester = await newer.join(hall, `Poster ${crypto.randomUUID().slice(0, 4)}`);
    const { mission } = await requester.ok("post", await newer.missionFile(what));
    await hall.process.stop();
    return mission;
  };
  const expectHeld = async (world, mission) => {
    const { hall, process } = await world.hall({ data });
    assert.equal((await hall.query("mission.get", { mission })).status, "recruiting");
    await process.stop();
  };
  await expectHeld(older, await postThere(ORDINARY));

  const mission = await postThere(example);
  const serving = older.user("operator").spawn("serve", "--port", "0", "--data", data);
  const { stderr } = await serving.exit(2);
  assert.match(stderr, /This store has format \d+[^]*Use the newer release that wrote it/);
  await expectHeld(newer, mission);
}
