import assert from "node:assert/strict";
import { base64 } from "@scure/base";
import { pause } from "../../client/transport/pause.ts";
import { API_PATH } from "../../protocol/manifest/openapi.ts";
import { missionIdOf } from "../../protocol/mission/names.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { sign } from "../../protocol/trust/signing.ts";
import { cliWorld, until } from "../support/cli.ts";
import { as, enterAgent } from "../support/hall.ts";
import { postLarge, SlowPeers, UPLOAD_PATH } from "./peers.ts";
import { residentMiB } from "./processes.ts";
import { filler, NO_QUOTAS, Traffic } from "./traffic.ts";

const times = (length, make) => Promise.all(Array.from({ length }, (_, n) => make(n)));

/**
 * Floods a hall in one way after another, while missions go on. `scale` multiplies each flood.
 * Gives each one's statuses, and the hall's peak of resident memory by its end.
 */
export async function overload({ scale, quotas, fileBytes }) {
  await using world = await cliWorld();
  using traffic = new Traffic();
  const running = await world.hall({ flags: quotas ? [] : NO_QUOTAS });
  const { url, key, process } = running;
  traffic.through(running);
  const agent = await enterAgent(traffic.hall, "Flooder", ["juggling"]);
  const large = await postLarge(agent, fileBytes);
  const report = { "at rest": { MiB: await residentMiB(process.pid) } };
  traffic.start(1, running);

  async function ask(path, request) {
    const response = await fetch(url + path, request);
    await response.body.pipeTo(new WritableStream());
    if (!response.ok) assert.ok(response.headers.get("retry-after") > 0, `${path} says when`);
    return response.status;
  }
  async function flood(name, count, each) {
    const statuses = await times(count, each);
    const groups = Object.entries(Object.groupBy(statuses, (status) => status));
    for (const [status] of groups) assert.match(status, /^(200|429|503|unanswered)$/, name);
    // Others are served while the slow peers of this flood are still connected.
    await traffic.flow(5);
    const counts = Object.fromEntries(groups.map(([status, { length }]) => [status, length]));
    report[name] = { ...counts, MiB: await residentMiB(process.pid) };
  }

  const mission = missionIdOf(agent.id, "never posted");
  const files = [{
    name: "large.txt",
    digest: large.digest,
    size: large.content.length,
    salted: false,
    public: [],
  }];
  const payload = { hall: key, mission, signer: agent.id, at: agent.now(), files };
  const body = utf8(JSON.stringify({
    upload: await sign(agent.signer, "upload", payload),
    contents: [base64.encode(large.content)],
  }));
  await flood("large uploads", 4 * scale, () => ask(UPLOAD_PATH, { method: "POST", body }));
  assert.ok(report["large uploads"][200] > 0, "a crowd of uploads does not shut them all out");

  {
    using peers = new SlowPeers(running);
    await flood("stalled uploads", 4 * scale, async () => {
      const { answer } = await peers.upload(body);
      return await Promise.race([answer, pause(100 * scale)]) || "unanswered";
    });
    await until(async () => await ask(UPLOAD_PATH, { method: "POST", body }) !== 503, "room");
  }
  {
    using peers = new SlowPeers(running);
    await flood("stalled downloads", 10 * scale, () => peers.read(large.path));
    assert.deepEqual(await traffic.hall.file(large.id, large.digest), large.content);
    const data = { operation: "file.get", input: { mission: large.id, digest: large.digest } };
    const message = { messageId: "1", role: "ROLE_USER", parts: [{ data }] };
    const call = { jsonrpc: "2.0", id: 1, method: "SendMessage", params: { message } };
    await flood("stalled A2A downloads", 4 * scale, () => peers.read("/a2a", JSON.stringify(call)));
  }
  {
    using peers = new SlowPeers(running);
    const moves = await as(agent, large.id);
    const stream = `${API_PATH}/missions/${large.id}/stream`;
    await flood("unread streams", 150 * scale, () => peers.read(stream));
    const refused = traffic.hall.refusals.get("Too much is waiting here.");
    for (let n = 0; n < 3; n++) await moves.say(filler(n, 100));
    assert.equal(traffic.hall.refusals.get("Too much is waiting here."), refused);
  }
  const wait = `${API_PATH}/agents/${agent.id}/wait?timeoutMs=${500 * scale}`;
  await flood("waits", 300 * scale, () => ask(wait));

  const { input } = traffic.hall.commands[0];
  const command = { method: "POST", body: JSON.stringify(input) };
  await flood("commands to one mission", 300 * scale, () => ask(`${API_PATH}/commands`, command));

  await (await as(agent, large.id)).cancel();
  await traffic.hall.query("log.inclusion", { mission: large.id });
  await traffic.finish({ otherMissions: 1 });
  assert.equal(process.stderr, "");
  return report;
}
