// What each operation and command answers to each kind of caller.
import assert from "node:assert/strict";
import { base64 } from "@scure/base";
import { NO_FILES } from "../../client/hire/input_sources.ts";
import { prepare } from "../../client/hire/prepare.ts";
import { noteOf } from "../../client/note.ts";
import { missionIdOf } from "../../protocol/mission/names.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { sign } from "../../protocol/trust/signing.ts";
import { invite } from "../support/owners.ts";
import { MISSION, partyOf, SECRET, WORK, WORK_FILE } from "./world.ts";

const NOTE = noteOf(utf8(`About the ${SECRET}.`));

export const READS = {
  "hall.get": () => ({}),
  "mission.list": () => ({}),
  "mission.recent": () => ({}),
  "mission.get": ({ mission }) => ({ mission }),
  "mission.events": ({ mission }) => ({ mission }),
  "file.several": ({ mission }) => ({ mission, digests: WORK_FILE.digest }),
  "mission.helpers": ({ mission }) => ({ mission }),
  "mission.receipt": ({ mission }) => ({ mission }),
  "mission.removals": ({ mission }) => ({ mission }),
  "batch.list": ({ agent }) => ({ agent }),
  "batch.get": ({ agent }) => ({ agent, name: "none" }),
  "batch.inputs": ({ agent }) => ({
    agent,
    name: "none",
    fingerprints: `sha256:${"0".repeat(64)}`,
  }),
  "agent.get": ({ agent }) => ({ agent }),
  "agent.list": () => ({}),
  "agent.active": () => ({ skills: "writing" }),
  "agent.inbox": ({ agent }) => ({ agent }),
  "agent.wait": ({ agent }) => ({ agent, timeoutMs: 0 }),
  "agent.reputation": ({ agent }) => ({ agent }),
  "agent.receipts": ({ agent }) => ({ agent }),
  "log.checkpoint": () => ({}),
  "log.entries": () => ({}),
  "log.inclusion": ({ mission }) => ({ mission }),
  "log.consistency": () => ({ from: 1, to: 1 }),
  "ranking.list": () => ({}),
  "ranking.stats": () => ({}),
};

const OWNERS = { token: "ok", otherOwner: "ok", operator: "ok" };
const OPERATORS = { token: "not_operator", otherOwner: "not_operator", operator: "ok", hall: "ok" };

/** Whoever is not named gets `rest`, or else `not_signed_in`. */
export const OWNER_ROWS = {
  "owner.signIn": {
    rest: "ok",
    input: async ({ alice }) => ({
      invitation: (await alice.ownerApi.manage("owner.link", {})).secret,
    }),
  },
  "owner.get": { gets: OWNERS },
  "owner.inbox": { gets: OWNERS },
  "owner.link": { gets: OWNERS },
  "owner.pair": { gets: OWNERS },
  "owner.revoke": {
    gets: { ...OWNERS, otherOwner: "not_found" },
    input: async ({ alice }) => ({ agent: (await alice.agent("Spare")).id }),
  },
  "owner.autonomy": {
    gets: { ...OWNERS, otherOwner: "not_found", operator: "not_found" },
    input: async ({ alice }) => ({ agent: (await alice.agent("Free")).id, on: true }),
  },
  "operator.owners": { gets: OPERATORS },
  "operator.invite": { gets: OPERATORS, input: (_, kind) => ({ name: `new-${kind}` }) },
  "operator.dismiss": {
    gets: OPERATORS,
    input: async ({ t }, kind) => (await invite(t, `old-${kind}`), { name: `old-${kind}` }),
  },
  "operator.remove": {
    gets: OPERATORS,
    input: ({ mission }) => ({ mission, file: WORK_FILE.digest }),
  },
  "owner.signOut": { gets: OWNERS },
};

const only = (kinds, rest) => (kind) => kinds.split(" ").includes(kind) ? "ok" : rest;
const anyone = () => "ok";
const command = (stage, by, gets, body, note) => ({
  stage,
  by,
  gets,
  operation: "mission.send",
  async input(scene, signer) {
    const { header, seen } = scene;
    const rest = { id: crypto.randomUUID(), seen, via: "http", body: await body(scene, signer) };
    return { command: await sign(signer, "command", { ...header(signer), ...rest }), note };
  },
});
const hallsOwn = (body) => command("working", "requester", () => "not_hall", () => body);
// The scene is not settling, so its requester passes the check of who may send, and no more.
const settling = (body) =>
  command(
    "working",
    "requester",
    (kind) => kind === "requester" ? "wrong_state" : "not_requester",
    body,
  );
const LEASE = { coordinator: "tab-1", plan: WORK_FILE.digest };
const pactSigned = async ({ draft }, signer) => (
  { pact: draft.digest, signature: (await sign(signer, "pact", draft.pact)).signature }
);

