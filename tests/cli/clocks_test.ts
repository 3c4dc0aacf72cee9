import assert from "node:assert/strict";
import { join } from "node:path";
import { pause } from "../../client/transport/pause.ts";
import { cliWorld, exists, GUILDHALL, ROOT, until } from "../support/cli.ts";
import { bind, enterAgent, GOOD, NOTE_MISSION, post, submit } from "../support/hall.ts";
import { DAY, HOUR } from "../support/story.ts";

const YEAR = 365 * 24 * HOUR;
const [deno, run, ...rest] = GUILDHALL;
const command = [deno, run, "--preload", join(ROOT, "tests/support/clock_shim.ts"), ...rest];

/** A date for some of the world's processes, which `set` moves while their timers run as before. */
async function systemClock(world, name, aheadMs = 0) {
  const set = async (ms) => Deno.rename(await world.write("next", String(ms)), world.path(name));
  await set(aheadMs);
  return { env: { GUILDHALL_TEST_CLOCK: world.path(name) }, set };
}

const roleOf = async ({ hall }, mission) => (await hall.query("mission.get", { mission })).roles[0];
const accepted = (running, id) =>
  until(async () => (await roleOf(running, id)).status === "accepted");

async function bound({ hall }) {
  const [requester, helper] = [
    await enterAgent(hall, "Requester"),
    await enterAgent(hall, "Helper", ["writing"]),
  ];
  const id = await post(requester, NOTE_MISSION);
  await bind(id, requester, helper);
  return { id, helper };
}

/** A helper whose command notes each of its starts, and ends once the file `go` is there. */
async function startWork(world, running, env) {
  const helper = await world.join(running, crypto.randomUUID(), ["waiting"], env);
  const [starts, go] = [join(helper.home, "starts"), join(helper.home, "go")];
  const script = `echo >> ${starts}; until [ -e ${go} ]; do sleep 0.1; done; ` +
    "echo hello > outputs/note.md";
  const work = helper.spawn("work", "--from", "anyone", "--once", "--no-sandbox", "--run", script);
  await work.line(/Looking for/);
  const roles = { writer: { ...NOTE_MISSION.roles.writer, skills: ["waiting"] } };
  const requester = await enterAgent(running.hall, "Requester");
  return {
    work,
    async hire(time) {
      const id = await post(requester, { ...NOTE_MISSION, roles, time });
      await until(() => work.ended || exists(starts));
      return id;
    },
    async expectDoneInOneRun() {
      await Deno.writeTextFile(go, "");
      await work.exit(0);
      assert.equal(await Deno.readTextFile(starts), "\n", String(work));
    },
  };
}

Deno.test("real processes whose clocks jump", async (test) => {
  await using world = await cliWorld({ command });
  const hallsClock = await systemClock(world, "hall.clock");
  const start = (name, port) => world.hall({ data: world.path(name), port, env: hallsClock.env });

  for (const [name, aheadMs] of [["an hour", HOUR], ["a year", YEAR]]) {
    await test.step(`a hall that is ${name} ahead for a moment logs it, and nothing moves`, async () => {
      const running = await start(name);
      const { id, helper } = await bound(running);
      const before = await roleOf(running, id);
      await hallsClock.set(aheadMs);
      // Long enough for a heartbeat and a sweep.
      await pause(1500);
      await hallsClock.set(0);
      const { status, deadline } = await roleOf(running, id);
      assert.deepEqual([status, deadline], ["working", before.deadline]);
      await submit(helper, id, "writer", GOOD);
      await accepted(running, id);
      await running.process.line(/clock jumped \w+ ahead[^]*clock jumped \w+ back/);
      await running.process.stop();
    });
  }

  for (const [name, aheadMs] of [["20 days", 20 * DAY], ["a year", YEAR]]) {
    await test.step(`a hall that is started ${name} ahead blames nobody`, async () => {
      let running = await start(`started ${name}`);
      const { id, helper } = await bound(running);
      const restart = async (ms) => {
        await running.process.stop();
        await hallsClock.set(ms);
        running = await start(`started ${name}`, running.port);
      };
      await restart(aheadMs);
      if (aheadMs === YEAR) await running.process.line(/this mission stands still/);
      else await until(async () => (await roleOf(running, id)).deadline > Date.now() + aheadMs);
      await restart(0);
      assert.equal((await roleOf(running, id)).status, "working");
      await submit(helper, id, "writer", GOOD);
      await accepted(running, id);
      await running.process.stop();
    });
  }

  const running = await start("hall");

  await test.step("work goes on when its own clock is put right", async () => {
    const clock = await systemClock(world, "wrong.clock", HOUR);
    const { work, hire, expectDoneInOneRun } = await startWork(world, running, clock.env);
    try {
      await clock.set(0);
      await hire({ work: "1h" });
      await expectDoneInOneRun();
    } finally {
      await work.stop();
    }
  });

  await test.step("after a sleep, work keeps a command whose deadline the outage moved", async () => {
    const { work, hire, expectDoneInOneRun } = await startWork(world, running, hallsClock.env);
    const id = await hire({ work: "8s" });
    const { deadline } = await roleOf(running, id);
    const signal = (name) => [work, running.process].forEach(({ pid }) => Deno.kill(pid, name));
    signal("SIGSTOP");
    await pause(deadline + 200 - Date.now()).finally(() => signal("SIGCONT"));
    await until(async () => (await roleOf(running, id)).deadline > deadline);
    await expectDoneInOneRun();
  });
});
