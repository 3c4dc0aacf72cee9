import { isIPv4 } from "node:net";
import ipaddr from "ipaddr.js";

/** Whether `host`, as a URL or a flag gives it, can only mean this machine. */
export function isLoopback(host: string): boolean {
  if (isIPv4(host)) return host.startsWith("127.");
  return /^(.+\.)?localhost$/.test(host) || literalOf(host)?.range() === "loopback";
}

/**
 * An IPv4 address or, since one subscriber has them all, an IPv6 /64, however it is written, with
 * or without a port. Quotas are keyed by it.
 */
export function subscriberOf(address: string): string | undefined {
  // Every request asks, and nearly all come with an address that has only this spelling.
  if (isIPv4(address)) return address;
  const parsed = literalOf(address.replace(/^([^:]+|\[.+\]):\d+$/, "$1"));
  if (!(parsed instanceof ipaddr.IPv6)) return parsed?.toString();
  if (parsed.isIPv4MappedAddress()) return parsed.toIPv4Address().toString();
  return parsed.parts.slice(0, 4).map((part) => part.toString(16)).join(":");
}

function literalOf(host: string): ipaddr.IPv4 | ipaddr.IPv6 | undefined {
  // ipaddr.js learns that a name is no address by throwing, which costs as much as a request.
  if (!host.includes(":")) return isIPv4(host) ? ipaddr.IPv4.parse(host) : undefined;
  // An interface's name may hold characters that ipaddr.js refuses in a zone, as `br-0` does.
  const bare = host.replace(/^\[(.+)\]$/, "$1").replace(/%[\w.-]+$/, "");
  return ipaddr.IPv6.isValid(bare) ? ipaddr.IPv6.parse(bare) : undefined;
}
