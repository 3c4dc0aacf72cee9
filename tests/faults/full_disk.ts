import assert from "node:assert/strict";
import { join } from "node:path";
import { pause } from "../../client/transport/pause.ts";
import { cliWorld, ROOT } from "../support/cli.ts";
import { enterAgent } from "../support/hall.ts";
import { cpuMs } from "./processes.ts";
import { NO_QUOTAS, Traffic } from "./traffic.ts";

const DISK_BYTES = 64 * 2 ** 20;

/** Runs this file again under bubblewrap, where a folder is a small tmpfs. */
export async function fullDisk({ idleMs }) {
  await using world = await cliWorld();
  const { success, stdout, stderr } = await new Deno.Command("bwrap", {
    args: [
      ...["--die-with-parent", "--unshare-user", "--dev-bind", "/", "/"],
      ...["--size", String(DISK_BYTES), "--tmpfs", world.folder],
      ...[Deno.execPath(), "run", "-A", "--config", join(ROOT, "deno.json")],
      ...[import.meta.filename, world.folder, String(idleMs)],
    ],
  }).output();
  assert.ok(success, new TextDecoder().decode(stderr));
  return JSON.parse(new TextDecoder().decode(stdout));
}

/** Takes all the room on `disk`, and gives the way to return it. */
async function fill(disk) {
  const path = join(disk, "ballast");
  await assert.rejects(Deno.writeFile(path, new Uint8Array(DISK_BYTES)), /No space left/);
  return () => Deno.remove(path);
}

async function onSmallDisk(disk, idleMs) {
  await using world = await cliWorld();
  using traffic = new Traffic();
  const settings = { data: join(disk, "hall"), flags: NO_QUOTAS };
  let hall = await world.hall(settings);
  const waiter = await enterAgent(hall.hall, "Waiter", ["writing"]);
  traffic.start(3, hall);
  await traffic.flow(30);

  const refusals = () => [...traffic.hall.refusals.values()].reduce((a, b) => a + b, 0);
  async function expectOnlyReads() {
    const before = refusals();
    await traffic.until(() => refusals() > before + 30, "writes to be refused");
    for (const message of traffic.hall.refusals.keys()) assert.match(message, /disk is full/);

    const [mission] = traffic.missions;
    const { input, acknowledgement } = traffic.hall.commands[0];
    const again = await hall.hall.send("mission.send", input);
    assert.deepEqual(again.acknowledgement, acknowledgement);
    await hall.hall.file(
      input.command.payload.mission,
      input.command.payload.body.terms.posting.digest,
    );
    await hall.hall.query("agent.wait", { agent: waiter.id, timeoutMs: 0 });
    for (const path of ["/health", "/board", `/missions/${mission}`, "/api/v1/missions"]) {
      const response = await fetch(hall.url + path);
      await response.text();
      assert.equal(response.status, 200, path);
    }
  }
  const logEntries = () => hall.process.stderr.match(/ failed.*?:/g)?.length ?? 0;

  // Room comes back to a hall that is running.
  let free = await fill(disk);
  await expectOnlyReads();
  traffic.through();
  const spent = await cpuMs(hall.process.pid);
  await pause(idleMs);
  const idleCpuPercent = 100 * (await cpuMs(hall.process.pid) - spent) / idleMs;
  assert.match(hall.process.stderr, /disk is full/);
  const first = { refused: refusals(), logEntries: logEntries(), idleCpuPercent };
  assert.ok(first.logEntries <= 5, hall.process.stderr);
  await free();
  traffic.through(hall);
  await traffic.flow(30);

  // The hall is killed on a full disk, started on it, stopped, and started with room.
  free = await fill(disk);
  await expectOnlyReads();
  traffic.through();
  await hall.process.stop("SIGKILL");
  traffic.through(hall = await world.hall(settings));
  await expectOnlyReads();
  traffic.through();
  assert.equal(await hall.process.stop(), 0);
  await free();
  traffic.through(hall = await world.hall(settings));
  const counts = await traffic.finish();

  // A store that was closed in good order cannot be opened without some room.
  await hall.process.stop();
  await fill(disk);
  const refused = world.user("operator").spawn("serve", "--port", "0", "--data", settings.data);
  assert.match((await refused.exit(3)).stderr, /^error: The hall's disk is full/);
  return { ...first, ...counts };
}

if (import.meta.main) {
  console.log(JSON.stringify(await onSmallDisk(Deno.args[0], Number(Deno.args[1]))));
}
