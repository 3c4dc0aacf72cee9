import { spells } from "../records/value_types.ts";

export interface Format {
  readonly example: string;
  test(text: string): boolean;
}

const TIME =
  /^([01]\d|2[0-3]):([0-5]\d):([0-5]\d|60)(?:\.\d+)?(?:[Zz]|([-+])([01]\d|2[0-3]):([0-5]\d))$/;
const DURATION =
  /^P(?:\d+W|(?!$)(?:\d+Y)?(?:\d+M)?(?:\d+D)?(?:T(?!$)(?:\d+H)?(?:\d+M)?(?:\d+S)?)?)$/;
const LABEL = /^[A-Za-z0-9](?:[A-Za-z0-9-]{0,61}[A-Za-z0-9])?$/;
const IPV4 = /^(?:(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(?:\.(?!$)|$)){4}$/;
const MAILBOX =
  /^(?:[\w!#$%&'*+/=?^`{|}~-]+(?:\.[\w!#$%&'*+/=?^`{|}~-]+)*|"(?:[ !#-[\]-~]|\\[ -~])*")$/;
const URI_PARTS = /^(?:([^:/?#]*):)?(?:\/\/([^/?#]*))?([^#]*)(?:#([^]*))?$/;
const AUTHORITY = /^(?:([^@]*)@)?(?:\[([^\]]*)\]|([^:@]*))(?::\d*)?$/;
const NOT_IN_URI = /[^\w.~!$&'()*+,;=:@/?%-]|%(?![0-9A-Fa-f]{2})/;

/** The formats that are asserted. Each is plain ASCII grammar, so it needs no runtime's tables. */
export const FORMATS: ReadonlyMap<string, Format> = new Map<string, Format>([
  ["date", { example: "2026-01-31", test: isDate }],
  ["time", { example: "09:30:00Z", test: isTime }],
  ["date-time", {
    example: "2026-01-31T09:30:00Z",
    test: (text) =>
      isDate(text.slice(0, 10)) && /^[Tt]$/.test(text[10] ?? "") && isTime(text.slice(11)),
  }],
  ["duration", { example: "P1DT12H", test: (text) => DURATION.test(text) }],
  ["email", { example: "user@example.com", test: isEmail }],
  ["hostname", { example: "www.example.com", test: isHostname }],
  ["ipv4", { example: "192.0.2.1", test: (text) => IPV4.test(text) }],
  ["ipv6", { example: "2001:db8::1", test: isIpv6 }],
  ["uri", { example: "https://example.com/a?b", test: (text) => isUri(text, true) }],
  ["uri-reference", { example: "../a?b", test: (text) => isUri(text, false) }],
  ["uuid", {
    example: "123e4567-e89b-12d3-a456-426614174000",
    test: (text) => /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(text),
  }],
  ["json-pointer", { example: "/items/0", test: (text) => !/^[^/]|~(?![01])/.test(text) }],
]);

function isDate(text: string): boolean {
  return text.length === 10 && spells("date", text);
}

function isTime(text: string): boolean {
  const parts = TIME.exec(text);
  if (parts?.[3] !== "60") return parts !== null;
  // A leap second is the last of a day in UTC.
  const zone = (Number(parts[5] ?? 0) * 60 + Number(parts[6] ?? 0)) * (parts[4] === "-" ? -1 : 1);
  return (Number(parts[1]) * 60 + Number(parts[2]) - zone + 1) % (24 * 60) === 0;
}

function isHostname(text: string): boolean {
  return text.length <= 253 && text.split(".").every((label) => LABEL.test(label));
}

function isEmail(text: string): boolean {
  const at = text.lastIndexOf("@");
  if (at < 1 || at > 64 || !MAILBOX.test(text.slice(0, at))) return false;
  const domain = text.slice(at + 1);
  const literal = /^\[(IPv6:)?([^\]]*)\]$/.exec(domain);
  if (!literal) return isHostname(domain);
  return literal[1] ? isIpv6(literal[2]!) : IPV4.test(literal[2]!);
}

function isIpv6(text: string): boolean {
  if (text.length > 45) return false;
  const last = text.lastIndexOf(":") + 1;
  const halves = (IPV4.test(text.slice(last)) ? `${text.slice(0, last)}0:0` : text).split("::");
  const groups = halves.flatMap((half) => half === "" ? [] : half.split(":"));
  return groups.every((group) => /^[0-9a-f]{1,4}$/i.test(group)) &&
    (halves.length === 1 ? groups.length === 8 : halves.length === 2 && groups.length < 8);
}

function isUri(text: string, absolute: boolean): boolean {
  const [, scheme, authority = "", rest, fragment] = URI_PARTS.exec(text)!;
  if (scheme === undefined ? absolute : !/^[A-Za-z][A-Za-z0-9+.-]*$/.test(scheme)) return false;
  const [matched, user, address, host] = AUTHORITY.exec(authority) ?? [];
  return matched !== undefined && (address === undefined || isIpv6(address)) &&
    [user, host, rest, fragment].every((part) => !NOT_IN_URI.test(part ?? ""));
}
