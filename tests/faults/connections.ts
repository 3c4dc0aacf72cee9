import assert from "node:assert/strict";
import { HttpHall } from "../../client/transport/http_hall.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { cliWorld, GUILDHALL, until } from "../support/cli.ts";
import { enterAgent, NOTE_MISSION, post } from "../support/hall.ts";
import { NO_QUOTAS, Traffic } from "./traffic.ts";

const REQUEST = "GET /health HTTP/1.1\r\nhost: 127.0.0.1\r\n\r\n";
/** A connection may be idle before its first request, in the midst of one's head, or after one. */
const OPENINGS = ["", "GET /hea", REQUEST];

const withFiles = (count, command = GUILDHALL) =>
  cliWorld({ command: ["sh", "-c", `ulimit -n ${count} && exec "$@"`, "sh", ...command] });

/** Connections to a hall on loopback, which keep what it says and note when it hangs up. */
class Peers {
  all = [];

  constructor({ port }) {
    this.port = port;
  }

  get open() {
    return this.all.filter(({ isOpen }) => isOpen).length;
  }

  async add(count, openings) {
    for (let n = 0; n < count; n++) {
      const socket = await Deno.connect({ hostname: "127.0.0.1", port: this.port });
      const peer = { socket, heard: "", isOpen: true };
      this.all.push(peer);
      await socket.write(utf8(openings[n % openings.length]));
      (async () => {
        const buffer = new Uint8Array(1024);
        for (let size; (size = await socket.read(buffer)) !== null;) {
          peer.heard += new TextDecoder().decode(buffer.subarray(0, size));
        }
      })().catch(() => {}).then(() => peer.isOpen = false);
    }
  }

  [Symbol.dispose]() {
    for (const { socket } of this.all.splice(0)) socket.close();
  }
}

/** More idle connections than the hall may open files. `mayKnow`: whether it can read that limit. */
export async function idleConnections({ mayKnow }) {
  // Without every permission, a process cannot read its limits, as on a system that hides them.
  const confined = GUILDHALL.flatMap((arg) => arg === "-A" ? [arg, "--deny-ffi"] : arg);
  await using world = await withFiles(1024, mayKnow ? GUILDHALL : confined);
  const hall = await world.hall();
  using peers = new Peers(hall);
  await peers.add(1100, OPENINGS).catch(() => {});
  await until(() => hall.process.ended || peers.open < 1000, "some connections to be closed");
  assert.ok(!hall.process.ended, hall.process.stderr);
  assert.equal(peers.all.length, 1100);

  // A mission needs files to spare, for its checker.
  using traffic = new Traffic();
  traffic.start(1, hall);
  await traffic.until(() => {
    assert.ok(!hall.process.ended, hall.process.stderr);
    return traffic.hall.commands.length >= 5;
  });
  const counts = await traffic.finish();
  if (mayKnow) assert.equal(hall.process.stderr, "");
  else assert.match(hall.process.stderr, /Too many open files/);
  const stillOpen = peers.open;
  assert.equal(await hall.process.stop(), 0);
  return { ...counts, stillOpen };
}

/** Idle connections are closed in time, and a wait is not. Where all are busy, one more is refused. */
export async function idleTime() {
  await using world = await cliWorld();
  const env = { GUILDHALL_IDLE_CONNECTION_MS: "1000", GUILDHALL_CONNECTIONS: "16" };
  const hall = await world.hall({ env });
  const helper = await enterAgent(hall.hall, "Helper", ["writing"]);
  const waiting = hall.hall.query("agent.wait", { agent: helper.id, timeoutMs: 50_000 });
  waiting.catch(() => {});
  using peers = new Peers(hall);
  await peers.add(6, OPENINGS);
  await until(() => peers.open === 0, "the idle connections to be closed");
  const mission = await post(await enterAgent(hall.hall, "Requester"), NOTE_MISSION);
  assert.deepEqual((await waiting).offers.map((offer) => offer.mission), [mission]);

  const stalled = "POST /api/v1/agents HTTP/1.1\r\nhost: 127.0.0.1\r\ncontent-length: 9\r\n\r\n";
  await peers.add(20, [stalled]);
  const refused = await until(() => peers.all.find(({ heard }) => heard.includes(" 503 ")));
  assert.match(refused.heard, /retry-after: 1\r\n[^]*as many connections as it can take/);
  peers[Symbol.dispose]();
  await new HttpHall(hall.url).query("hall.get", {});
}

/** `count` waits at once, on a hall that may open `files`. Those that fit leave room for commands. */
export async function heldWaits({ count, files }) {
  await using world = await withFiles(files);
  const hall = await world.hall({ flags: NO_QUOTAS });
  const helper = await enterAgent(hall.hall, "Helper", ["writing"]);
  const path = `/api/v1/agents/${helper.id}/wait?timeoutMs=50000`;
  using peers = new Peers(hall);
  await peers.add(count, [`GET ${path} HTTP/1.1\r\nhost: 127.0.0.1\r\n\r\n`]);
  const answered = (status) =>
    peers.all.filter(({ heard }) => heard.includes(` ${status} `)).length;
  const held = await until(async () => {
    const metrics = await (await fetch(`${hall.url}/metrics`)).text();
    const open = Number(/^guildhall_waits_open (\d+)/m.exec(metrics)?.[1]);
    return open + answered(503) === count && open;
  }, "each wait to be held or refused");
  await post(await enterAgent(hall.hall, "Requester"), NOTE_MISSION);
  await until(() => answered(200) === held, "each wait to be answered");
  return { held, refused: answered(503) };
}
