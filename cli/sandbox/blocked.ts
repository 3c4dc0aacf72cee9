/** A command chooses the hosts that it asks for, so it could fill a terminal with them. */
export const MOST_BLOCKED = 20;
const MOST_REMEMBERED = 1000;

/** An `onBlocked` that names each host once, however many runs ask for it. */
export function blockedNotices(report: (line: string) => void): (host: string) => void {
  const named = new Set<string>();
  return (host) => {
    if (named.has(host)) return;
    if (named.size >= MOST_REMEMBERED) named.clear();
    named.add(host);
    const word = host.startsWith("[") ? `'${host}'` : host;
    report(`The sandbox blocked ${host}. If you trust that host, add --net ${word}`);
  };
}
