import { BlockList, isIP } from "node:net";

type Subnet = readonly [address: string, prefix: number];

// IANA's special-purpose ranges, with multicast and the reserved block.
const SPECIAL_V4: readonly Subnet[] = [
  ["0.0.0.0", 8],
  ["10.0.0.0", 8],
  ["100.64.0.0", 10],
  ["127.0.0.0", 8],
  ["169.254.0.0", 16],
  ["172.16.0.0", 12],
  ["192.0.0.0", 24],
  ["192.0.2.0", 24],
  ["192.88.99.0", 24],
  ["192.168.0.0", 16],
  ["198.18.0.0", 15],
  ["198.51.100.0", 24],
  ["203.0.113.0", 24],
  ["224.0.0.0", 3],
];
/** Networks with only IPv6 reach an IPv4 address behind this prefix, so it is judged as that. */
const NAT64 = "64:ff9b::";

const specialV4 = subnets("ipv4", SPECIAL_V4);
const globalV6 = subnets("ipv6", [["2000::", 3], [NAT64, 96]]);
const specialV6 = subnets("ipv6", [
  ["2001::", 23],
  ["2001:db8::", 32],
  ["2002::", 16],
  ["3fff::", 20],
  ...SPECIAL_V4.map(([address, prefix]): Subnet => [NAT64 + address, 96 + prefix]),
]);

/** Whether `address` is an IP address of the public internet. */
export function isPublicAddress(address: string): boolean {
  if (isIP(address) === 4) return !specialV4.check(address, "ipv4");
  if (isIP(address) !== 6 || address.includes("%")) return false;
  return globalV6.check(address, "ipv6") && !specialV6.check(address, "ipv6");
}

function subnets(family: "ipv4" | "ipv6", ranges: readonly Subnet[]): BlockList {
  const list = new BlockList();
  for (const [address, prefix] of ranges) list.addSubnet(address, prefix, family);
  return list;
}
