// Every way into a hall, as every kind of caller, on an open and on a private hall.
import assert from "node:assert/strict";
import { API_PATH, STREAMS } from "../../protocol/manifest/openapi.ts";
import { OPERATIONS } from "../../protocol/manifest/operations.ts";
import { COMMANDS } from "../../protocol/mission/command.ts";
import { sign } from "../../protocol/trust/signing.ts";
import { routes } from "../../routes/(_shared)/table.ts";
import { COMMAND_ROWS, OWNER_ROWS, READS, SIGNED_ROWS } from "./rows.ts";
import { newSigner, sceneAt, SECRET, WORK_FILE, world } from "./world.ts";

/** Those who have no key, and so can only forge a signature. */
const KEYLESS = ["anonymous", "cookie", "token", "otherOwner", "operator"];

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
  await w.owners[row.by].ownerApi.manage("owner.revoke", { agent: entitled.id });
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
  const rows = [READS, OWNER_ROWS, SIGNED_ROWS].flatMap(Object.keys);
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
      for (
        const [name, { gets = {}, rest = "not_signed_in", input }] of Object.entries(OWNER_ROWS)
      ) {
        for (const [kind, caller] of callers) {
          const given = await input?.(w, kind.toLowerCase()) ?? {};
          assert.equal(await w.call(name, caller, given), gets[kind] ?? rest, `${name} as ${kind}`);
        }
      }
      assert.deepEqual(t.faults, []);
    });
  });
}
