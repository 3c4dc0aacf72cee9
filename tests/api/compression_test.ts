import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { get } from "node:http";
import { gunzipSync } from "node:zlib";
import { QUERIES } from "../../protocol/manifest/operations.ts";
import { until } from "../support/cli.ts";
import { as, NOTE_MISSION, post, testHall } from "../support/hall.ts";

const INPUT = "Say hello. ".repeat(1000);
const GZIP = { "accept-encoding": "gzip, br" };

Deno.test("what the hall compresses, and what it lets a browser keep", async (t) => {
  await using hall = await testHall({ quotas: { "post.guest": 100 } });
  const requester = await hall.agent("Asker");
  const mission = await post(requester, {
    ...NOTE_MISSION,
    inputs: [{ name: "a.txt", text: INPUT }],
  });
  for (let n = 0; n < 19; n++) await post(requester, NOTE_MISSION);

  /** By node:http, since fetch would undo the compression. */
  const open = (path, headers) =>
    new Promise((resolve, reject) =>
      get(hall.url + path, { headers, agent: false }, resolve).on("error", reject)
    );
  const wire = async (path, headers = GZIP) => {
    const response = await open(path, headers);
    return { headers: response.headers, body: Buffer.concat(await Array.fromAsync(response)) };
  };
  const codingOf = async (path, headers) => (await wire(path, headers)).headers["content-encoding"];

  await t.step("pages, styles and long JSON shrink, and say the same", async () => {
    const paths = ["/board", "/assets/style.css", "/api/v1/missions", "/api/v1/openapi.json"];
    for (const path of [...paths, "/a2a/schemas.json", "/webmcp/tools.json"]) {
      const [packed, plain] = [await wire(path), await wire(path, {})];
      assert.equal(packed.headers["content-encoding"], "gzip", path);
      assert.equal(plain.headers["content-encoding"], undefined, path);
      assert.deepEqual(gunzipSync(packed.body), plain.body, path);
      assert.ok(packed.body.length < plain.body.length / 2, path);
      for (const { headers } of [packed, plain]) assert.match(headers.vary, /accept-encoding/i);
    }
  });

  await t.step("only for a caller that takes gzip", async () => {
    const expected = { "gzip;q=0, *": false, "br": false, "*": true, "br, GZIP; q=0.5": true };
    for (const [accepted, takes] of Object.entries(expected)) {
      const coding = await codingOf("/board", { "accept-encoding": accepted });
      assert.equal(coding === "gzip", takes, accepted);
    }
  });

  await t.step("short answers, fonts and downloads go as they are", async () => {
    for (const path of ["/api/v1/log/checkpoint", "/health", "/assets/figtree.woff2"]) {
      assert.equal(await codingOf(path), undefined, path);
    }
    const { digest } = (await hall.hall.query("mission.get", { mission })).posting.inputs[0].file;
    const several = QUERIES["file.several"].path.replace(":mission", mission);
    for (const path of [`/missions/${mission}/files/${digest}`, `${several}?digests=${digest}`]) {
      const { headers, body } = await wire(`/api/v1${path}`);
      assert.equal(headers["content-encoding"], undefined, path);
      assert.ok(body.length >= INPUT.length, path);
    }
  });

  await t.step("a stream gives each event as it happens, while it stays open", async () => {
    const stream = await open(`/api/v1/missions/${mission}/stream`, GZIP);
    assert.equal(stream.headers["content-encoding"], undefined);
    let text = "";
    stream.on("data", (piece) => text += piece);
    await until(() => text.includes('"posted"'));
    await (await as(await hall.agent("Helper", ["writing"]), mission)).apply();
    await until(() => text.includes('"applied"'));
    assert.equal(stream.complete, false);
    stream.destroy();
  });

  await t.step("a wait ends with its news, and a long answer to it shrinks", async () => {
    const { id } = await hall.agent("Waiter", ["writing"]);
    const path = `/api/v1/agents/${id}/wait?timeoutMs=50000`;
    const known = JSON.parse((await wire(path, {})).body);
    const waiting = wire(`${path}&unless=${known.state}`);
    const news = await post(requester, NOTE_MISSION);
    const { offers } = JSON.parse(gunzipSync((await waiting).body));
    assert.ok(offers.some((offer) => offer.mission === news));
  });

  await t.step("a HEAD has no body, and a missing asset is not kept", async () => {
    const head = await fetch(`${hall.url}/board`, { method: "HEAD", headers: GZIP });
    assert.deepEqual([head.status, await head.text()], [200, ""]);
    const { headers } = await wire("/assets/absent-AAAAAAAA.js");
    assert.doesNotMatch(headers["cache-control"] ?? "", /immutable/);
  });

  await t.step("no size tells of a secret", async () => {
    const account = await wire("/account");
    assert.equal(account.headers["content-encoding"], undefined);
    assert.match(account.headers["cache-control"], /no-transform/);
    for (const path of ["/board?text=note", "/api/v1/missions?text=note"]) {
      const from = (site) => wire(path, { ...GZIP, cookie: "a=b", "sec-fetch-site": site });
      assert.equal((await from("same-origin")).headers["content-encoding"], "gzip");
      for (const site of ["cross-site", "same-site", ""]) {
        const { headers } = await from(site);
        assert.equal(headers["content-encoding"], undefined, site);
        assert.match(headers["cache-control"], /no-transform/);
      }
    }
  });

  await t.step(
    "an asset is kept for good at an address with its hash, and at no other",
    async () => {
      const keeping = async (path) => (await wire(path)).headers["cache-control"];
      const [styles] = /\/assets\/style\.css\?v=\w+/.exec((await wire("/board", {})).body);
      const [font] = /figtree\.woff2\?v=\w+/.exec((await wire(styles, {})).body);
      for (const path of [styles, `/assets/${font}`]) {
        assert.match(
          await keeping(path),
          /immutable/,
        );
      }
      for (const path of ["/assets/style.css", "/assets/style.css?v=older"]) {
        assert.equal(await keeping(path), "no-cache");
      }
    },
  );
});
