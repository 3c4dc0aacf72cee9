import assert from "node:assert/strict";
import { A2aHall } from "../../client/transport/a2a_hall.ts";
import { Agent } from "../../client/agent.ts";
import { audit } from "../../protocol/receipt/audit.ts";
import { signerFromSeed } from "../../protocol/trust/keys.ts";
import { as, newSeed, post, submit, testHall } from "../support/hall.ts";
import { connectorTools, remoteTools } from "../support/mcp.ts";

const MISSION = {
  title: "Name the birds",
  goal: "A table, and a note on it.",
  time: { work: "30s" },
  inputs: [{ name: "seen.csv", text: "id\n1\n2\n" }],
  roles: {
    namer: {
      skills: ["birds"],
      outputs: { "birds.csv": [{ rule: "covers", source: "seen.csv", key: "id" }] },
    },
    writer: {
      skills: ["writing"],
      after: ["namer"],
      outputs: { "note.md": [{ rule: "text", contains: ["wren"] }] },
    },
  },
};

/** A party that holds its own key, and reaches the hall through `hall`. */
async function signingParty(hall, via, name, skills) {
  const agent = await Agent.connect({ hall, via, signer: await signerFromSeed(newSeed()) });
  await agent.enter(name, skills);
  const move = (make) => async (id, ...given) => make(await as(agent, id), ...given);
  return {
    id: agent.id,
    post: (mission) => post(agent, mission),
    pact: async (mission) => (await hall.query("mission.get", { mission })).pact.digest,
    apply: move((moves, roles) => moves.apply(roles)),
    accept: move((moves, pact) => moves.accept(pact)),
    claim: move((moves, role, pact) => moves.claim(role, pact)),
    say: move((moves, text) => moves.say(text)),
    cancel: move((moves) => moves.cancel()),
    submit: (id, role, name, text) => submit(agent, id, role, { [name]: text }),
  };
}

const DOORS = {
  http: (t, _, ...profile) => signingParty(t.hall, "http", ...profile),

  a2a: (t, _, ...profile) => signingParty(new A2aHall(t.url), "a2a", ...profile),

  // Remote MCP carries what the caller signed. The chain that it signs on is read from the API.
  async mcp(t, stack, ...profile) {
    const { ok } = stack.use(await remoteTools(t.url));
    const hall = {
      query: (...given) => t.hall.query(...given),
      file: (...given) => t.hall.file(...given),
      send: async (operation, input) =>
        (await ok("guild_send_signed", { operation, input })).output,
    };
    const pact = async (mission) => (await ok("guild_get_mission", { mission, part: "pact" })).pact;
    return { ...await signingParty(hall, "mcp", ...profile), pact };
  },

  async "mcp-stdio"(t, stack, name, skills) {
    const { ok } = stack.use(await connectorTools(t.url));
    return {
      id: (await ok("guild_enter", { name, skills })).agent.id,
      post: async (mission) => (await ok("guild_post_mission", { mission })).mission,
      pact: async (mission) => (await ok("guild_get_mission", { mission, part: "pact" })).pact,
      apply: (mission, roles) => ok("guild_apply", { mission, roles }),
      accept: (mission, pact) => ok("guild_accept_pact", { mission, pact }),
      claim: (mission, role, pact) => ok("guild_claim_role", { mission, role, pact }),
      say: (mission, text) => ok("guild_say", { mission, text }),
      cancel: (mission) => ok("guild_cancel_mission", { mission }),
      submit: (mission, role, name, text) =>
        ok("guild_submit", { mission, role, outputs: [{ name, text }], force: true }),
    };
  },
};

/** A mission with a second attempt, a default and a replacement, each party at its own door. */
async function scenario(doors) {
  await using t = await testHall();
  await using stack = new AsyncDisposableStack();
  const cast = [["Requester", []], ["Namer", ["birds"]], ["Quitter", ["writing"]], ["Stand-in", [
    "writing",
  ]]];
  const parties = await Promise.all(
    cast.map((profile, index) => DOORS[doors[index]](t, stack, ...profile)),
  );
  const [requester, namer, quitter, standIn] = parties;
  const refusals = [];
  const refused = (attempt) =>
    attempt.then(() => refusals.push("not refused"), (error) => refusals.push(error.code));

  await refused(requester.post({ ...MISSION, time: { work: "0s" } }));
  const id = await requester.post(MISSION);
  await refused(namer.apply(id, ["writer"]));
  await namer.apply(id);
  await quitter.apply(id);
  const pact = await requester.pact(id);
  await refused(namer.accept(id, `sha256:${"0".repeat(64)}`));
  await refused(standIn.accept(id, pact));
  for (const party of [requester, namer, quitter]) await party.accept(id, pact);

  await refused(standIn.say(id, "Let me in."));
  await refused(namer.cancel(id));
  await refused(quitter.submit(id, "writer", "note.md", "A wren, too early."));
  await namer.submit(id, "namer", "birds.csv", "id,name\n1,wren\n");
  await t.settle();
  await namer.submit(id, "namer", "birds.csv", "id,name\n1,wren\n2,robin\n");
  await t.settle();
  await t.pass(30_000);
  await refused(quitter.submit(id, "writer", "note.md", "A wren, too late."));
  await refused(quitter.claim(id, "writer", pact));
  await standIn.claim(id, "writer", await standIn.pact(id));
  await standIn.submit(id, "writer", "note.md", "A wren and a robin.");
  await t.settle();

  assert.deepEqual(refusals, [
    "invalid_input",
    "not_eligible",
    "stale",
    "not_party",
    "not_party",
    "not_requester",
    "wrong_state",
    "not_role_holder",
    "not_eligible",
  ]);
  const dossier = await t.dossier(id);
  assert.deepEqual(dossier.events.map(({ facts }) => facts.map(({ type }) => type).join(" ")), [
    "posted",
    "applied",
    "applied drafted",
    "signed",
    "signed",
    "signed bound started",
    "submitted",
    "checked returned",
    "submitted",
    "checked ended started",
    "vacated",
    "claimed started",
    "submitted",
    "checked ended closed",
  ]);
  const { verdict, receipt: { predicate } } = await audit(dossier);
  assert.deepEqual([verdict, predicate.outcome, predicate.pact.digest], [
    "pass",
    "completed",
    pact,
  ]);
  assert.deepEqual(predicate.roles[1].holders.map(({ agent, left }) => [agent, left]), [[
    quitter.id,
    "silent",
  ], [standIn.id, undefined]]);
  // The connector speaks MCP to its model, and HTTP to the hall.
  assert.deepEqual(
    predicate.transports,
    parties.map(({ id: agent }, index) => ({
      agent,
      seen: doors[index].replace("mcp-stdio", "http"),
      declared: doors[index],
    })),
  );
}

for (const door of Object.keys(DOORS)) {
  Deno.test(`a default and a replacement, all over ${door}`, () => scenario(Array(4).fill(door)));
}

Deno.test("each party uses another door, and the receipt shows which", () =>
  scenario(Object.keys(DOORS)));
