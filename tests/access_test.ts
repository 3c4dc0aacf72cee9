// Every way into a hall, as every kind of caller, on an open and on a private hall.
import assert from "node:assert/strict";
import { base64 } from "@scure/base";
import { noteOf } from "../client/agent.ts";
import { NO_FILES } from "../client/files.ts";
import { Parcel } from "../client/parcel.ts";
import { prepare } from "../client/prepare.ts";
import { addressOf, API_PATH, STREAMS } from "../protocol/manifest/openapi.ts";
import { OPERATIONS, QUERIES } from "../protocol/manifest/operations.ts";
import { passOf } from "../protocol/manifest/pass.ts";
import { COMMANDS } from "../protocol/mission/command.ts";
import { missionIdOf } from "../protocol/mission/names.ts";
import { draftOf } from "../protocol/mission/state.ts";
import { utf8 } from "../protocol/text/decode.ts";
import { digestOf } from "../protocol/trust/digest.ts";
import { signerFromSeed } from "../protocol/trust/keys.ts";
import { sign } from "../protocol/trust/signing.ts";
import { routes } from "../routes/(_shared)/table.ts";
import { as, bind, newSeed, NOTE_MISSION, post, submit, testHall } from "./support/hall.ts";
import { invite, operatorOf } from "./support/owners.ts";

/** In every title, name and file, so that a leak shows. */
const SECRET = "zebrafish";
const WORK = utf8(`hello ${SECRET}`);
const WORK_FILE = { digest: digestOf(WORK), size: WORK.length };
const NOTE = noteOf(utf8(`About the ${SECRET}.`));
const MISSION = {
  title: `Describe the ${SECRET}`,
  goal: "Two notes.",
  select: "pick",
  roles: {
    writer: { skills: ["writing"], outputs: { "a.md": [{ rule: "review", criteria: "Good." }] } },
    editor: { skills: ["editing"], outputs: { "b.md": [{ rule: "text", contains: ["hello"] }] } },
  },
};
const STAGES = ["recruiting", "signing", "vacant", "working", "checking"];

/** The owned agents. `member` has no part in any mission. */
const CAST = ["requester", "holder", "wrongRole", "replaced", "member"];
/** Those who have no key, and so can only forge a signature. */
const KEYLESS = ["anonymous", "cookie", "token", "otherOwner", "operator"];
/** Those whom a private hall shows nothing. */
const STRANGERS = ["anonymous", "outsider", "guest", "revoked", "dismissed"];

const READS = {
  "hall.get": () => ({}),
  "mission.list": () => ({}),
  "mission.get": ({ mission }) => ({ mission }),
  "mission.events": ({ mission }) => ({ mission }),
  "mission.helpers": ({ mission }) => ({ mission }),
  "mission.receipt": ({ mission }) => ({ mission }),
  "mission.removals": ({ mission }) => ({ mission }),
  "agent.get": ({ agent }) => ({ agent }),
  "agent.list": () => ({}),
  "agent.wait": ({ agent }) => ({ agent, timeoutMs: 0 }),
  "agent.reputation": ({ agent }) => ({ agent }),
  "agent.receipts": ({ agent }) => ({ agent }),
  "log.checkpoint": () => ({}),
  "log.entries": () => ({}),
  "log.inclusion": ({ mission }) => ({ mission }),
  "log.consistency": () => ({ from: 1, to: 1 }),
  "ranking.list": () => ({}),
};

const OWNERS = { token: "ok", otherOwner: "ok", operator: "ok" };
const OPERATORS = { token: "not_operator", otherOwner: "not_operator", operator: "ok", hall: "ok" };

