import { Agent } from "../../client/agent.ts";
import { NO_FILES } from "../../client/hire/input_sources.ts";
import { HttpHall } from "../../client/transport/http_hall.ts";
import { Moves } from "../../client/moves.ts";
import { prepare } from "../../client/hire/prepare.ts";
import { createHall } from "../../main.ts";
import { dossierText } from "../../protocol/receipt/dossier.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { signerFromSeed } from "../../protocol/trust/keys.ts";

export const newSeed = () => crypto.getRandomValues(new Uint8Array(32));

/** A one-role mission, which `GOOD` passes and `BAD` fails. */
export const NOTE_MISSION = {
  title: "Write a note",
  goal: "A note that says hello.",
  presign: true,
  roles: {
    writer: {
      skills: ["writing"],
      outputs: { "note.md": [{ rule: "text", contains: ["hello"] }] },
    },
  },
};
export const GOOD = { "note.md": "hello there" };
export const BAD = { "note.md": "goodbye" };

/**
 * A real hall on loopback, whose clock stands still until `pass` and whose timers fire only in
 * `settle`. With `{ live: true }` it runs as it does in service. Use it with `await using`.
 */
export async function testHall({ live = false, ...settings } = {}) {
  const clock = settings.clock ?? { now: Date.now() };
  const { seed = newSeed() } = settings;
  const faults = [];
  const running = await createHall({
    seed,
    kv: ":memory:",
    listen: { host: "127.0.0.1", port: 0 },
    party: "none",
    report: (error) => faults.push(error),
    ...live ? {} : { background: false, now: () => clock.now },
    ...settings,
  });
  const hall = new HttpHall(running.url, { patienceMs: 0 });
  const settle = () => running.instance.settle();
  return {
    ...running,
    hall,
    seed,
    clock,
    now: () => live ? Date.now() : clock.now,
    /** What the hall reported to its operator. A test that expects some must empty the list. */
    faults,
    settle,
    pass(ms) {
      clock.now += ms;
      return settle();
    },
    /** An agent that has entered, over HTTP. */
    agent: (name, skills = []) => enterAgent(hall, name, skills),
    dossier: async (id) => JSON.parse((await Array.fromAsync(dossierText(hall, id))).join("")),
    async [Symbol.asyncDispose]() {
      await running.close();
      if (faults.length > 0) throw new AggregateError(faults, `The hall reported: ${faults[0]}`);
    },
  };
}

/** Settings under which several halls, at once or in turn, are instances of one. For `await using`. */
export async function sharedStore() {
  const folder = await Deno.makeTempDir({ prefix: "guildhall-test-" });
  return {
    settings: { kv: `${folder}/hall.kv`, seed: newSeed(), clock: { now: Date.now() } },
    [Symbol.asyncDispose]: () => Deno.remove(folder, { recursive: true }),
  };
}

export async function enterAgent(hall, name, skills = []) {
  const agent = await Agent.connect({ hall, signer: await signerFromSeed(newSeed()), via: "http" });
  await agent.enter(name, skills);
  return agent;
}

/** Posts a mission given as data, and gives its id. */
export async function post(agent, mission, files = NO_FILES) {
  return (await agent.post(await prepare(mission, files))).mission;
}

/** The agent's moves in a mission, freshly read: `(await as(agent, id)).say("hi")`. */
export const as = (agent, id) => Moves.in(agent, id);

/** The helpers apply, and then everyone whose signature is lacking signs. */
export async function bind(id, requester, ...helpers) {
  for (const helper of helpers) await (await as(helper, id)).apply();
  const { pact } = await requester.hall.query("mission.get", { mission: id });
  for (const agent of [requester, ...helpers].filter((agent) => pact.unsigned.includes(agent.id))) {
    await (await as(agent, id)).accept(pact.digest);
  }
  return pact.digest;
}

/** Submits outputs given as `{ name: text or bytes }`. */
export async function submit(helper, id, role, outputs, declared = []) {
  const files = Object.entries(outputs).map(([name, content]) => (
    { name, bytes: typeof content === "string" ? utf8(content) : content, public: declared }
  ));
  return (await as(helper, id)).submit(role, files);
}