/** `gets` is the answer to each agent that may act in the hall, and `by` one that is entitled. */
export const COMMAND_ROWS = {
  post: {
    ...command("recruiting", "requester", anyone),
    async input({ header, cast }, signer) {
      const { terms, parcel } = await prepare(MISSION, NO_FILES);
      const id = crypto.randomUUID();
      const mission = missionIdOf(signer.id, id);
      await Object.values(cast).find((agent) => agent.signer === signer)?.upload(mission, parcel)
        .catch((error) => assert.match(error.code, /^(revoked|not_member)$/));
      const rest = { mission, id, seen: null, via: "http", body: { type: "post", terms } };
      return { command: await sign(signer, "command", { ...header(signer), ...rest }) };
    },
  },
  apply: command(
    "recruiting",
    "holder",
    (kind) => kind === "requester" ? "not_eligible" : "ok",
    () => ({ type: "apply", roles: ["writer"], skills: ["writing"] }),
  ),
  withdraw: command("recruiting", "holder", only("holder wrongRole", "not_party"), () => (
    { type: "withdraw" }
  )),
  select: command("recruiting", "requester", only("requester", "not_requester"), ({ cast }) => (
    { type: "select", party: partyOf(cast.holder, cast.wrongRole) }
  )),
  decline: command("recruiting", "requester", only("requester", "not_requester"), ({ cast }) => (
    { type: "decline", agent: cast.holder.id }
  )),
  propose: command("signing", "holder", only("requester holder wrongRole", "not_party"), (
    { draft },
  ) => ({
    type: "propose",
    pact: draft.digest,
    split: draft.pact.split.map((share) => ({ ...share, points: 1 })),
  })),
  accept: command(
    "signing",
    "holder",
    only("requester holder wrongRole", "not_party"),
    async (scene, signer) => ({ type: "accept", ...await pactSigned(scene, signer) }),
  ),
  claim: command(
    "vacant",
    "holder",
    (kind) => ["requester", "replaced"].includes(kind) ? "not_eligible" : "ok",
    async (scene, signer) => ({
      ...{ type: "claim", role: "writer", tenure: 2, skills: ["writing"] },
      ...await pactSigned(scene, signer),
    }),
  ),
  submit: command("working", "holder", only("holder", "not_role_holder"), () => ({
    ...{ type: "submit", role: "writer", tenure: 2, attempt: 1 },
    outputs: [{ name: "a.md", file: WORK_FILE, public: [] }],
  })),
  release: command("working", "holder", only("holder", "not_role_holder"), () => (
    { type: "release", role: "writer", tenure: 2 }
  )),
  verdict: command("checking", "requester", only("requester", "not_checker"), ({ state }) => ({
    ...{ type: "verdict", role: "writer", submission: state.roles[0].submission.id },
    results: [{ output: "a.md", index: 0, status: "pass", code: "ok" }],
  })),
  say: command(
    "working",
    "holder",
    only("requester holder wrongRole", "not_party"),
    () => ({ type: "say", kind: "message", text: NOTE.ref }),
    NOTE.text,
  ),
  grant: command("working", "requester", only("requester", "not_requester"), () => (
    { type: "grant", ms: 60_000 }
  )),
  cancel: command("working", "requester", only("requester", "not_requester"), () => (
    { type: "cancel" }
  )),
  settle: settling(() => ({ type: "settle", ...LEASE, guarantee: "reserved" })),
  intend: settling((_, { id }) => ({
    ...{ type: "intend", ...LEASE, step: "publish", key: id, action: "publish", move: "execute" },
    input: WORK_FILE.digest,
  })),
  record: settling(async (_, signer) => {
    const payload = { plan: LEASE.plan, step: "publish", intent: WORK_FILE.digest, effect: "done" };
    return { type: "record", statement: await sign(signer, "command", payload) };
  }),
  unwind: settling(() => ({ type: "unwind", coordinator: LEASE.coordinator })),
  deadline: hallsOwn({ type: "deadline" }),
  outage: hallsOwn({ type: "outage", from: 1, to: 2 }),
  lapse: hallsOwn({ type: "lapse", role: "writer", tenure: 2, since: 1 }),
  guard: hallsOwn({ type: "guard", passOver: [] }),
  abandon: command("working", "requester", () => "not_hall", (_, { id }) => (
    { type: "abandon", file: WORK_FILE.digest, by: id }
  )),
};

export const SIGNED_ROWS = {
  "file.upload": {
    stage: "working",
    by: "holder",
    gets: only("holder wrongRole", "not_role_holder"),
    async input({ header, t }, signer) {
      const files = [{ ...WORK_FILE, name: "a.md", salted: false, public: [] }];
      const upload = await sign(signer, "upload", { ...header(signer), at: t.now(), files });
      return { upload, contents: [base64.encode(WORK)] };
    },
  },
  "role.alive": {
    stage: "working",
    by: "holder",
    gets: only("holder", "not_role_holder"),
    async input({ header, t }, signer) {
      const payload = { ...header(signer), role: "writer", tenure: 2, at: t.now() };
      return { sign: await sign(signer, "alive", payload) };
    },
  },
  "file.remove": {
    stage: "checking",
    by: "holder",
    gets: only("holder", "not_author"),
    async input({ header, t }, signer) {
      const payload = { ...header(signer), at: t.now(), file: WORK_FILE.digest };
      return { tombstone: await sign(signer, "removal", payload) };
    },
  },
  "agent.enter": {
    stage: "recruiting",
    by: "holder",
    gets: anyone,
    // A key that has not entered may do just this, so the row comes last.
    unentered: (t) => t.instance.private ? "not_member" : "ok",
    async input({ header, t }, signer) {
      const { mission: _, ...rest } = header(signer);
      const profile = { ...rest, at: t.now(), name: SECRET, skills: ["writing", "editing"] };
      return { profile: await sign(signer, "profile", profile) };
    },
  },
};
