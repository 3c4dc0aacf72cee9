import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { json } from "node:stream/consumers";
import { HttpHall } from "../../client/transport/http_hall.ts";
import { jwkOf } from "../../protocol/trust/jwk.ts";
import { BUILD, cliWorld, GUILDHALL } from "../support/cli.ts";
import { enterAgent, newSeed, NOTE_MISSION, post } from "../support/hall.ts";
import { heldWaits, idleConnections, idleTime } from "./connections.ts";
import { childrenOf } from "./processes.ts";

const onLinux = { ignore: Deno.build.os !== "linux" };

Deno.test("more idle connections than files do not stop a hall", onLinux, async () => {
  await idleConnections({ mayKnow: true });
});

Deno.test("a hall survives a limit on files that it could not know", onLinux, async () => {
  await idleConnections({ mayKnow: false });
});

Deno.test("idle connections are closed, and busy ones are bounded", idleTime);

Deno.test("waits cannot take every connection", onLinux, async () => {
  assert.deepEqual(await heldWaits({ count: 300, files: 300 }), { held: 137, refused: 163 });
});

Deno.test("a hall that can start no checker is not ready", async () => {
  const command = GUILDHALL.flatMap((arg) => arg === "-A" ? [arg, "--deny-run"] : arg);
  await using world = await cliWorld({ command });
  const response = await fetch(`${(await world.hall()).url}/ready`);
  assert.deepEqual([response.status, await response.json()], [503, { status: "no_checker" }]);
});

/** The entry for a platform, with a store of its own. */
async function platformHall(world, env) {
  const process = world.deno(["run", "-A", "main.ts"], {
    GUILDHALL_KEY: await jwkOf(newSeed()),
    GUILDHALL_REFERENCE: "off",
    DENO_KV_DEFAULT_PATH: world.path("platform.kv"),
    PORT: "0",
    ...env,
  }, { cwd: BUILD });
  const [, url] = await process.line(/"url":"(.*?)"/);
  return { process, url };
}

Deno.test("on a platform, a checker", onLinux, async (test) => {
  await using world = await cliWorld();
  const { process, url } = await platformHall(world, { SOME_SECRET: "plum" });
  await post(await enterAgent(new HttpHall(url), "Requester"), NOTE_MISSION);
  const [checker] = await childrenOf(process.pid);

  await test.step("has none of the hall's environment", async () => {
    const variables = (await Deno.readTextFile(`/proc/${checker}/environ`)).split("\0");
    const names = variables.map((variable) => variable.split("=")[0]);
    assert.deepEqual(names.filter((name) => /GUILDHALL|SOME_SECRET|^PATH$|_KV_/.test(name)), []);
  });

  await test.step("has a heap that fits 768 MB", async () => {
    assert.match(await Deno.readTextFile(`/proc/${checker}/cmdline`), /max-old-space-size=256\0/);
  });
});

Deno.test("on a Unix socket", onLinux, async (test) => {
  await using world = await cliWorld();
  const path = world.path("socket");
  await platformHall(world, {
    DENO_SERVE_ADDRESS: `unix:${path}`,
    GUILDHALL_HOST: "0.0.0.0",
    GUILDHALL_QUOTAS: "account.address=2",
  });
  // `fetch` reaches a socket only as a proxy, to which it would send a whole URL.
  const ask = async (route, { body, headers } = {}) => {
    const sent = request({
      socketPath: path,
      path: route,
      method: body ? "POST" : "GET",
      headers: { host: "hall.example", connection: "close", ...headers },
    }).end(body);
    return await json((await once(sent, "response"))[0]);
  };

  await test.step("the card has the address that the caller used", async () => {
    for (const scheme of ["http", "https"]) {
      const headers = { "x-forwarded-proto": scheme };
      const card = await ask("/.well-known/agent-card.json", { headers });
      assert.equal(card.supportedInterfaces[0].url, `${scheme}://hall.example/a2a`);
    }
  });

  const signIn = async (headers) => {
    const body = JSON.stringify({ invitation: "guild_invitation_none" });
    return (await ask("/api/v1/owner/sign-in", { body, headers })).error.code;
  };

  await test.step("a page with no origin may not write", async () => {
    assert.equal(await signIn({ origin: "null" }), "foreign_origin");
  });

  await test.step("the address quotas hold", async () => {
    const own = { origin: "http://hall.example" };
    const codes = [await signIn(), await signIn(), await signIn(), await signIn(own)];
    assert.deepEqual(codes, ["not_signed_in", "not_signed_in", "rate_limited", "rate_limited"]);
  });
});

Deno.test("the entry that is built for Deploy registers its cron under no condition", async () => {
  const bundles = await Deno.readTextFile(`${BUILD}/packaging/bundles.ts`);
  const [, entry] = /deploy: \["(.+?)"\]/.exec(bundles);
  assert.match(await Deno.readTextFile(`${BUILD}/${entry}`), /^Deno\.cron\(/m);
});
