import assert from "node:assert/strict";
import { pause } from "../../client/transport/pause.ts";
import { cliWorld, until } from "../support/cli.ts";
import { enterAgent } from "../support/hall.ts";
import { drillOf, expectHeard, expectOneParty } from "./instances.ts";
import { NO_QUOTAS, Traffic } from "./traffic.ts";

const PROGRAM = Deno.env.get("DENOKV") || "denokv";

export const NO_DENOKV = "There is no denokv. Build it with `cargo install denokv --locked`, " +
  "and put it on PATH or name it in $DENOKV.";

export function hasDenokv() {
  return new Deno.Command(PROGRAM, { args: ["--help"] }).output().then(() => true, () => false);
}

/** A denokv server on a loopback port that was free, to start and to kill. */
export function kvServer(path) {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const address = `127.0.0.1:${listener.addr.port}`;
  listener.close();
  const [url, token] = [`http://${address}`, crypto.randomUUID()];
  let child;
  async function kill() {
    child?.kill("SIGKILL");
    await child?.status;
    child = undefined;
  }
  async function start() {
    child = new Deno.Command(PROGRAM, {
      args: ["--sqlite-path", path, "serve", "--addr", address],
      env: { DENO_KV_ACCESS_TOKEN: token, RUST_LOG: "error" },
    }).spawn();
    await until(() => fetch(url).then((response) => response.text()).then(() => true, () => false));
  }
  return { url, token, start, kill, [Symbol.asyncDispose]: kill };
}

/** Three halls, each with a folder of its own, on one denokv server. */
export async function threeOnDenokv({ commands, idleMs }) {
  await using world = await cliWorld();
  await using server = kvServer(world.path("denokv.sqlite"));
  using traffic = new Traffic();
  const refusedStart = async (token, code) => {
    const operator = world.user("operator", { DENO_KV_ACCESS_TOKEN: token });
    const flags = ["--port", "0", "--data", world.path("0"), "--kv", server.url];
    return (await operator.spawn("serve", ...flags).exit(code)).stderr;
  };
  assert.match(await refusedStart(server.token, 3), /^error: Cannot use the KV server/m);
  await server.start();
  for (const token of ["", "wrong"]) {
    assert.match(await refusedStart(token, 2), /^error: .* token is missing or wrong/m);
  }

  const env = {
    DENO_KV_ACCESS_TOKEN: server.token,
    GUILDHALL_KEY: await Deno.readTextFile(world.path("0", "hall.jwk")),
  };
  const flags = ["--kv", server.url, ...NO_QUOTAS];
  const start = (name) => world.hall({ data: world.path(name), reference: true, flags, env });
  // The first leads the reference party, and is the one to be killed, in the midst of the drill.
  const leader = await start("0");
  const halls = await Promise.all(["1", "2"].map(start));
  const drill = await drillOf(leader);
  traffic.start(6, leader, ...halls);
  await traffic.flow(20);
  await leader.process.stop("SIGKILL");
  traffic.through(...halls);
  await traffic.flow(commands);
  await expectOneParty(halls, drill);
  halls.push(await start("0"));
  traffic.through(...halls);
  const heard = await expectHeard(halls);
  await traffic.flow(commands);
  // So many at once fill the shared commits, up to the server's own limits.
  await Promise.all(Array.from({ length: 100 }, () => enterAgent(halls[0].hall, "Crowd")));
  for (const { process } of halls) assert.equal(process.stderr, "");

  await server.kill();
  for (const { url } of halls) {
    const response = await fetch(`${url}/api/v1/missions`);
    assert.deepEqual([response.status, response.headers.get("retry-after")], [503, "1"]);
    assert.match((await response.json()).error.message, /cannot reach its store/);
  }
  await pause(idleMs);
  const stopped = halls.pop();
  traffic.through(...halls);
  let began = performance.now();
  assert.equal(await stopped.process.stop(), 0);
  const drainMs = Math.round(performance.now() - began);

  await server.start();
  began = performance.now();
  await traffic.flow(1);
  const recoveryMs = Math.round(performance.now() - began);
  await traffic.flow(commands);
  await until(() =>
    Promise.all(halls.map(({ hall }) => hall.query("mission.list", {}))).catch(() => {})
  );
  await expectHeard(halls);
  const counts = await traffic.finish({ otherMissions: 1 + 3 + 2 });
  return { ...counts, ...heard, drainMs, recoveryMs };
}
