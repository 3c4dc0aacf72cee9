import assert from "node:assert/strict";
import { MOST_AT_ONCE } from "../../actors/api/door.ts";
import { busy } from "../../actors/runtime/store.ts";
import { streamOf } from "../../routes/(_shared)/http.ts";
import { paced } from "../../routes/(_shared)/paced.ts";
import { MemoryBudget } from "../../routes/(_shared)/memory_budget.ts";
import { cliWorld } from "../support/cli.ts";
import { as, NOTE_MISSION, post, testHall } from "../support/hall.ts";
import { postLarge, SlowPeers } from "./peers.ts";

const times = (length, make) => Array.from({ length }, make);

Deno.test("an instance takes on only so many calls at once, and counts waits apart", async () => {
  await using t = await testHall();
  const door = t.instance.door("local");
  const { id: agent } = await t.agent("Waiter");
  const calls = times(MOST_AT_ONCE.calls, () => door.query("agent.get", { agent }));
  const wait = door.query("agent.wait", { agent, timeoutMs: 0 });
  await assert.rejects(door.query("agent.get", { agent }), { code: "busy", retryAfterMs: 500 });
  await Promise.all([wait, ...calls]);
  assert.equal((await door.query("agent.get", { agent })).id, agent);
});

Deno.test("an instance keeps only so many waits and streams open, whatever its quotas", async () => {
  await using t = await testHall();
  const door = t.instance.door("local");
  const requester = await t.agent("Requester");
  const id = await post(requester, NOTE_MISSION);
  const streams = [];
  const open = () => {
    streams.push(door.watch(id, 0, new AbortController().signal)[Symbol.asyncIterator]());
    return streams.at(-1).next();
  };
  while (streams.length < MOST_AT_ONCE.waits) await Promise.all(times(1000, open));
  await assert.rejects(open(), { code: "busy" });
  const wait = () => door.query("agent.wait", { agent: requester.id, timeoutMs: 0 });
  await assert.rejects(wait(), { code: "busy" });

  // They are far more than a mailbox holds, and one event wakes them all.
  const nexts = streams.slice(0, 1000).map((stream) => stream.next());
  await (await as(requester, id)).cancel();
  for (const { value } of await Promise.all(nexts)) assert.equal(value.seq, 1);
  await Promise.all(streams.map((stream) => stream.return()));
  await wait();
});

Deno.test("stalled downloads keep nobody from the file, and one that is removed meanwhile breaks off", async () => {
  await using t = await testHall();
  const requester = await t.agent("Requester");
  const { id, digest, content, path } = await postLarge(requester, 6_000_000);
  using peers = new SlowPeers(t);
  // Whole, these would be more than all the room that there is.
  assert.deepEqual(await Promise.all(times(12, () => peers.read(path))), times(12, () => 200));
  const whole = await t.hall.file(id, digest);
  assert.ok(whole.length === content.length && whole.every((byte, at) => byte === content[at]));

  const { pieces } = await t.instance.door("local").download(id, digest);
  await requester.remove(id, digest);
  await assert.rejects(Array.fromAsync(pieces), { code: "not_found" });
});

Deno.test("a download that breaks off is an error to its reader, and never a shorter file", async () => {
  async function* pieces() {
    yield new Uint8Array(100_000);
    throw busy("No room.");
  }
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (_, info) => {
    const headers = { "content-length": "200000" };
    return paced(new Response(streamOf(pieces()), { headers }), new MemoryBudget().hold(info));
  });
  const url = `http://127.0.0.1:${server.addr.port}`;
  const signal = AbortSignal.timeout(60_000);
  await assert.rejects(fetch(url, { signal }).then((response) => response.bytes()), TypeError);
});

Deno.test("`--kv` says at the start that the token is wrong, or that this is no KV server", async () => {
  await using world = await cliWorld();
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    ({ url }) => new Response("No.", { status: url.endsWith("/kv") ? 401 : 404 }),
  );
  const operator = world.user("operator", { DENO_KV_ACCESS_TOKEN: "guess" });
  const start = (path) =>
    operator.spawn("serve", "--port", "0", "--kv", `http://127.0.0.1:${server.addr.port}${path}`);
  assert.match((await start("/kv").exit(2)).stderr, /^error: .* token is missing or wrong/);
  assert.match((await start("/other").exit(3)).stderr, /^error: Cannot use the KV server/);
});