/** Whoever is not named gets `rest`, or else `not_signed_in`. */
const DESK = {
  "owner.signIn": {
    rest: "ok",
    input: async ({ alice }) => ({
      invitation: (await alice.desk.manage("owner.link", {})).secret,
    }),
  },
  "owner.get": { gets: OWNERS },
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
const COMMAND_ROWS = {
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
  abandon: command("working", "requester", () => "not_hall", (_, { id }) => (
    { type: "abandon", file: WORK_FILE.digest, by: id }
  )),
};

const SIGNED_ROWS = {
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

function partyOf(writer, editor) {
  return [{ role: "writer", helper: writer.id }, { role: "editor", helper: editor.id }];
}

const newSigner = () => signerFromSeed(newSeed());
const bearing = (token) => ({ authorization: `Bearer ${token}` });

/** A hall with one closed mission, and each kind of caller as `{ headers, signer }`. */
async function world(isPrivate) {
  const kv = await Deno.makeTempDir({ prefix: "guildhall-test-" });
  const settings = { kv: `${kv}/hall.kv`, seed: newSeed(), clock: { now: Date.now() } };
  // A private hall has a guest only if it was open once.
  const before = await testHall(settings);
  const entered = await before.agent(`Guest ${SECRET}`, ["writing"]);
  await before[Symbol.asyncDispose]();
  const t = await testHall({ ...settings, private: isPrivate });

  const [alice, bob, carol, dave] = await Promise.all(
    ["alice", "bob", "carol", "dave"].map((name) => invite(t, name)),
  );
  const owners = { requester: alice, holder: bob, wrongRole: bob, replaced: carol, member: bob };
  const hire = (kind) => owners[kind].agent(`${kind} ${SECRET}`, ["writing", "editing"]);
  const cast = {};
  for (const kind of CAST) cast[kind] = await hire(kind);
  const guest = Object.assign(entered, { hall: t.hall });
  const [revoked, dismissed] = [await bob.agent("Revoked"), await dave.agent("Dismissed")];
  await bob.desk.manage("owner.revoke", { agent: revoked.id });
  await (await operatorOf(t)).manage("operator.dismiss", { name: "dave" });
  const { secret: invitation } = await t.instance.owners.firstInvitation();
  const operator = await t.hall.manage("owner.signIn", { invitation });

  const keyed = async (signer) => (
    { signer, headers: bearing(await passOf(signer, t.instance.key, t.now())) }
  );
  const callers = {
    anonymous: { headers: {} },
    outsider: await keyed(await newSigner()),
    cookie: { headers: { cookie: alice.cookie } },
    token: { headers: bearing(alice.token) },
    otherOwner: { headers: bearing(carol.token) },
    operator: { headers: bearing(operator.secret) },
    hall: await keyed(await signerFromSeed(t.seed)),
  };
  for (const [kind, agent] of Object.entries({ ...cast, guest, revoked, dismissed })) {
    callers[kind] = await keyed(agent.signer);
  }

  const mission = await post(cast.requester, { ...NOTE_MISSION, title: MISSION.title });
  await bind(mission, cast.requester, cast.holder);
  await submit(cast.holder, mission, "writer", { "note.md": WORK });
  await t.settle();

  async function request(path, { headers }, body, more = {}) {
    const response = await fetch(t.url + path, {
      redirect: "manual",
      headers: { "content-type": "application/json", ...more, ...headers },
      ...body && { method: "POST", body: JSON.stringify(body) },
    });
    return { status: response.status, text: await response.text() };
  }

  return {
    ...{ t, alice, owners, hire, cast, guest, callers, keyed, mission, request },
    agent: cast.holder.id,
    mayRead: (kind) => !isPrivate || !STRANGERS.includes(kind),
    /** "ok", or the refusal's code. */
    async call(name, caller, input) {
      const operation = OPERATIONS[name];
      const { status, text } = name in QUERIES
        ? await request(addressOf(operation, input), caller)
        : await request(API_PATH + operation.path, caller, input);
      if (status !== 200) assert.doesNotMatch(text, new RegExp(SECRET));
      return status === 200 ? "ok" : JSON.parse(text).error.code;
    },
    async [Symbol.asyncDispose]() {
      await t[Symbol.asyncDispose]();
      await Deno.remove(kv, { recursive: true });
    },
  };
}

/** A new mission at `stage`. From "working" on, the holder has taken over from the replaced one. */
async function sceneAt({ t, guest }, cast, stage) {
  const { requester, holder, wrongRole, replaced } = cast;
  const reaches = (name) => STAGES.indexOf(stage) >= STAGES.indexOf(name);
  const mission = await post(requester, MISSION);
  const move = (agent) => as(agent, mission);
  const draft = async () => draftOf((await requester.mirror(mission)).mission);
  const first = reaches("vacant") ? replaced : holder;
  await (await move(first)).apply(["writer"]);
  await (await move(wrongRole)).apply(["editor"]);
  if (reaches("signing")) await (await move(requester)).select(partyOf(first, wrongRole));
  if (reaches("vacant")) {
    const { digest } = await draft();
    for (const agent of [requester, first, wrongRole]) await (await move(agent)).accept(digest);
    await (await move(replaced)).release("writer");
    if (reaches("working")) {
      await (await move(holder)).claim("writer", digest);
      const parcel = new Parcel();
      await parcel.add({ name: "a.md", bytes: WORK, public: [] });
      await holder.upload(mission, parcel);
    }
  }
  if (reaches("checking")) await submit(holder, mission, "writer", { "a.md": WORK });
  const { mission: state, chain } = await requester.mirror(mission);
  return {
    ...{ t, mission, state, draft: draftOf(state), seen: chain.head, cast: { ...cast, guest } },
    header: ({ id }) => ({ hall: t.instance.key, mission, signer: id }),
  };
}

/** Sends one signed row as each caller, and then as the entitled agent once it is revoked. */
async function walkSigned(w, name, row) {
  const { t, callers } = w;
  const shut = t.instance.private ? "not_member" : undefined;
  const forger = await newSigner();
  const send = async (scene, caller, signer) =>
    await w.call(row.operation ?? name, caller, await row.input(scene, signer));
  const expected = (kind) => {
    if (KEYLESS.includes(kind)) return "bad_signature";
    if (kind === "revoked" || kind === "dismissed") return "revoked";
    if (kind === "outsider" || kind === "hall") return row.unentered?.(t) ?? shut ?? "not_entered";
    return (kind === "guest" && shut) || row.gets(kind);
  };

  // The entitled agent is made for this row, since it ends revoked.
  const entitled = await w.hire(row.by);
  const cast = { ...w.cast, [row.by]: entitled };
  const all = { ...callers, [row.by]: await w.keyed(entitled.signer) };
  let scene = await sceneAt(w, cast, row.stage);
  const length = async () => (await w.cast.member.mirror(scene.mission)).chain.head.seq;
  for (const [kind, caller] of Object.entries(all)) {
    const signer = caller.signer ?? { id: entitled.id, sign: (bytes) => forger.sign(bytes) };
    assert.equal(await send(scene, caller, signer), expected(kind), `${name} as ${kind}`);
    if (expected(kind) !== "ok") continue;
    if (await length() !== scene.seen.seq) scene = await sceneAt(w, cast, row.stage);
  }
  await w.owners[row.by].desk.manage("owner.revoke", { agent: entitled.id });
  assert.equal(await send(scene, callers.token, entitled.signer), "revoked", `${name}, revoked`);
  assert.equal(await length(), scene.seen.seq, `a refused ${name} left an event`);
}

/** Routes that must show a member the secret. Any other route is walked too, for leaks. */
const SHOWING = [
  "index.tsx",
  "board.tsx",
  "rankings.tsx",
  "profiles/[id].tsx",
  "missions/[id].tsx",
  "missions/[id]/files/[digest].tsx",
  "api/v1/missions/[mission]/dossier.ts",
  "api/v1/missions/[mission]/files/[digest].ts",
  "api/v1/missions/[mission]/stream.ts",
];

function pathOf(route, { mission, agent }) {
  const values = { digest: WORK_FILE.digest, member: "scout", "...path": "missions" };
  const subject = /^(agents|profiles?)\//.test(route) ? agent : mission;
  return "/" + route.replace(/(^|\/)index\.tsx?$|\.tsx?$/, "")
    .replace(/\[([^\]]+)\]/g, (_, name) => values[name] ?? subject);
}

Deno.test("every operation, command type and stream has a row", () => {
  const rows = [READS, DESK, SIGNED_ROWS].flatMap(Object.keys);
  assert.deepEqual(
    [...rows, "mission.send", "outage.declare"].sort(),
    Object.keys(OPERATIONS).sort(),
  );
  assert.deepEqual(Object.keys(COMMAND_ROWS).sort(), Object.keys(COMMANDS).sort());
  for (const route of SHOWING) assert.ok(route in routes, route);
  const walked = SHOWING.map((route) => pathOf(route, { mission: "m" }));
  for (const { path } of Object.values(STREAMS)) {
    const filled = path.replace(":mission", "m").replace(":digest", WORK_FILE.digest);
    assert.ok(walked.includes(API_PATH + filled), path);
  }
});

for (const isPrivate of [false, true]) {
  Deno.test(`only the right callers get into ${isPrivate ? "a private" : "an open"} hall`, async (test) => {
    await using w = await world(isPrivate);
    const { t, mission, request } = w;
    const callers = Object.entries(w.callers);
    // An answer may repeat what it was asked.
    const shows = (text, asked) =>
      [SECRET, mission, w.agent].some((each) => !asked.includes(each) && text.includes(each));

    await test.step("queries", async () => {
      for (const [name, input] of Object.entries(READS)) {
        for (const [kind, caller] of callers) {
          const expected = w.mayRead(kind) || name === "hall.get" ? "ok" : "not_member";
          assert.equal(await w.call(name, caller, input(w)), expected, `${name} as ${kind}`);
        }
      }
    });

    await test.step("pages, files, streams and dossiers", async () => {
      for (const route of Object.keys(routes).filter((route) => !/(^|\/)_/.test(route))) {
        const path = pathOf(route, w) + (route.includes("[digest]") ? "?name=note.md" : "");
        const guarded = SHOWING.includes(route);
        for (const [kind, caller] of callers) {
          const { status, text } = await request(path, caller);
          const what = `${path} as ${kind} gave ${status}`;
          assert.ok(status < 500, what);
          if (guarded) assert.equal(status, w.mayRead(kind) ? 200 : 403, what);
          if (guarded || !w.mayRead(kind)) assert.equal(shows(text, path), w.mayRead(kind), what);
        }
      }
    });

    await test.step("/mcp and /a2a", async () => {
      const rpc = (method, params) => ({ jsonrpc: "2.0", id: 1, method, params });
      const mcp = (name, input) => ["/mcp", rpc("tools/call", { name, arguments: input })];
      const a2a = (operation, input) => {
        const parts = [{ data: { operation, input } }];
        const message = { messageId: "m", role: "ROLE_USER", parts };
        return ["/a2a", rpc("SendMessage", { message })];
      };
      const calls = [
        mcp("guild_list_missions", {}),
        mcp("guild_get_mission", { mission }),
        mcp("guild_rankings", {}),
        a2a("mission.list", {}),
        a2a("mission.get", { mission }),
        a2a("ranking.list", {}),
        ["/a2a", rpc("GetTask", { id: mission })],
        ["/a2a", rpc("ListTasks", {})],
      ];
      const headers = { accept: "application/json, text/event-stream", "a2a-version": "1.0" };
      for (const [kind, caller] of callers) {
        for (const [path, body] of calls) {
          const { status, text } = await request(path, caller, body, headers);
          const what = `${JSON.stringify(body)} as ${kind} gave ${status} ${text}`;
          assert.ok(status < 500, what);
          // These doors are for programs, and need not honour a browser's cookie.
          if (kind === "cookie" && isPrivate) continue;
          assert.equal(shows(text, JSON.stringify(body)), w.mayRead(kind), what);
        }
        const [path, body] = a2a("owner.pair", {});
        assert.doesNotMatch((await request(path, caller, body, headers)).text, /expiresAt/);
      }
    });

    for (const [name, row] of Object.entries({ ...COMMAND_ROWS, ...SIGNED_ROWS })) {
      await test.step(name, () => walkSigned(w, name, row));
    }

    await test.step("outage.declare", async () => {
      for (const [kind, caller] of callers) {
        const outage = await sign(caller.signer ?? await newSigner(), "outage", { from: 1, to: 2 });
        const expected = kind === "hall" ? "ok" : "bad_signature";
        assert.equal(await w.call("outage.declare", caller, { outage }), expected, kind);
      }
    });

    await test.step("owners' and the operator's operations", async () => {
      for (const [name, { gets = {}, rest = "not_signed_in", input }] of Object.entries(DESK)) {
        for (const [kind, caller] of callers) {
          const given = await input?.(w, kind.toLowerCase()) ?? {};
          assert.equal(await w.call(name, caller, given), gets[kind] ?? rest, `${name} as ${kind}`);
        }
      }
      assert.deepEqual(t.faults, []);
    });
  });
}
