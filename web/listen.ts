import { GuildError } from "../protocol/errors.ts";
import { utf8 } from "../protocol/text/decode.ts";
import type { App } from "./app.ts";
import { BoundedServer, CAN_BOUND, type ConnectionLimits } from "./connections.ts";

export interface Listen {
  readonly host: string;
  /** 0 takes any that is free. */
  readonly port: number;
  /** Whether a platform chooses the address, and its proxy holds the callers' connections. */
  readonly byPlatform?: boolean;
}

export interface Listening {
  readonly url: string;
  shutdown(): Promise<void>;
}

/** Serves `app`. Throws a refusal if the address cannot be had. */
export function listen(
  app: App,
  { host: hostname, port, byPlatform }: Listen,
  limits: ConnectionLimits,
  report: (error: unknown) => void,
): Listening {
  try {
    const server = byPlatform || !CAN_BOUND
      ? Deno.serve({ hostname, port, onListen: () => {} }, app)
      : new BoundedServer(Deno.listen({ hostname, port, tcpBacklog: 4096 }), app, {
        ...limits,
        refusal: busyResponse(),
        report,
      });
    return {
      url: urlOf(server.addr, byPlatform ? undefined : hostname),
      async shutdown(): Promise<void> {
        await server.shutdown();
      },
    };
  } catch (error) {
    const why = error instanceof Deno.errors.AddrInUse ? "it is in use" : String(error);
    throw new GuildError("invalid_input", `Cannot listen on ${hostname}:${port}: ${why}.`, {
      next: "Choose another with --port or --host, or with PORT or GUILDHALL_HOST.",
    });
  }
}

function urlOf(address: Deno.Addr, named: string | undefined): string {
  if ("path" in address) return `unix:${address.path}`;
  if ("cid" in address) return `vsock:${address.cid}:${address.port}`;
  const host = named ?? address.hostname;
  if (["0.0.0.0", "::"].includes(host)) return `http://localhost:${address.port}`;
  return `http://${host.includes(":") ? `[${host}]` : host}:${address.port}`;
}

/** What a connection that is over the limit is sent, as it goes on the wire. */
function busyResponse(): Uint8Array {
  const body = JSON.stringify({
    error: new GuildError("busy", "The hall has as many connections as it can take.", {
      next: "Send the same request again in a moment.",
      retryAfterMs: 1000,
    }),
  });
  const head = [
    "HTTP/1.1 503 Service Unavailable",
    "connection: close",
    "retry-after: 1",
    "content-type: application/json",
    `content-length: ${body.length}`,
  ];
  return utf8([...head, "", body].join("\r\n"));
}
