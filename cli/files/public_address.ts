import { isIP } from "node:net";
import ipaddr from "ipaddr.js";

/** All that IANA gives out. `range` calls the unassigned rest "unicast" too. */
const GLOBAL_V6 = ipaddr.IPv6.parseCIDR("2000::/3");
/** Networks with only IPv6 reach an IPv4 address behind this prefix, so it is judged as that. */
const NAT64 = ipaddr.IPv6.parseCIDR("64:ff9b::/96");

/** Whether `address` is an IP address of the public internet, in its usual spelling. */
export function isPublicAddress(address: string): boolean {
  // ipaddr.js also reads octal, hexadecimal and short forms, on which programs disagree.
  if (!isIP(address) || address.includes("%") || !ipaddr.isValid(address)) return false;
  const parsed = ipaddr.parse(address);
  if (parsed.kind() === "ipv4") return parsed.range() === "unicast";
  if (parsed.match(NAT64)) return isPublicAddress(parsed.toByteArray().slice(12).join("."));
  return parsed.match(GLOBAL_V6) && parsed.range() === "unicast";
}
