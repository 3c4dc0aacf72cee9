/** A command chooses the hosts that it asks for, so it could fill a terminal with them. */
export const MOST_BLOCKED = 20;
const MOST_REMEMBERED = 1000;

type Report = (line: string) => void;

const namedTo = new WeakMap<Report, Set<string>>();

/** An `onBlocked` that names each host to `report` once, however many runs ask for it. */
export function blockedNotices(report: Report): (host: string) => void {
  const named = namedTo.get(report) ?? new Set();
  namedTo.set(report, named);
  return (host) => {
    if (named.has(host)) return;
    if (named.size >= MOST_REMEMBERED) named.clear();
    named.add(host);
    const word = host.startsWith("[") ? `'${host}'` : host;
    report(`The sandbox blocked ${host}. If you trust that host, add --net ${word}`);
  };
}
