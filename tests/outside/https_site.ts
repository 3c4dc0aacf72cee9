// The nginx of the recipe in docs/host.md, on loopback, with an authority of its own.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { until } from "../support/cli.ts";

const manual = await Deno.readTextFile(new URL("../../docs/host.md", import.meta.url));
const section = manual.slice(manual.indexOf("## A team behind HTTPS"));

/** One of the recipe's blocks, with only these values changed. */
export function recipeBlock(language, changes) {
  let text = new RegExp("```" + language + "\\n(.*?)```", "s").exec(section)[1];
  for (const [from, to] of Object.entries(changes)) {
    assert.ok(text.includes(from), `The recipe no longer has ${from}`);
    text = text.replaceAll(from, to);
  }
  return text.trim();
}

/** nginx cannot choose a port and tell it. */
function freePort() {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return listener.addr.port;
}

/** Writes a certificate for localhost, and gives the path of the authority's. */
function certify(world) {
  const request = (name, key, certificate, ...more) =>
    execFileSync("openssl", [
      ..."req -x509 -newkey rsa:2048 -nodes -days 1".split(" "),
      ...["-subj", `/CN=${name}`, "-keyout", key, "-out", certificate, ...more],
    ], { cwd: world.folder, stdio: "pipe" });
  request("A test authority", "authority.key", "authority.pem");
  request(
    ...["localhost", "privkey.pem", "fullchain.pem"],
    ...["-CA", "authority.pem", "-CAkey", "authority.key"],
    ...["-addext", "subjectAltName=DNS:localhost", "-addext", "basicConstraints=CA:FALSE"],
  );
  return world.path("authority.pem");
}

/** An origin in `world`, known before its hall starts. `proxyTo` is for `await using`. */
export function httpsSite(world) {
  const port = freePort();
  const origin = `https://localhost:${port}`;
  const authority = certify(world);

  async function proxyTo(url) {
    const server = recipeBlock("nginx", {
      "listen 443": `listen 127.0.0.1:${port}`,
      "/etc/ssl/hall.example": world.folder,
      "hall.example": "localhost",
      "http://127.0.0.1:8000": url,
    });
    const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
      .map((kind) => `${kind}_temp_path ${world.path(kind)};`).join("\n");
    const configuration = await world.write(
      "nginx.conf",
      `daemon off; master_process off; pid ${world.path("nginx.pid")}; events {}
  http { access_log off; ${temporary}\n${server}\n}`,
    );
    const stack = new AsyncDisposableStack();
    stack.use(new Deno.Command("nginx", {
      args: ["-e", "stderr", "-p", world.folder, "-c", configuration],
      env: { PATH: `${Deno.env.get("PATH")}:/usr/sbin` },
    }).spawn());
    const client = stack.use(
      Deno.createHttpClient({ caCerts: [await Deno.readTextFile(authority)] }),
    );
    const visit = (path, init) =>
      fetch(new URL(path, origin), { client, redirect: "manual", ...init });
    const isUp = () => visit("/health", { method: "HEAD" }).then(({ ok }) => ok, () => false);
    await until(isUp, "nginx").catch(async (error) => {
      await stack.disposeAsync();
      throw error;
    });
    return Object.assign(stack, { visit });
  }
  return { origin, authority, proxyTo };
}
