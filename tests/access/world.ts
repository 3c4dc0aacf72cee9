// A hall with every kind of caller, and a mission at each stage.
import assert from "node:assert/strict";
import { OutgoingFiles } from "../../client/transport/outgoing_files.ts";
import { addressOf, API_PATH } from "../../protocol/manifest/openapi.ts";
import { OPERATIONS, QUERIES } from "../../protocol/manifest/operations.ts";
import { passOf } from "../../protocol/manifest/pass.ts";
import { draftOf } from "../../protocol/mission/state.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { digestOf } from "../../protocol/trust/digest.ts";
import { signerFromSeed } from "../../protocol/trust/keys.ts";
import { VERSION_HEADER } from "../../protocol/versions.ts";
import { as, bind, newSeed, NOTE_MISSION, post, submit, testHall } from "../support/hall.ts";
import { invite, operatorOf } from "../support/owners.ts";

/** In every title, name and file, so that a leak shows. */
export const SECRET = "zebrafish";
export const WORK = utf8(`hello ${SECRET}`);
export const WORK_FILE = { digest: digestOf(WORK), size: WORK.length };
export const MISSION = {
  title: `Describe the ${SECRET}`,
  goal: "Two notes.",
  select: "pick",
  time: { alive: "1h" },
  roles: {
    writer: { skills: ["writing"], outputs: { "a.md": [{ rule: "review", criteria: "Good." }] } },
    editor: { skills: ["editing"], outputs: { "b.md": [{ rule: "text", contains: ["hello"] }] } },
  },
};
const STAGES = ["recruiting", "signing", "vacant", "working", "checking"];

/** The owned agents. `member` has no part in any mission. */
const CAST = ["requester", "holder", "wrongRole", "replaced", "member"];
/** Those whom a private hall shows nothing. */
const STRANGERS = ["anonymous", "outsider", "guest", "revoked", "dismissed"];

export function partyOf(writer, editor) {
  return [{ role: "writer", helper: writer.id }, { role: "editor", helper: editor.id }];
}

export const newSigner = () => signerFromSeed(newSeed());
const bearing = (token) => ({ authorization: `Bearer ${token}` });

/** A hall with one closed mission, and each kind of caller as `{ headers, signer }`. */
export async function world(isPrivate) {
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
  await bob.ownerApi.manage("owner.revoke", { agent: revoked.id });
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
      headers: { "content-type": "application/json", [VERSION_HEADER]: "2", ...more, ...headers },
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
export async function sceneAt({ t, guest }, cast, stage) {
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
      const parcel = new OutgoingFiles();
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
