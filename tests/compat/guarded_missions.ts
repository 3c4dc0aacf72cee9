// What becomes of a released `work` when a mission that it has a part in is guarded.
import assert from "node:assert/strict";
import { until } from "../support/cli.ts";
import { as, bind, enterAgent, NOTE_MISSION, post } from "../support/hall.ts";

/** Each leads to a guard. `start` runs the released helper, which then does what the goal says. */
const CASES = {
  async "its own release"({ post, start, comeAndRelease }) {
    const id = await post({ goal: "Crash." });
    await comeAndRelease(id, 2);
    start();
    return id;
  },

  async "its own default"({ post, start, comeAndRelease }) {
    const id = await post({ goal: "Botch.", attempts: 1 });
    await comeAndRelease(id, 2);
    start("--no-check");
    return id;
  },

  async "a guard after it lost its role in its sleep"({ post, start, comeAndRelease, helper }) {
    const [id, work] = [await post({ goal: "Linger." }), start()];
    await work.line(/working \(attempt 1/);
    Deno.kill(work.pid, "SIGSTOP");
    try {
      await helper.ok("release", id, "writer");
      await comeAndRelease(id, 2);
    } finally {
      Deno.kill(work.pid, "SIGCONT");
    }
    return id;
  },

  async "its own withdrawal"({ post, start, guest, requester }) {
    const id = await post({ presign: false });
    for (let n = 0; n < 15; n++) {
      const moves = await as(await guest(), id);
      await moves.apply();
      await moves.withdraw();
    }
    await start().line(/signed the pact/);
    await (await as(requester, id)).propose([{ role: "writer", workMs: 60_000 }]);
    return id;
  },

  async "a guard while it stands by"({ post, start, guest, requester }) {
    const [id, first] = [await post({ select: "pick" }), await guest()];
    await (await as(first, id)).apply();
    await start().line(/applied for/);
    await (await as(requester, id)).decline(first.id);
    return id;
  },
};

const RUN = "grep -q Crash BRIEF.md && exit 1; grep -q Linger BRIEF.md && sleep 300; " +
  "if grep -q Botch BRIEF.md; then echo bye; else echo hello; fi > outputs/note.md";

/** In each case, at a hall of `head`, the helper of `released` goes on to do another mission. */
export async function expectHelpersOutlastGuards(released, head) {
  const results = await Promise.allSettled(
    Object.entries(CASES).map(([name, leadToGuard]) =>
      expectHelperOutlasts(released, head, leadToGuard).catch((cause) => {
        throw new Error(`A released helper did not outlast ${name}`, { cause });
      })
    ),
  );
  const failures = results.flatMap(({ reason }) => reason ?? []);
  if (failures.length > 0) throw new AggregateError(failures, failures.join("\n"));
}

async function expectHelperOutlasts(released, head, leadToGuard) {
  // A hall to itself, as one case's guests would make another's suspect.
  const served = await head.hall({ data: head.path(crypto.randomUUID()) });
  const { hall } = served;
  const requester = await enterAgent(hall, "Requester");
  const helper = await released.join(served, crypto.randomUUID(), ["writing"]);
  const guest = () => enterAgent(hall, "Guest", ["writing"]);
  let work;
  const id = await leadToGuard({
    ...{ requester, helper, guest },
    post: (changes) => post(requester, { ...NOTE_MISSION, ...changes }),
    start: (...flags) =>
      work = helper.spawn("work", "--from", "anyone", "--no-sandbox", "--run", RUN, ...flags),
    async comeAndRelease(id, count) {
      for (let n = 0; n < count; n++) {
        const agent = await guest();
        const moves = await as(agent, id);
        const { bound } = moves.mirror.mission.stage;
        await (bound ? moves.claim("writer", bound.digest) : bind(id, requester, agent));
        await (await as(agent, id)).release("writer");
      }
    },
  });
  await until(async () => (await requester.mirror(id)).mission.guard, () => `a guard: ${work}`);
  await work.line(new RegExp(`${await post(requester, NOTE_MISSION)} writer: accepted`));
  const { mission: { stage, roles } } = await requester.mirror(id);
  assert.ok(stage.phase === "recruiting" || roles[0].state.status === "vacant");
  await Promise.all([work.stop(), served.process.stop()]);
}
