import { lookup } from "node:dns/promises";
import { isIP } from "node:net";
import { isAbsolute } from "node:path";
import { fileURLToPath } from "node:url";
import { GuildError } from "../../protocol/errors.ts";
import { isWithin, realPath } from "./paths.ts";
import { isPublicAddress } from "./public_address.ts";

/** Gives every address of a host. */
export type Resolver = (host: string) => Promise<readonly string[]>;

/** A repository that may be fetched. */
export interface GitSource {
  /** What git is given: the form that was checked, so that it cannot read another host into it. */
  readonly location: string;
  /** The only protocol that git may use. */
  readonly protocol: string;
  /** `host:port:addresses` for curl, so that a second lookup cannot give another answer. */
  readonly pin?: string;
  /** Set for an address that the user admitted, which is fetched with their credentials. */
  readonly trusted?: true;
}

const PROTOCOLS = ["https:", "http:", "ssh:", "git:"];
const LOCAL_NAME = /^[^.]*\.?$|\.(localhost|local|internal|lan|home\.arpa)\.?$/;
const SCP_STYLE = /^(\w[\w.-]*@\w[\w.-]*):(?!:)(.*)$/;

const systemResolver: Resolver = async (host) =>
  (await lookup(host, { all: true })).map(({ address }) => address);

/**
 * Decides whether `url` may be fetched: it is under a prefix or a folder in `allow`, or it is
 * `https` and every address of its host is public. Throws `invalid_input` otherwise.
 */
export async function vetGitSource(
  url: string,
  allow: readonly string[],
  resolve: Resolver = systemResolver,
): Promise<GitSource> {
  const shown = JSON.stringify(url.replace(/\/\/[^/]*@/, "//"));
  const refuse = (why: string, next = "If you trust it, pass --allow-git with its address.") =>
    new GuildError("invalid_input", `will not clone ${shown}: ${why}`, { next });

  const path = localPath(url);
  if (path !== undefined) {
    const folders = allow.filter((entry) => entry !== "" && remoteUrl(entry) === undefined)
      .map((entry) => localPath(entry) ?? realPath(entry));
    if (!folders.some((folder) => isWithin(folder, path))) throw refuse("it is a local path");
    return { location: path, protocol: "file" };
  }
  const remote = remoteUrl(url);
  if (remote === undefined) {
    throw refuse("it is not a repository's address", "Use https://HOST/PATH, or an absolute path.");
  }
  const protocol = remote.protocol.slice(0, -1);
  // To git, the path in user@host:path is relative to a home folder; in a URL it is not.
  const source = { location: SCP_STYLE.test(url) ? url : remote.href, protocol };
  if (allow.some((entry) => isUnder(remoteUrl(entry), remote))) return { ...source, trusted: true };

  const fault = privateFault(remote);
  if (fault !== undefined) throw refuse(fault);
  const host = hostOf(remote);
  if (isIP(host)) return source;
  const addresses = await resolve(host).catch(() => []);
  if (addresses.length === 0) {
    throw refuse(`${host} was not found`, "Check it. Behind a proxy, pass --allow-git with it.");
  }
  const inward = addresses.find((address) => !isPublicAddress(address));
  if (inward !== undefined) throw refuse(`${host} is at ${inward}, which is not a public address`);
  const listed = addresses.map((address) => isIP(address) === 6 ? `[${address}]` : address);
  return { ...source, pin: `${host}:${remote.port || 443}:${listed.join(",")}` };
}

/** What a requester should know of who can clone the input `name`. It asks no server. */
export function cloningAdvice({ name, url }: { name: string; url: string }): string {
  const remote = remoteUrl(url);
  const isLocal = localPath(url) !== undefined;
  if (!isLocal && !remote) {
    return `Nobody can clone ${name}: use https://HOST/PATH, USER@HOST:PATH or an absolute path.`;
  }
  const who = `each helper and runner needs --allow-git ${
    url.replace(/(\/\/[^/:]*):[^/]*@/, "$1@")
  }`;
  const fault = isLocal ? "it is a local path" : privateFault(remote!);
  return fault === undefined
    ? `${name} is cloned with no credentials. If it is private, ${who}`
    : `To clone ${name}, as ${fault}, ${who}`;
}

/** Why an address is not that of a public repository, as far as its spelling tells. */
function privateFault(remote: URL): string | undefined {
  if (remote.protocol !== "https:") return "it is not https";
  if (remote.username || remote.password) return "it holds a user name or a password";
  const host = hostOf(remote);
  if (isIP(host)) return isPublicAddress(host) ? undefined : `${host} is not a public address`;
  return LOCAL_NAME.test(host) ? `${host} is not a public name` : undefined;
}

function hostOf({ hostname }: URL): string {
  return hostname.replace(/^\[|\]$/g, "");
}

function localPath(text: string): string | undefined {
  if (isAbsolute(text)) return realPath(text);
  try {
    return realPath(fileURLToPath(text));
  } catch {
    return undefined;
  }
}

function remoteUrl(text: string): URL | undefined {
  // Parsers disagree on these, and a server may decode an escaped dot or slash after our check.
  if (/[^!-~]|[\\?#]|%(2e|2f|5c)|\/\.\.(\/|$)/i.test(text)) return undefined;
  const url = URL.parse(text.replace(SCP_STYLE, "ssh://$1/$2"));
  if (url === null || !PROTOCOLS.includes(url.protocol)) return undefined;
  return /^[\w[]/.test(url.host) && !url.username.startsWith("-") ? url : undefined;
}

/** By whole parts: `https://example.com/team` covers neither `…/team-b` nor `example.com.test`. */
function isUnder(prefix: URL | undefined, url: URL): boolean {
  if (prefix?.protocol !== url.protocol || prefix.host !== url.host) return false;
  if (prefix.username !== url.username) return false;
  const folder = ({ pathname }: URL): string => pathname.replace(/(\.git)?\/?$/, "/");
  return folder(url).startsWith(folder(prefix));
}
