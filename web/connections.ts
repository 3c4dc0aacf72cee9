import { setTimeout as pause } from "node:timers/promises";
import type { App } from "./app.ts";

/** Descriptors that connections leave for the store, the checkers and outgoing requests. */
const SPARE_FILES = 128;
/** How long a connection may take over its next request before a newcomer can have its place. */
const GRACE_MS = 500;
/** The same for one with a request under way. It is more than the longest wait. */
const SLOW_REQUEST_MS = 60_000;
const RETRY_MS = 50;

export interface ConnectionLimits {
  readonly most: number;
  readonly idleMs: number;
}

export interface ServeOptions extends ConnectionLimits {
  /** The whole HTTP answer to a connection for which there is no room. */
  readonly refusal: Uint8Array;
  report(error: unknown): void;
}

interface Connection {
  readonly server: Deno.HttpServer;
  /** Closes it at once, whatever it is doing. */
  readonly cut: () => void;
  requests: number;
  /** When it was accepted, or a request last began or ended. */
  activeAt: number;
}

type ServeOne = (
  socket: Deno.Conn,
  signal: { addEventListener(type: "abort", cut: () => void): void },
  handler: App,
  onError: (error: unknown) => Response,
  onListen: () => void,
) => Deno.HttpServer;

// `Deno.serve` has no limit on connections or idle time, and ends for good at the first error in
// accepting one. This is the same native server, for one connection, so no byte passes through
// JavaScript. Its name is not public: the package pins its Deno, and the tests run it.
const serveOne: ServeOne | undefined = Reflect.get(Deno, Reflect.get(Deno, "internal"))
  ?.serveHttpOnConnection;

/** Whether this Deno can run a `BoundedServer`. */
export const CAN_BOUND: boolean = serveOne !== undefined;

/** How many connections, up to `wanted`, the limit on open files allows. Only Linux says. */
export function connectionsAllowed(wanted: number): number {
  try {
    const files = /^Max open files +(\d+)/m.exec(Deno.readTextFileSync("/proc/self/limits"));
    return files ? Math.min(wanted, withSpare(Number(files[1]))) : wanted;
  } catch {
    return wanted;
  }
}

function withSpare(files: number): number {
  return Math.max(files - SPARE_FILES, Math.ceil(files / 2), 1);
}

/**
 * Serves HTTP on a bounded number of connections. At the bound, a newcomer takes the place of the
 * one that has been idle for longest, or else of a very slow one, or else is refused.
 */
export class BoundedServer {
  /** Each set is in the order of `activeAt`. */
  readonly #idle = new Set<Connection>();
  readonly #busy = new Set<Connection>();
  readonly #sweeper: ReturnType<typeof setInterval>;
  readonly #accepting: Promise<void>;
  #most: number;
  #isClosed = false;

  constructor(
    private readonly listener: Deno.TcpListener,
    private readonly app: App,
    private readonly options: ServeOptions,
  ) {
    this.#most = options.most;
    this.#sweeper = setInterval(() => this.#closeIdle(), options.idleMs / 4);
    this.#accepting = this.#acceptAll();
  }

  get addr(): Deno.NetAddr {
    return this.listener.addr;
  }

  /** Takes no more connections, and resolves once the requests under way have been answered. */
  async shutdown(): Promise<void> {
    if (!this.#isClosed) this.listener.close();
    this.#isClosed = true;
    clearInterval(this.#sweeper);
    await this.#accepting;
    const all = [...this.#idle, ...this.#busy];
    await Promise.allSettled(all.flatMap(({ server }) => [server.shutdown(), server.finished]));
  }

  get #open(): number {
    return this.#idle.size + this.#busy.size;
  }

  async #acceptAll(): Promise<void> {
    while (!this.#isClosed) {
      try {
        const socket = await this.listener.accept();
        if (this.#open < this.#most || await this.#makeRoom()) this.#serve(socket);
        else await this.#refuse(socket);
      } catch (error) {
        if (this.#isClosed) return;
        // The limit is lower than was known. The connections that fit now are the measure of it.
        if (/Too many open files/.test(String(error)) && this.#open > SPARE_FILES) {
          this.#most = withSpare(this.#open);
          await this.#makeRoom();
        }
        this.options.report(error);
        await pause(RETRY_MS);
      }
    }
  }

  async #makeRoom(): Promise<boolean> {
    while (this.#open >= this.#most && !this.#isClosed) {
      const [[idle], [busy]] = [this.#idle, this.#busy];
      if (idle && ageOf(idle) >= GRACE_MS) await this.#cut(idle);
      else if (busy && ageOf(busy) >= SLOW_REQUEST_MS) await this.#cut(busy);
      else if (idle) await pause(RETRY_MS);
      else return false;
    }
    return !this.#isClosed;
  }

  #serve(socket: Deno.TcpConn): void {
    socket.setNoDelay(true);
    let cut = (): void => {};
    // Deno's listener throws if the connection has just closed. From a real AbortSignal, nothing
    // could catch that.
    const signal = { addEventListener: (_: string, listener: () => void) => cut = listener };
    const ended = (): void => this.#count(connection, -1);
    const handler: App = (request, info) => {
      this.#count(connection, 1);
      info.completed.then(ended, ended);
      return this.app(request, info);
    };
    const failed = (error: unknown): Response => {
      this.options.report(error);
      return new Response("Internal Server Error", { status: 500 });
    };
    const server = serveOne!(socket, signal, handler, failed, () => {});
    const connection: Connection = { server, cut, requests: 0, activeAt: performance.now() };
    this.#idle.add(connection);
    // It rejects if the peer hangs up midway, which is no fault of the hall's.
    server.finished.catch(() => {}).then(() => this.#forget(connection));
  }

  #count(connection: Connection, change: 1 | -1): void {
    if (!this.#forget(connection)) return;
    connection.requests += change;
    connection.activeAt = performance.now();
    (connection.requests > 0 ? this.#busy : this.#idle).add(connection);
  }

  #forget(connection: Connection): boolean {
    return this.#idle.delete(connection) || this.#busy.delete(connection);
  }

  /** Resolves once its file is closed. Else a run of newcomers would use up the spare ones. */
  async #cut(connection: Connection): Promise<void> {
    this.#forget(connection);
    try {
      connection.cut();
    } catch (error) {
      if (!(error instanceof Deno.errors.BadResource)) this.options.report(error);
    }
    // The server itself finishes only when its handler has.
    await Promise.race([connection.server.finished.catch(() => {}), pause(RETRY_MS)]);
  }

  #closeIdle(): void {
    for (const connection of this.#idle) {
      if (ageOf(connection) < this.options.idleMs) return;
      this.#cut(connection);
    }
  }

  async #refuse(socket: Deno.TcpConn): Promise<void> {
    await socket.write(this.options.refusal).catch(() => {});
    socket.close();
  }
}

function ageOf({ activeAt }: Connection): number {
  return performance.now() - activeAt;
}
