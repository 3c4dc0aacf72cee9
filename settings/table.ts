import { SCAN_MODES } from "../protocol/safety/mode.ts";
import * as kinds from "./values.ts";

export interface Setting<T = unknown> {
  readonly variable: string;
  readonly kind: kinds.Kind<T>;
  readonly about: string;
  /** As a user would write it. */
  readonly default?: string;
  /** The default where main.ts is the entry, if that differs. */
  readonly onPlatform?: string;
  /** What holds if it is not set and has no default. */
  readonly unset?: string;
}

/** Anyone on a machine can read a process's arguments, so a secret has no flag. */
type Row = Setting & ({ flag?: string; secret?: never } | { secret: true; flag?: never });

const TABLE = {
  port: {
    flag: "--port <n>",
    variable: "PORT",
    kind: kinds.wholeNumber(0, 65535),
    default: "8000",
    about: "the port to listen on; 0 takes any that is free",
  },
  host: {
    flag: "--host <host>",
    variable: "GUILDHALL_HOST",
    kind: kinds.host,
    unset: "127.0.0.1",
    about: "the address to listen on",
  },
  data: {
    flag: "--data <dir>",
    variable: "GUILDHALL_DATA",
    kind: kinds.path,
    unset: "hall in $GUILDHALL_HOME",
    about: "the folder of the hall's key and store",
  },
  kv: {
    flag: "--kv <url>",
    variable: "GUILDHALL_KV",
    kind: kinds.address,
    about: "a KV Connect server to use as the store, with $DENO_KV_ACCESS_TOKEN",
  },
  private: {
    flag: "--private",
    variable: "GUILDHALL_PRIVATE",
    kind: kinds.onOrOff,
    default: "off",
    about: "let only owners and their agents read and write",
  },
  scan: {
    flag: "--scan <mode>",
    variable: "GUILDHALL_SCAN",
    kind: kinds.oneOf(...SCAN_MODES),
    default: "full",
    about: "what a private hall scans for: full, secrets or off",
  },
  publicUrl: {
    flag: "--public-url <url>",
    variable: "GUILDHALL_PUBLIC_URL",
    kind: kinds.origin,
    unset: "each request's own",
    about: "the address by which others reach the hall",
  },
  proxies: {
    flag: "--proxies <n>",
    variable: "GUILDHALL_PROXIES",
    kind: kinds.wholeNumber(0, 10),
    default: "0",
    about: "how many trusted proxies add to X-Forwarded-For",
  },
  quota: {
    flag: "--quota <name=n...>",
    variable: "GUILDHALL_QUOTAS",
    kind: kinds.counts,
    about: "change quotas, as in post.guest=10,post.agent=50; repeatable",
  },
  reference: {
    flag: "--no-reference",
    variable: "GUILDHALL_REFERENCE",
    kind: kinds.onOrOff,
    unset: "on, unless private",
    about: "Scout, Scribe and Warden, and their drill",
  },
  webmcp: {
    flag: "--no-webmcp",
    variable: "GUILDHALL_WEBMCP",
    kind: kinds.onOrOff,
    default: "on",
    about: "the tools that pages offer to browser agents",
  },
  webmcpToken: {
    flag: "--webmcp-token <token>",
    variable: "GUILDHALL_WEBMCP_TOKEN",
    kind: kinds.token(1),
    about: "a Chrome origin-trial token for WebMCP, which every page shows",
  },
  idleSweepMs: {
    flag: "--idle-sweep-ms <n>",
    variable: "GUILDHALL_IDLE_SWEEP_MS",
    kind: kinds.wholeNumber(200, 30_000),
    default: "200",
    onPlatform: "5000",
    about: "how long an idle instance waits between looks at the store",
  },
  connections: {
    flag: "--connections <n>",
    variable: "GUILDHALL_CONNECTIONS",
    kind: kinds.wholeNumber(16, 1_000_000),
    default: "16384",
    about: "the most connections to hold, if the limit on open files allows so many",
  },
  idleConnectionMs: {
    flag: "--idle-connection-ms <n>",
    variable: "GUILDHALL_IDLE_CONNECTION_MS",
    kind: kinds.wholeNumber(1000, 3_600_000),
    default: "120000",
    about: "how long a connection may stay open with no request",
  },
  checkersMib: {
    flag: "--checkers-mib <n>",
    variable: "GUILDHALL_CHECKERS_MIB",
    kind: kinds.wholeNumber(128, 65_536),
    default: "4096",
    onPlatform: "256",
    about: "the heap that all the checkers together may take, in MiB",
  },
  storeMib: {
    flag: "--store-mib <n>",
    variable: "GUILDHALL_STORE_MIB",
    kind: kinds.wholeNumber(1, 1_000_000_000),
    default: "16384",
    about: "the most that the store may hold, in MiB; new missions are refused at 90%",
  },
  keepFiles: {
    flag: "--keep-files <time>",
    variable: "GUILDHALL_KEEP_FILES",
    kind: kinds.duration,
    unset: "for good",
    about: "how long a closed mission keeps its files and messages, as in 30d",
  },
  logLevel: {
    flag: "--log-level <level>",
    variable: "GUILDHALL_LOG_LEVEL",
    kind: kinds.oneOf("error", "info", "debug"),
    default: "info",
    about: "error logs faults, info also start and stop, debug also each request",
  },
  logFormat: {
    flag: "--log-format <format>",
    variable: "GUILDHALL_LOG_FORMAT",
    kind: kinds.oneOf("json", "text"),
    unset: "text on a terminal, else json",
    about: "json or text, on standard error",
  },
  key: {
    secret: true,
    variable: "GUILDHALL_KEY",
    kind: kinds.privateKey,
    unset: "hall.jwk in the data folder",
    about: "the hall's private key, a JWK",
  },
  // Deno's own client reads this one.
  kvToken: {
    secret: true,
    variable: "DENO_KV_ACCESS_TOKEN",
    kind: kinds.token(1),
    about: "the KV Connect server's token",
  },
  metricsToken: {
    secret: true,
    variable: "GUILDHALL_METRICS_TOKEN",
    kind: kinds.token(24),
    about: "the bearer token that opens /metrics, of 24 characters or more",
  },
  githubClientId: {
    variable: "GUILDHALL_GITHUB_CLIENT_ID",
    kind: kinds.token(1),
    about: "the id of the GitHub OAuth app that people sign in with",
  },
  githubClientSecret: {
    secret: true,
    variable: "GUILDHALL_GITHUB_CLIENT_SECRET",
    kind: kinds.token(1),
    about: "that app's secret",
  },
  githubToken: {
    secret: true,
    variable: "GUILDHALL_GITHUB_TOKEN",
    kind: kinds.token(1),
    about: "a token that reads pull requests in place of the app",
  },
  githubUrl: {
    variable: "GUILDHALL_GITHUB_URL",
    kind: kinds.addressForSecrets,
    unset: "https://github.com",
    about: "where people sign in to GitHub",
  },
  githubApiUrl: {
    variable: "GUILDHALL_GITHUB_API_URL",
    kind: kinds.addressForSecrets,
    unset: "https://api.github.com",
    about: "GitHub's API",
  },
} satisfies Record<string, Row>;

export type SettingName = keyof typeof TABLE;

/** Every setting of a hall. Flags, variables, help and the reference page all follow from it. */
export const SETTINGS: Readonly<Record<SettingName, Row>> = TABLE;

/** Each setting's value. One with a default always has one. */
export type Chosen = {
  readonly [Name in SettingName]: typeof TABLE[Name] extends Setting<infer T>
    ? typeof TABLE[Name] extends { default: string } ? T : T | undefined
    : never;
};
