import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { ROOT } from "../../packaging/layout.ts";
import { cliWorld } from "../support/cli.ts";
import { kvServer } from "./denokv.ts";
import { NO_QUOTAS, Traffic } from "./traffic.ts";

const RELEASED = fileURLToPath(new URL("fixtures/format_1", ROOT));

/** A hall in mid-mission moves to a denokv server and back, and its log audits in each place. */
export async function move({ commands }) {
  await using world = await cliWorld();
  await using server = kvServer(world.path("denokv.sqlite"));
  await server.start();
  const env = { DENO_KV_ACCESS_TOKEN: server.token };
  const operator = world.user("operator", env);
  const onServer = ["--data", world.path("server"), "--kv", server.url];
  const refusal = async (...args) => (await operator.run(...args, "--json")).json.error?.message;
  using traffic = new Traffic();

  let hall = await world.hall({ flags: NO_QUOTAS });
  const { port } = hall;
  // It remembers each checkpoint, so a log that did not grow out of the last would fail.
  const auditor = await world.join(hall, "Auditor");
  const sizes = [];
  async function workAndAudit() {
    await traffic.flow(commands);
    const { verdict, size } = await auditor.ok("audit", "--log");
    assert.ok(verdict === "pass" && size > (sizes.at(-1) ?? 0), `${verdict} at ${size}`);
    sizes.push(size);
  }
  async function moveHall(file, from, to) {
    assert.deepEqual([await hall.process.stop(), hall.process.stderr], [0, ""]);
    const made = await operator.ok("backup", file, "--with-key", ...from);
    assert.deepEqual((await operator.ok("restore", file, ...to)).log, made.log);
    hall = await world.hall({ port, data: to[1], flags: [...to.slice(2), ...NO_QUOTAS], env });
    await workAndAudit();
  }

  traffic.start(3, hall);
  await workAndAudit();
  await moveHall("there.backup", ["--data", hall.data], onServer);
  assert.match(await refusal("restore", "there.backup", ...onServer), /is not empty/);
  assert.match(await refusal("backup", "busy.backup", ...onServer), /changed during each/);
  await backUpRunning(world, operator, onServer, traffic);
  await moveHall("back.backup", onServer, ["--data", world.path("back")]);
  const counts = await traffic.finish();
  await releasedBackup(world);
  return { ...counts, sizes };
}

/** A backup that pauses a busy hall has every command that was acknowledged before it began. */
async function backUpRunning(world, operator, onServer, traffic) {
  const acknowledged = [...traffic.hall.commands];
  await operator.ok("backup", "paused.backup", "--pause", "--with-key", ...onServer);
  assert.match([...traffic.hall.refusals.keys()].join(), /while it is backed up/);
  await traffic.flow(10);
  await operator.ok("restore", "paused.backup", "--data", world.path("copy"));
  const copy = await world.hall({ data: world.path("copy"), flags: NO_QUOTAS });
  for (const { input, acknowledgement } of acknowledged) {
    const again = await copy.hall.send("mission.send", input);
    assert.deepEqual(again.acknowledgement, acknowledgement);
  }
  assert.equal((await (await world.join(copy, "Checker")).ok("audit", "--log")).verdict, "pass");
  assert.deepEqual([await copy.process.stop(), copy.process.stderr], [0, ""]);
}

/** The first release's backup restores to a server, and an idle hall is backed up while it runs. */
async function releasedBackup(world) {
  await using server = kvServer(world.path("released.sqlite"));
  await server.start();
  const env = {
    DENO_KV_ACCESS_TOKEN: server.token,
    GUILDHALL_KV: server.url,
    GUILDHALL_KEY: await Deno.readTextFile(`${RELEASED}/hall/hall.jwk`),
  };
  const operator = world.user("operator", env);
  const { log } = await operator.ok("restore", `${RELEASED}/hall.backup`);
  const hall = await world.hall({ data: world.path("released"), env });
  const { verdict, size } = await (await world.join(hall, "Reader")).ok("audit", "--log");
  assert.ok(verdict === "pass" && size >= log.size && log.size > 0);
  assert.ok((await operator.ok("backup", "idle.backup")).log.size >= size);
  await hall.process.stop();
}
