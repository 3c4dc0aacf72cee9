// The relay of sandbox-runtime cannot mask an answer, or read plain HTTP inside a tunnel.
import type { Buffer } from "node:buffer";
import { once } from "node:events";
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import { isIP, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import { pipeline } from "node:stream/promises";
import { connect, createSecureContext, type SecureContext } from "node:tls";
import { SentinelRegistry } from "@anthropic-ai/sandbox-runtime/dist/sandbox/credential-sentinel.js";
import { secureContextFor } from "@anthropic-ai/sandbox-runtime/dist/sandbox/mitm-leaf.js";
import { stripHopByHop } from "@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js";
import {
  peekForClientHello,
  serverTlsOn,
} from "@anthropic-ai/sandbox-runtime/dist/sandbox/tls-terminate-proxy.js";
import { proxyAuthority } from "./certificates.ts";
import type { Variables } from "./environment.ts";
import { admits, type Host, hostText, isLoopback, parseHost } from "./hosts.ts";
import { masked, maskedStream, type Masks } from "./masked_stream.ts";
import type { Secret } from "./net_policy.ts";
import type { Routes } from "./routes.ts";

/** Where a request goes. No header or server name of the command's can change it. */
export interface Target extends Required<Host> {
  readonly isHttps: boolean;
}

/**
 * Carries HTTP to the hosts that a secret may go to. It puts values in place of placeholders in a
 * request's headers, and placeholders in place of values in the whole answer. Bodies go as they
 * are: a model that was sent the value could be asked to spell it out. The library's own relay
 * cannot change an answer, nor read plain HTTP in a tunnel, which is how Node sends it.
 */
export class SecretRelay {
  /** By the variable's name. */
  readonly placeholders: Variables;
  readonly authority = proxyAuthority();
  readonly #registry = new SentinelRegistry();
  readonly #masks: Masks;
  readonly #trust: SecureContext;

  constructor(
    private readonly secrets: readonly Secret[],
    private readonly routes: Routes,
    roots: string[],
  ) {
    this.#trust = createSecureContext({ ca: roots });
    this.placeholders = Object.fromEntries(secrets.map(({ name, value, hosts }) => {
      return [name, this.#registry.register(name, value, hosts.map(hostText))];
    }));
    this.#masks = new Map(secrets.map(({ name, value }) => [value, this.placeholders[name]!]));
  }

  serves({ name, port }: Required<Host>): boolean {
    return this.secrets.some(({ hosts }) => admits(hosts, name, port));
  }

  /** Answers a CONNECT, and reads the requests in the tunnel, with TLS or without. */
  async open(host: Required<Host>, socket: Duplex, early: Buffer): Promise<void> {
    socket.write("HTTP/1.1 200 Connection Established\r\n\r\n");
    const { isTLS, head } = await peekForClientHello(socket, early);
    if (socket.destroyed) return;
    const server = createServer((incoming, outgoing) => {
      this.forward({ ...host, isHttps: isTLS }, incoming.url!, incoming, outgoing);
    });
    if (!isTLS) {
      socket.unshift(head);
      server.emit("connection", socket);
      return void socket.resume();
    }
    const secureContext = secureContextFor(this.authority, host.name);
    const { tls } = serverTlsOn(socket, head, { secureContext }, () => {});
    tls.on("error", () => socket.destroy());
    socket.once("close", () => tls.destroy());
    server.emit("connection", tls);
  }

  /** Never rejects: a failure is the answer. */
  async forward(
    target: Target,
    path: string,
    incoming: IncomingMessage,
    outgoing: ServerResponse,
  ): Promise<void> {
    const refuse = (status: number, why: string): void => {
      outgoing.writeHead(status, { "content-type": "text/plain", connection: "close" });
      outgoing.end(`Guildhall's proxy for ${hostText(target)}: ${masked(why, this.#masks)}\n`);
    };
    // Frames could not be masked. Clients that can do without, such as Codex, fall back on a 426.
    if (incoming.headers.upgrade?.toLowerCase() === "websocket") {
      return refuse(426, "a WebSocket cannot go to a secret's host");
    }
    if (!path.startsWith("/")) return refuse(400, "the request's target is not a path");
    try {
      const answer = await this.#ask(target, path, incoming, outgoing);
      const headers = stripHopByHop(answer.headers);
      if ((headers["content-encoding"] ?? "identity") !== "identity") {
        return refuse(502, "the answer is compressed, so it cannot be searched for secrets");
      }
      if (incoming.method !== "HEAD") delete headers["content-length"];
      for (const [name, value] of Object.entries(headers)) {
        outgoing.setHeader(name, [value ?? []].flat().map((text) => masked(text, this.#masks)));
      }
      outgoing.writeHead(answer.statusCode!).flushHeaders();
      await pipeline(answer, maskedStream(this.#masks), outgoing);
    } catch (error) {
      if (outgoing.headersSent) outgoing.destroy();
      else refuse(502, error instanceof Error ? error.message : String(error));
    }
  }

  async #ask(
    target: Target,
    path: string,
    incoming: IncomingMessage,
    outgoing: ServerResponse,
  ): Promise<IncomingMessage> {
    const { name, port, isHttps } = target;
    const headers = stripHopByHop(incoming.headers);
    if (isHttps || isLoopback(name)) {
      const isNamed = (_: string, host: string): boolean => admits([parseHost(host)], name, port);
      this.#registry.substituteInHeaders(headers, name, isNamed);
    }
    // One address can serve many sites, and this header chooses among them.
    headers.host = hostText({ name, port: port === (isHttps ? 443 : 80) ? undefined : port });
    headers["accept-encoding"] = "identity";
    if (incoming.headers["transfer-encoding"]) headers["transfer-encoding"] = "chunked";

    const socket = await this.#connect(target, outgoing);
    const sent = request({
      createConnection: () => socket,
      method: incoming.method,
      path,
      headers,
    });
    return await new Promise((resolve, reject) => {
      incoming.pipe(sent.on("response", resolve).on("error", reject));
    });
  }

  /** A connection that ends with `outgoing`. Nothing is sent before its certificate is verified. */
  async #connect(target: Target, outgoing: ServerResponse): Promise<Socket> {
    const plain = await this.routes.dial(target, target.isHttps);
    const socket = !target.isHttps ? plain : connect({
      socket: plain.on("error", () => {}),
      host: target.name,
      servername: isIP(target.name) ? undefined : target.name,
      secureContext: this.#trust,
      rejectUnauthorized: true,
    });
    const end = (): void => void socket.destroy(new Error("the command has hung up"));
    socket.on("error", () => plain.destroy());
    if (outgoing.destroyed) end();
    outgoing.once("close", end);
    if (target.isHttps) await once(socket, "secureConnect");
    return socket;
  }
}
