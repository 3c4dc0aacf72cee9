import { GuildError } from "../../protocol/errors.ts";

/** One `--net HOST[:PORT]`. */
export interface Host {
  /** As a URL spells it, without an IPv6 address's brackets or a final dot. */
  readonly name: string;
  /** Absent for every port. */
  readonly port?: number;
}

const HOST_AND_PORT = /^(\[[\da-f:.]+\]|[\p{L}\p{M}\p{N}_.-]{1,253})(?::(\d{1,5}))?$/iu;
const HIGHEST_PORT = 65535;

/** Reads `HOST` or `HOST:PORT`. An error does not repeat the text, since a URL can hold a password. */
export function parseHost(text: string): Host {
  const [, written, digits] = HOST_AND_PORT.exec(text.trim()) ?? [];
  const name = written && hostName(written);
  const port = digits === undefined ? undefined : Number(digits);
  if (name && (port === undefined || (port > 0 && port <= HIGHEST_PORT))) {
    return port === undefined ? { name } : { name, port };
  }
  const url = /^https?:\/\//i.test(text) ? URL.parse(text) : null;
  throw new GuildError("invalid_input", "--net takes one HOST or HOST:PORT, or none", {
    where: "--net",
    next: url
      ? `Write --net ${url.host}`
      : "Write --net example.com, --net localhost:8080 or --net [::1]:8080, once for each host.",
  });
}

/** The one spelling of a name or an address, or undefined if it is neither. */
export function hostName(written: string): string | undefined {
  const bracketed = written.includes(":") && !written.startsWith("[") ? `[${written}]` : written;
  return URL.parse(`http://${bracketed}`)?.hostname.replace(/^\[|\]$|\.$/g, "") || undefined;
}

/** As `--net` takes it. */
export function hostText({ name, port }: Host): string {
  return (name.includes(":") ? `[${name}]` : name) + (port === undefined ? "" : `:${port}`);
}

export function admits(hosts: readonly Host[], name: string, port: number): boolean {
  return hosts.some((host) => host.name === name && (host.port ?? port) === port);
}

export function isLoopback(name: string): boolean {
  return name === "localhost" || name === "::1" || /^127(\.\d+){3}$/.test(name);
}
