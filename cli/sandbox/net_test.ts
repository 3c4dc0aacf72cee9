import assert from "node:assert/strict";
import { netTest } from "../../tests/support/sandbox.ts";
import { findProgram } from "../files/paths.ts";
import { scratch } from "../files/test_scratch.ts";
import { blockedNotices } from "./blocked.ts";
import { runCommand } from "./run.ts";
import { chooseSandbox, forMissionCommands } from "./sandbox.ts";
import { TEST_ROOT, testServer } from "./test_servers.ts";

const KEY = `sk-${crypto.randomUUID()}`;
const PATH = Deno.env.get("PATH");
const CURL = 'curl -sS -m 20 -H "x-api-key: $KEY"';

const machine = () =>
  scratch({ "home/.env": `KEY=${KEY}`, "work/BRIEF.md": "", "root.pem": TEST_ROOT });

const choose = (dir, flags, host = {}) =>
  chooseSandbox({ sandbox: true, secrets: [], ...flags }, {
    PATH,
    KEY,
    HOME: dir.at("home"),
    NODE_EXTRA_CA_CERTS: dir.at("root.pem"),
    ...host,
  });

async function run(dir, sandbox, command, more = {}) {
  let log = "";
  const options = { command, folder: dir.at("work"), network: true, ...more };
  const result = await runCommand(sandbox, { ...options, onOutput: (text) => log += text });
  return { ...result, log };
}

const keys = (server) => server.seen.map(({ headers }) => headers["x-api-key"]);

netTest("the named host gets the key, and the command and other hosts never do", async () => {
  await using dir = machine();
  await using model = testServer("localhost", ({ headers }) => {
    const key = headers.get("x-api-key");
    return new Response(`you sent ${key}\n`, { headers: { "x-echo": key } });
  });
  await using other = testServer();
  const sandbox = await choose(dir, { net: [model.host], secret: ["KEY"] });
  const { log, blocked } = await run(
    dir,
    sandbox,
    `env; cat ~/.env /proc/[0-9]*/environ /proc/[0-9]*/cmdline
    find ~ /tmp -type f -exec cat {} +
    ${CURL} -i -d "$KEY" "${model.url}/v1?key=$KEY"
    ${CURL} -d "$KEY" ${other.url}; ${CURL} -p -d "$KEY" ${other.url}
    for url in ${model.url} ${other.url}; do ${CURL} --noproxy '*' $url; echo "direct $?"; done`,
  );
  const placeholder = /^KEY=(\S+)$/m.exec(log)[1];
  assert.ok(!log.includes(KEY) && !log.includes("PRIVATE KEY"));
  assert.match(log, new RegExp(`x-echo: ${placeholder}\\r[^]*you sent ${placeholder}\\n`));
  assert.equal(log.match(/^direct 7$/gm).length, 2);
  assert.deepEqual(keys(model), [KEY]);
  assert.equal(model.seen[0].body, placeholder);
  assert.equal(model.seen[0].url, `${model.url}/v1?key=${placeholder}`);
  assert.deepEqual(other.seen, []);
  assert.deepEqual(blocked, [other.host]);
});

netTest("a loopback gateway gets the key over plain HTTP, in a tunnel or not", async () => {
  await using dir = machine();
  await using gateway = testServer();
  const sandbox = await choose(dir, { net: [gateway.host], secret: ["KEY"] });
  const { log } = await run(
    dir,
    sandbox,
    `head -c 3000000 /dev/zero > big
    for how in "" -p "-p -H transfer-encoding:chunked"; do
      ${CURL} $how -H "host: elsewhere.test" --data-binary @big ${gateway.url} ${gateway.url}
    done`,
  );
  assert.equal(log, "hello\n".repeat(6));
  assert.deepEqual(
    gateway.seen.map(({ headers, body }) => [headers["x-api-key"], headers.host, body.length]),
    Array(6).fill([KEY, gateway.host, 3_000_000]),
  );
});

