import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { isIP } from "node:net";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { scratch } from "../files/test_scratch.ts";
import { hostText, parseHost } from "./hosts.ts";
import { maskedStream } from "./masked_stream.ts";
import { startProxy } from "./proxy.ts";
import { Routes } from "./routes.ts";
import { TEST_ROOT, testServer } from "./test_servers.ts";

const KEY = "sk-the-real-key";
const resolvesTo = (address) => (_name, _options, done) =>
  done(null, [{ address, family: isIP(address) }]);

/** A proxy for which every name is this machine, and curl set up as a command would be. */
async function proxied(net, { host = {}, secret = true } = {}) {
  const stack = new AsyncDisposableStack();
  const dir = stack.use(scratch({ "root.pem": TEST_ROOT }));
  const [hosts, blocked] = [net.map(parseHost), []];
  const { env } = stack.use(
    await startProxy({
      hosts,
      secrets: secret ? [{ name: "KEY", value: KEY, hosts }] : [],
      folder: dir.root,
      host: { SSL_CERT_FILE: dir.at("root.pem"), ...host },
      resolve: resolvesTo("127.0.0.1"),
      onBlocked: (host) => blocked.push(hostText(host)),
    }),
  );
  const start = (...args) =>
    new Deno.Command("curl", {
      args: ["-q", "-sN", "-m", "20", "-H", `x-api-key: ${env.KEY}`, ...args],
      env: { PATH: Deno.env.get("PATH"), ...env },
      clearEnv: true,
      stdout: "piped",
    }).spawn();
  const curl = async (...args) => new TextDecoder().decode((await start(...args).output()).stdout);
  return Object.assign(stack, { env, blocked, start, curl });
}

Deno.test("a name that is not loopback gets the key over HTTPS alone", async () => {
  await using plain = testServer();
  await using secure = testServer("model.test");
  await using proxy = await proxied(
    [plain, secure].flatMap(({ port }) => [`model.test:${port}`, `127.0.0.1:${port}`]),
  );
  await proxy.curl(`http://model.test:${plain.port}`);
  await proxy.curl("-p", `http://model.test:${plain.port}`);
  await proxy.curl(`https://MODEL.test:${secure.port}`);
  const keys = ({ seen }) => seen.map(({ headers }) => headers["x-api-key"]);
  assert.deepEqual([keys(plain), keys(secure)], [[proxy.env.KEY, proxy.env.KEY], [KEY]]);
  assert.equal(plain.seen[0].headers["proxy-authorization"], undefined);
});

Deno.test("a named host that resolves to this machine is not reached", async () => {
  await using server = testServer();
  for (const secret of [true, false]) {
    await using proxy = await proxied(["model.test"], { secret });
    await proxy.curl(`http://model.test:${server.port}`);
    await proxy.curl("-p", `http://model.test:${server.port}`);
    assert.deepEqual(proxy.blocked, Array(2).fill(`127.0.0.1:${server.port}`));
    assert.equal(proxy.env.NO_PROXY, "localhost,127.0.0.1,::1");
  }
  assert.deepEqual(server.seen, []);
});

Deno.test("a lookup gives a private address only if that is named too", async () => {
  // The lookup alone is asked, so nothing is connected to.
  const gives = (address, net = []) =>
    new Promise((resolve) => {
      const hosts = net.map(parseHost);
      const routes = new Routes({ hosts, host: {}, onBlocked() {}, resolve: resolvesTo(address) });
      routes.lookupFor(443)("model.test", {}, (error) => resolve(!error));
    });
  const inward = "10.1.2.3 172.16.0.1 192.168.1.1 100.64.0.1 169.254.1.1 0.0.0.0 ::1 fd00::1 " +
    "::ffff:10.1.2.3 64:ff9b::a01:203";
  for (const address of inward.split(" ")) assert.equal(await gives(address), false, address);
  assert.equal(await gives("203.0.113.7"), true);
  assert.equal(await gives("10.1.2.3", ["10.1.2.3:443"]), true);
  assert.equal(await gives("10.1.2.3", ["10.1.2.3:80"]), false);
});

Deno.test("the user's own proxy is the way out, and the command does not learn of it", async () => {
  await using model = testServer("model.test");
  const net = [`model.test:${model.port}`];
  await using parent = await proxied([...net, `127.0.0.1:${model.port}`], { secret: false });
  await using proxy = await proxied(net, { host: { https_proxy: parent.env.HTTPS_PROXY } });
  assert.equal(await proxy.curl(`https://${net[0]}`), "hello\n");
  assert.equal(model.seen[0].headers["x-api-key"], KEY);
  assert.ok(!Object.values(proxy.env).includes(parent.env.HTTPS_PROXY));
});

Deno.test("an event arrives while its answer is open, and hanging up ends the answer", async () => {
  const cancelled = Promise.withResolvers();
  const start = (stream) => stream.enqueue(Buffer.from("data: 1\n\n"));
  await using model = testServer(
    "localhost",
    () => new Response(new ReadableStream({ start, cancel: cancelled.resolve })),
  );
  await using proxy = await proxied([model.host]);
  await using curl = proxy.start(model.url);
  for await (const bytes of curl.stdout) {
    assert.equal(Buffer.from(bytes).toString(), "data: 1\n\n");
    break;
  }
  curl.kill();
  await cancelled.promise;
});

Deno.test("what cannot be searched for a key is refused", async () => {
  const headers = { "content-encoding": "gzip" };
  await using model = testServer("localhost", () => new Response(KEY, { headers }));
  await using proxy = await proxied([model.host]);
  assert.match(await proxy.curl("--compressed", model.url), /the answer is compressed/);
  const upgrade = ["-H", "connection: upgrade", "-H", "upgrade: websocket"];
  assert.match(await proxy.curl("-i", ...upgrade, model.url), /HTTP\/1.1 426/);
  assert.equal(model.seen.length, 1);
});

Deno.test("a key is masked wherever a stream is cut, and the cuts tell nothing of it", async () => {
  const through = (...chunks) => Readable.from(chunks).pipe(maskedStream(new Map([[KEY, "X"]])));
  const bytes = Buffer.from(`é ${KEY}${KEY}\n${KEY} sk-the`);
  for (let cut = 0; cut <= bytes.length; cut++) {
    assert.equal(
      await text(through(bytes.subarray(0, cut), bytes.subarray(cut))),
      "é XX\nX sk-the",
    );
  }
  const passed = (guess) => {
    const stream = maskedStream(new Map([[KEY, "X"]]));
    stream.write(`${"-".repeat(40)}${guess}`);
    return stream.read().length;
  };
  assert.equal(passed("sk-t"), passed("sk-x"));
});

Deno.test("a host has one spelling", () => {
  const written = [" API.Example.com. ", "bücher.test:443", "[0:0::1]:80", "127.1"];
  assert.deepEqual(
    written.map((text) => hostText(parseHost(text))),
    ["api.example.com", "xn--bcher-kva.test:443", "[::1]:80", "127.0.0.1"],
  );
});
