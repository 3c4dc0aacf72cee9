import { HallInstance, type HallOptions, QUOTAS } from "./actors/hall.ts";
import { openKv } from "./actors/admin/open_kv.ts";
import { ReferenceParty } from "./actors/reference/party.ts";
import { Logger } from "./actors/runtime/logger.ts";
import { GuildError } from "./protocol/errors.ts";
import { signerFromSeed } from "./protocol/trust/keys.ts";
import type { State } from "./routes/(_shared)/define.ts";
import { isLoopback } from "./routes/(_shared)/ip_address.ts";
import { MemoryBudget } from "./routes/(_shared)/memory_budget.ts";
import { islands, routes } from "./routes/(_shared)/table.ts";
import { readSetting, readSettings, secretsIn, type Sources } from "./settings/read.ts";
import type { Chosen } from "./settings/table.ts";
import { createApp } from "./web/app.ts";
import { ownAssets } from "./web/assets.ts";
import { type ConnectionLimits, connectionsAllowed } from "./web/connections.ts";
import { type Listen, listen, type Listening } from "./web/listen.ts";

export { QUOTAS };
export { partyMission } from "./actors/reference/drill.ts";
export { copyStore, entriesOfFile } from "./actors/admin/backups.ts";
export { shrinkFile, sizeOfFile } from "./actors/runtime/kv_file.ts";
export { restoreFile, restoreStore } from "./actors/admin/restore.ts";

/** How long requests may take to finish once the hall is told to stop. */
const DRAIN_MS = 3000;
/** How long the whole of stopping may take. Platforms send SIGKILL after 5 seconds. */
const STOP_MS = 4000;
/** How many of the connections may hold a wait or a stream. The rest are for commands and reads. */
const WAITING_SHARE = 0.8;