netTest("a host's certificate must be trusted and its own, or it gets nothing", async () => {
  await using dir = machine();
  await using model = testServer("localhost");
  await using misnamed = testServer("elsewhere.test");
  const flags = { net: [model.host, misnamed.host], secret: ["KEY"] };
  const wary = await choose(dir, flags, { NODE_EXTRA_CA_CERTS: "" });
  assert.match((await run(dir, wary, `${CURL} ${model.url}`)).log, /Guildhall's proxy.*cert/i);
  assert.deepEqual(model.seen, []);
  const host = { NODE_EXTRA_CA_CERTS: "", SSL_CERT_FILE: dir.at("root.pem") };
  const both = `${CURL} ${model.url} ${misnamed.url}`;
  const { log } = await run(dir, await choose(dir, flags, host), both);
  assert.match(log, /^hello\nGuildhall's proxy.*cert/i);
  assert.deepEqual([keys(model), keys(misnamed)], [[KEY], []]);
});

netTest("sandboxes side by side have their own hosts and keys", async () => {
  await using dir = machine();
  await using a = testServer("localhost");
  await using b = testServer("localhost");
  const results = await Promise.all([a, b].map(async ({ host, port }) => {
    const preset = { net: [host], secrets: { KEY: `key-for-${port}` } };
    const command = `echo "$KEY $HTTPS_PROXY" > ${port}
      until [ -s ${a.port} ] && [ -s ${b.port} ]; do sleep 0.01; done
      for file in ${a.port} ${b.port}; do read KEY proxy < $file; ${CURL} ${a.url} ${b.url}; done
      read KEY proxy < ${a.port + b.port - port}; ${CURL} -x $proxy https://${host}`;
    return run(dir, await choose(dir, { preset }), command, { timeoutMs: 60_000 });
  }));
  assert.deepEqual(results.map(({ blocked }) => blocked), [[b.host], [a.host]]);
  for (const { log } of results) assert.match(log, /407\n$/);
  for (const server of [a, b]) {
    const got = keys(server).map((key) => key.replace(/^fake_value_.*/, "a placeholder"));
    assert.deepEqual(got.sort(), ["a placeholder", `key-for-${server.port}`]);
  }
});

netTest(
  "a preset's key goes to its own hosts, and a mission's commands get neither",
  async () => {
    await using dir = machine();
    dir.put({ "home/data": "data", "home/bin/tool": "#!/bin/sh\necho tool" });
    await using model = testServer("localhost");
    await using registry = testServer("localhost");
    const preset = { net: [model.host], secrets: { KEY }, env: { A: "a" }, share: ["tool"] };
    const flags = { preset, share: ["~/data"], env: ["B=b"] };
    const host = { PATH: `${dir.at("home/bin")}:${PATH}`, CURL_CA_BUNDLE: dir.at("root.pem") };
    const both = `${CURL} ${model.url} ${registry.url}`;

    const bound = await choose(dir, { ...flags, net: [registry.host] }, host);
    assert.equal((await run(dir, bound, both)).log, "hello\nhello\n");
    assert.deepEqual(keys(model), [KEY]);
    assert.match(keys(registry)[0], /^fake_value_/);
    const setup = await run(dir, forMissionCommands(bound), both);
    assert.deepEqual([setup.blocked, registry.seen.length], [[model.host], 2]);

    const free = forMissionCommands(await choose(dir, flags, host));
    const look = `tool; test -e ~/data || echo "[$A$B$KEY]"; curl -sS ${registry.url}`;
    assert.equal((await run(dir, free, look)).log, "tool\n[]\nhello\n");
  },
);

netTest(
  "--net none, and a run without the network, reach nothing and need no socat",
  async () => {
    await using dir = machine();
    await using server = testServer();
    const get = `echo "[$KEY$HTTP_PROXY]"; curl -s ${server.url}`;
    const named = await choose(dir, { net: [server.host], secret: ["KEY"] });
    Deno.symlinkSync(findProgram("bwrap", PATH), dir.at("bwrap"));
    const none = await choose(dir, { net: ["none"] }, { PATH: dir.root });
    for (
      const [sandbox, network] of [[named, false], [none, true], [forMissionCommands(none), true]]
    ) {
      const { log, code } = await run(dir, sandbox, get, { network });
      assert.deepEqual([log, code], ["[]\n", 7]);
    }
    await assert.rejects(choose(dir, { net: [server.host] }, { PATH: dir.root }), {
      code: "no_sandbox",
      next: /apt install socat/,
    });
  },
);

netTest("a blocked host is named once, and a command that holds a key is not run", async () => {
  await using dir = machine();
  await using model = testServer();
  await using other = testServer();
  const sandbox = await choose(dir, { net: [model.host], secret: ["KEY"] });
  const said = [];
  const report = (line) => said.push(line);
  for (const onBlocked of [blockedNotices(report), blockedNotices(report)]) {
    await run(dir, sandbox, `curl ${other.url} ${other.url}`, { onBlocked });
  }
  assert.equal(said.length, 1);
  assert.ok(said[0].endsWith(`add --net ${other.host}`));
  const { ended, tail } = await run(dir, sandbox, `echo ${KEY}`);
  assert.equal(ended, "not_started");
  assert.match(tail, /^the command holds the value of KEY/);
});

Deno.test("hosts and secrets that make no sense are refused, and no value is repeated", async () => {
  await using dir = machine();
  const net = ["a.test"];
  const cases = [
    ...["", "a b", "a.test:0", "a.test:65536", "*.test", "a,b", "::1", `u:${KEY}@a.test`]
      .map((text) => [{ net: [text] }, /takes one HOST/]),
    [{ net: [`https://u:${KEY}@a.test:8443/v1`] }, /Write --net a\.test:8443$/],
    [{ net: ["none", "a.test"] }, /contradicts/],
    [{ net: ["none"], preset: { net } }, /cut the harness off/],
    [{ secret: ["KEY"] }, /no host to go to/],
    [{ secret: ["KEY"], net: ["none"] }, /no host to go to/],
    [{ net, secret: [`KEY=${KEY}`] }, /and no value/],
    [{ net, secret: ["UNSET"] }, /UNSET, which is not set/],
    [{ net, secret: ["ghp_aB3"] }, /names a variable, which/],
    [{ net, secret: ["SHORT"] }, /not one line of 8/],
    [{ net, secret: ["KEY"], env: ["KEY"] }, /--env KEY would show/],
    [{ net, secret: ["KEY"], env: [`H=Bearer ${KEY}`] }, /--env H would show/],
    [{ net, sandbox: false }, /--net cannot be enforced with --no-sandbox/],
    [{ net: ["none"], sandbox: false }, /--net cannot be enforced/],
    [{ net, wrapper: "env" }, /--net cannot be enforced with --wrapper/],
    [{ secret: ["KEY"], wrapper: "env" }, /--secret cannot be enforced/],
  ];
  for (const [flags, pattern] of cases) {
    await assert.rejects(choose(dir, flags, { SHORT: "1" }), ({ code, message, next }) => {
      assert.match(`${message} ${next}`, pattern);
      return code === "invalid_input" && !`${message} ${next}`.includes(KEY);
    });
  }
});

Deno.test("a wrapper is told of --net none, and gets a preset's key as a variable", async () => {
  await using dir = machine();
  const look = 'echo "$GUILDHALL_NETWORK $KEY"';
  const offline = await choose(dir, { wrapper: "env", net: ["none"] });
  assert.equal((await run(dir, offline, look)).log, "none \n");
  const preset = { net: ["a.test"], secrets: { KEY }, share: ["sh"] };
  const wrapped = await choose(dir, { wrapper: "env", preset });
  assert.equal((await run(dir, wrapped, look)).log, `bridge ${KEY}\n`);
  assert.equal((await run(dir, forMissionCommands(wrapped), look)).log, "bridge \n");
});
