// Loads the library, which is slow, so import this file only for a run that names hosts.
// Its `SandboxManager` holds one policy for a process, and a pool needs one for each helper. So its
// parts are imported one by one, and its version is pinned exactly.
import type { Buffer } from "node:buffer";
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { createHttpProxyServer } from "@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js";
import { generateProxyEnvVars } from "@anthropic-ai/sandbox-runtime/dist/sandbox/sandbox-utils.js";
import { trustedRoots } from "./certificates.ts";
import type { Variables } from "./environment.ts";
import { admits, hostName, isLoopback } from "./hosts.ts";
import type { Secret } from "./net_policy.ts";
import { type RouteOptions, Routes } from "./routes.ts";
import { SecretRelay, type Target } from "./secret_relay.ts";

export interface ProxyOptions extends RouteOptions {
  readonly secrets: readonly Secret[];
  /** The run's own folder, which the command can read. It gets the certificates to trust. */
  readonly folder: string;
  /** Listen on this Unix socket, which the sandbox joins to this port. Default: a loopback port. */
  readonly bridge?: { readonly socket: string; readonly port: number };
}

/** One run's only way out. Nothing but the authority's keys is shared with another run's. */
export interface Proxy extends AsyncDisposable {
  /** On the command's loopback. */
  readonly port: number;
  /** The proxy's address, the certificates to trust, and the placeholders. */
  readonly env: Variables;
}

const MOST_CONNECTIONS = 256;

export async function startProxy(options: ProxyOptions): Promise<Proxy> {
  const { hosts, secrets, folder, bridge } = options;
  // Other users and other sandboxes may be able to connect, and must get nowhere.
  const token = crypto.randomUUID();
  const routes = new Routes(options);
  let relay: SecretRelay | undefined;
  let bundle: string | undefined;
  if (secrets.length > 0) {
    const roots = trustedRoots(options.host);
    relay = new SecretRelay(secrets, routes, roots);
    bundle = join(folder, "certificates.pem");
    await Deno.writeTextFile(bundle, [relay.authority.certPem.trim(), ...roots, ""].join("\n"));
  }
  const server = dispatcher(hostFilter(options, routes, token), relay, token);
  const sockets = new Set<Duplex>();
  server.on("connection", (socket) => {
    if (sockets.size >= MOST_CONNECTIONS) return void socket.destroy();
    sockets.add(socket.once("close", () => sockets.delete(socket)));
  });
  server.listen(bridge ? { path: bridge.socket } : { host: "127.0.0.1", port: 0 });
  await once(server, "listening");
  const port = bridge?.port ?? (server.address() as AddressInfo).port;

  const usual = generateProxyEnvVars(port, undefined, bundle, token, true)
    .map((line) => /^(\w+)=(.*)$/s.exec(line.replace("@localhost:", "@127.0.0.1:"))!.slice(1));
  // A command's own servers are on its own loopback, unless the user's loopback is wanted.
  const direct = hosts.some(({ name }) => isLoopback(name)) ? "" : "localhost,127.0.0.1,::1";
  return {
    port,
    env: {
      ...Object.fromEntries(usual),
      NO_PROXY: direct,
      no_proxy: direct,
      NODE_USE_ENV_PROXY: "1",
      ...relay?.placeholders,
    },
    async [Symbol.asyncDispose](): Promise<void> {
      const closed = new Promise((resolve) => server.close(resolve));
      for (const socket of sockets) socket.destroy();
      await closed;
    },
  };
}

/** The library's proxy. It leaves a tunnel's bytes alone, so TLS there is the command's own. */
function hostFilter({ hosts, onBlocked }: RouteOptions, routes: Routes, token: string): Server {
  return createHttpProxyServer({
    proxyAuthToken: token,
    requireAsciiHost: true,
    lookupFor: routes.lookupFor,
    parentProxy: routes.parentProxy,
    filter(port, written): boolean {
      const name = hostName(written);
      if (name === undefined) return false;
      if (admits(hosts, name, port)) return true;
      onBlocked({ name, port });
      return false;
    },
  });
}

/** Gives the relay what goes to a secret's host, and `filter` all the rest, to pass or to refuse. */
function dispatcher(filter: Server, relay: SecretRelay | undefined, token: string): Server {
  const relayed = ({ headers }: IncomingMessage, url: URL | null): Target | undefined => {
    const name = url && /^https?:$/.test(url.protocol) && hostName(url.hostname);
    if (!name || headers["proxy-authorization"] !== `Basic ${btoa(`srt:${token}`)}`) return;
    const isHttps = url.protocol === "https:";
    const target = { name, port: Number(url.port || (isHttps ? 443 : 80)), isHttps };
    return relay?.serves(target) ? target : undefined;
  };
  return createServer((incoming, outgoing) => {
    const url = URL.parse(incoming.url!);
    const target = relayed(incoming, url);
    if (target) relay!.forward(target, url!.pathname + url!.search, incoming, outgoing);
    else filter.emit("request", incoming, outgoing);
  }).on("connect", (incoming: IncomingMessage, socket: Duplex, head: Buffer) => {
    socket.on("error", () => socket.destroy());
    const target = relayed(incoming, URL.parse(`https://${incoming.url}`));
    if (target) relay!.open(target, socket, head).catch(() => socket.destroy());
    else filter.emit("connect", incoming, socket, head);
  });
}
