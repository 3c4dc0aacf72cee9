import { HallInstance, type HallOptions } from "./actors/hall.ts";
import { ReferenceParty } from "./actors/reference/party.ts";
import { openRemoteKv } from "./actors/runtime/remote_kv.ts";
import { unlocked } from "./actors/runtime/store.ts";
import { GuildError } from "./protocol/errors.ts";
import { seedOf } from "./protocol/trust/jwk.ts";
import { signerFromSeed } from "./protocol/trust/keys.ts";
import type { State } from "./routes/(_shared)/define.ts";
import { isLoopback } from "./routes/(_shared)/origin.ts";
import { Room } from "./routes/(_shared)/room.ts";
import { islands, routes } from "./routes/(_shared)/table.ts";
import { createApp } from "./web/app.ts";

export { QUOTAS } from "./actors/hall.ts";
export { partyMission } from "./actors/reference/drill.ts";

/** How long requests may take to finish once the hall is told to stop. */
const DRAIN_MS = 3000;

export interface Settings extends Omit<HallOptions, "kv" | "signer" | "reference"> {
  /** The hall's private key. */
  readonly seed: Uint8Array;
  /** A file, a KV Connect URL or `:memory:`. Absent: the platform's own KV. */
  readonly kv?: string;
  /** Absent, the hall is reached only from this process. Port 0 takes any that is free. */
  readonly listen?: { readonly host: string; readonly port: number };
  readonly publicUrl?: URL;
  /** How many proxies before the hall each add to X-Forwarded-For. */
  readonly proxies?: number;
  readonly webmcp?: State["webmcp"];
  /** Whether Scout, Scribe and Warden work here, and whether an empty hall runs their drill. */
  readonly party: "none" | "ready" | "drill";
}

export interface RunningHall {
  readonly url?: string;
  readonly instance: HallInstance;
  close(): Promise<void>;
}

/** Opens a hall, serves it and starts its reference party. */
export async function createHall(settings: Settings): Promise<RunningHall> {
  const { seed, listen } = settings;
  const party = await ReferenceParty.of(seed);
  const signer = await signerFromSeed(seed);
  const kv = /^https?:\/\//.test(settings.kv ?? "")
    ? await openRemoteKv(settings.kv!)
    : await unlocked(() => Deno.openKv(settings.kv));
  const instance = await HallInstance.open({ ...settings, kv, signer, reference: party.ids });
  const room = new Room();
  const state: State = {
    instance,
    room,
    // The top middleware replaces these two with each request's own.
    hall: instance.door("http"),
    hold: room.hold({ completed: Promise.resolve() }),
    publicUrl: settings.publicUrl,
    proxies: settings.proxies ?? 0,
    loopback: !listen || isLoopback(listen.host),
    webmcp: settings.webmcp,
    a2a: {
      signer,
      members: settings.party === "none" ? [] : party.members,
      inProcess: false,
      report: (error) => (settings.report ?? console.error)(error, "An A2A call"),
    },
  };
  const running = listen ? await serve(state, listen) : { instance, close: () => instance.close() };
  if (settings.party !== "none") {
    const options = { drill: settings.party === "drill" };
    const fetch = inProcess(state);
    instance.lead(
      "The reference party",
      (signal) => party.run(fetch, instance.checker, options, signal),
    );
  }
  return running;
}

/** A `fetch` that reaches the hall's routes with no socket between. */
function inProcess(state: State): (request: Request) => Promise<Response> {
  const app = createApp({
    routes,
    islands,
    // No request here ever completes, so it must take none of the room that outsiders share.
    state: { ...state, room: new Room(Infinity), a2a: { ...state.a2a, inProcess: true } },
  });
  return (request) => {
    const completed = new Promise<void>((resolve) => {
      if (request.signal.aborted) resolve();
      request.signal.addEventListener("abort", () => resolve());
    });
    return app(request, { remoteAddr: { transport: "tcp", hostname: "::1", port: 0 }, completed });
  };
}

async function serve(
  state: State,
  { host, port }: NonNullable<Settings["listen"]>,
): Promise<RunningHall> {
  const { instance } = state;
  const app = createApp({ routes, islands, state });
  let server: Deno.HttpServer<Deno.NetAddr>;
  try {
    server = Deno.serve({ hostname: host, port, onListen: () => {} }, app);
  } catch (error) {
    await instance.close();
    const why = error instanceof Deno.errors.AddrInUse ? "it is in use" : String(error);
    throw new GuildError("invalid_input", `Cannot listen on ${host}:${port}: ${why}.`, {
      next: "Choose another with --port or --host.",
    });
  }
  const shown = ["0.0.0.0", "::"].includes(host)
    ? "localhost"
    : host.includes(":")
    ? `[${host}]`
    : host;
  return {
    url: `http://${shown}:${server.addr.port}`,
    instance,
    async close(): Promise<void> {
      const late = Promise.withResolvers<void>();
      const limit = setTimeout(late.resolve, DRAIN_MS);
      await Promise.all([Promise.race([server.shutdown(), late.promise]), instance.close()]);
      clearTimeout(limit);
    },
  };
}

/** The GitHub app and token, which are secrets and so never flags. */
export function githubFromEnvironment(): HallOptions["github"] {
  const get = (name: string): string | undefined =>
    Deno.env.get(`GUILDHALL_GITHUB_${name}`) || undefined;
  return {
    apiUrl: get("API_URL"),
    webUrl: get("URL"),
    token: get("TOKEN"),
    clientId: get("CLIENT_ID"),
    clientSecret: get("CLIENT_SECRET"),
  };
}

// Run directly, this is the entry for a platform that has its own KV and stops idle instances.
if (import.meta.main) {
  const [key, port, publicUrl] = ["GUILDHALL_KEY", "PORT", "GUILDHALL_PUBLIC_URL"].map((name) =>
    Deno.env.get(name)
  );
  if (!key) {
    console.error(
      "Set GUILDHALL_KEY to the hall's private key, a JWK. Locally, use `deno task dev`.",
    );
    Deno.exit(2);
  }
  const hall = await createHall({
    seed: seedOf(key, "GUILDHALL_KEY"),
    listen: { host: publicUrl ? "0.0.0.0" : "127.0.0.1", port: Number(port ?? 8000) },
    publicUrl: publicUrl ? new URL(publicUrl) : undefined,
    github: githubFromEnvironment(),
    webmcp: {
      off: Deno.env.get("GUILDHALL_WEBMCP") === "off",
      trialToken: Deno.env.get("GUILDHALL_WEBMCP_TOKEN"),
    },
    party: "drill",
  });
  console.error(`The hall ${hall.instance.key} is at ${publicUrl ?? hall.url}`);
}