export interface Settings extends Omit<HallOptions, "kv" | "signer" | "reference"> {
  /** The hall's private key. */
  readonly seed: Uint8Array;
  /** A file, a KV Connect URL or `:memory:`. Absent: the platform's own KV. */
  readonly kv?: string;
  /** Absent, the hall is reached only from this process. */
  readonly listen?: Listen;
  readonly connections?: ConnectionLimits;
  readonly publicUrl?: URL;
  /** How many proxies before the hall each add to X-Forwarded-For. */
  readonly proxies?: number;
  readonly webmcp?: State["webmcp"];
  readonly metricsToken?: string;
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
  const { seed, listen, scan = "full" } = settings;
  if (listen && !settings.private && scan !== "full") {
    throw new Error(
      `Cannot serve an open hall with scan ${scan}: only a private one may scan less`,
    );
  }
  const party = await ReferenceParty.of(seed);
  const signer = await signerFromSeed(seed);
  const kv = await openKv(settings.kv);
  const connections = connectionLimits(settings);
  const instance = await HallInstance.open({
    ...{ ...settings, kv, signer, reference: party.ids },
    mostWaits: Math.floor(connections.most * WAITING_SHARE),
  });
  const memory = new MemoryBudget();
  const state: State = {
    instance,
    memory,
    // The top middleware replaces these two with each request's own.
    hall: instance.door("http"),
    hold: memory.hold({ completed: Promise.resolve() }),
    publicUrl: settings.publicUrl,
    proxies: settings.proxies ?? 0,
    loopback: !listen || isLoopback(listen.host),
    webmcp: settings.webmcp,
    metricsToken: settings.metricsToken,
    a2a: {
      signer,
      members: settings.party === "none" ? [] : party.members,
      inProcess: false,
      report: (error) => instance.report(error, "An A2A call"),
    },
  };
  const running = listen
    ? await serve(state, listen, connections)
    : { instance, close: () => instance.close() };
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

function connectionLimits({ connections, listen }: Settings): ConnectionLimits {
  const { most, idleMs } = connections ?? {
    most: readSetting("connections", { variables: {} }),
    idleMs: readSetting("idleConnectionMs", { variables: {} }),
  };
  return { most: listen && !listen.byPlatform ? connectionsAllowed(most) : most, idleMs };
}

/** A `fetch` that reaches the hall's routes with no socket between. */
function inProcess(state: State): (request: Request) => Promise<Response> {
  const app = createApp({
    routes,
    islands,
    // No request here ever completes, so it must take none of the memory that outsiders share.
    state: { ...state, memory: new MemoryBudget(Infinity), a2a: { ...state.a2a, inProcess: true } },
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
  where: Listen,
  limits: ConnectionLimits,
): Promise<RunningHall> {
  const { instance } = state;
  const assets = ownAssets(Object.keys(islands), (error) => instance.report(error, "Bundling"));
  const app = createApp({ routes, islands, state, assets });
  let server: Listening;
  try {
    server = listen(app, where, limits, (error) => instance.report(error, "A connection"));
  } catch (error) {
    await instance.close();
    throw error;
  }
  return {
    url: server.url,
    instance,
    async close(): Promise<void> {
      const late = Promise.withResolvers<void>();
      const limit = setTimeout(late.resolve, DRAIN_MS);
      await Promise.all([Promise.race([server.shutdown(), late.promise]), instance.close()]);
      clearTimeout(limit);
    },
  };
}

/** The operator's settings, checked, and all that follows from them but the key and the store. */
export function configure(
  from: Omit<Sources, "variables">,
): { chosen: Chosen; settings: Omit<Settings, "seed"> } {
  const variables = Deno.env.toObject();
  const chosen = readSettings({ ...from, variables }, Object.keys(QUOTAS));
  const { publicUrl, proxies, metricsToken, idleSweepMs } = chosen;
  const { DENO_SERVE_ADDRESS, DENO_DEPLOY } = variables;
  const host = chosen.host ?? (from.onPlatform && publicUrl ? "0.0.0.0" : "127.0.0.1");
  const settings: Omit<Settings, "seed"> = {
    ...{ publicUrl, proxies, metricsToken, idleSweepMs },
    kv: chosen.kv,
    listen: { host, port: chosen.port, byPlatform: Boolean(DENO_SERVE_ADDRESS || DENO_DEPLOY) },
    connections: { most: chosen.connections, idleMs: chosen.idleConnectionMs },
    checkersMiB: chosen.checkersMib,
    storeMiB: chosen.storeMib,
    keepFilesMs: chosen.keepFiles,
    private: chosen.private,
    scan: chosen.scan,
    quotas: chosen.quota,
    github: {
      apiUrl: chosen.githubApiUrl,
      webUrl: chosen.githubUrl,
      token: chosen.githubToken,
      clientId: chosen.githubClientId,
      clientSecret: chosen.githubClientSecret,
    },
    webmcp: { off: !chosen.webmcp, trialToken: chosen.webmcpToken },
    party: (chosen.reference ?? !chosen.private) ? "drill" : "none",
    // A platform stops idle instances, and that is no outage.
    heartbeat: !from.onPlatform,
    logger: new Logger({
      level: chosen.logLevel,
      format: chosen.logFormat ?? (Deno.stderr.isTerminal() ? "text" : "json"),
      secrets: secretsIn(variables),
    }),
  };
  return { chosen, settings };
}

/** Logs that a hall is open, and drains it once `stop` aborts. */
export async function runUntil(hall: RunningHall, stop: AbortSignal): Promise<void> {
  const { url, instance: { key, logger } } = hall;
  logger.log("info", "start", "The hall is open", {
    url,
    hall: key,
    private: hall.instance.private,
  });
  if (!stop.aborted) await new Promise((resolve) => stop.addEventListener("abort", resolve));
  logger.log("info", "drain", "The hall is stopping");
  // A store that does not answer must not hold this up. Whatever was acknowledged is stored.
  const late = Promise.withResolvers<false>();
  const limit = setTimeout(() => late.resolve(false), STOP_MS);
  const drained = await Promise.race([hall.close().then(() => true), late.promise])
    .finally(() => clearTimeout(limit));
  logger.log("info", "stop", "The hall has stopped", { drained });
}

/** Opens a hall from the environment alone, and ends the process when it is told to stop. */
export async function openOnPlatform(): Promise<RunningHall> {
  const stop = new AbortController();
  Deno.addSignalListener("SIGINT", () => stop.abort());
  if (Deno.build.os !== "windows") Deno.addSignalListener("SIGTERM", () => stop.abort());
  try {
    const { chosen, settings } = configure({ onPlatform: true });
    const hall = await createHall({ ...settings, seed: chosen.key! });
    runUntil(hall, stop.signal).then(() => Deno.exit(0));
    return hall;
  } catch (error) {
    if (!(error instanceof GuildError)) throw error;
    const problems = error.problems?.map(({ where, message }) => `  ${where}: ${message}`) ?? [];
    console.error([`error: ${error.message}`, ...problems, error.next].join("\n"));
    Deno.exit(["unreachable", "busy"].includes(error.code) ? 3 : 2);
  }
}

/** A cron's work. It wakes an instance if none is up, so that deadlines pass though nobody visits. */
export async function fireTimers({ instance }: RunningHall): Promise<void> {
  await instance.settle().catch((error) => instance.report(error, "The cron"));
  instance.logger.log("debug", "cron", "The timers that were due have fired");
}

// Run directly, this is the entry for a platform that has its own KV and stops idle instances.
if (import.meta.main) {
  Deno.cron("Fire the timers that are due", "* * * * *", async () => fireTimers(await opening));
  const opening = openOnPlatform();
  await opening;
}
