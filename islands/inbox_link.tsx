import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { watchInboxCount } from "../client/browser/inbox_count.ts";
import { loadIdentity, observe } from "../client/browser/page.ts";

const MOST_SHOWN = 99;

/** The header's link to the inbox, with how much waits there. `isOpen` is set on that page. */
export default function InboxLink({ isOpen }: { isOpen: boolean }): JSX.Element {
  /** The id of this browser's agent: empty if it has none, and undefined until that is known. */
  const [agent, setAgent] = useState<string>();
  const [count, setCount] = useState(0);
  const href = agent ? `/inbox?agent=${encodeURIComponent(agent)}` : "/inbox";
  const shown = count > MOST_SHOWN ? `${MOST_SHOWN}+` : count;

  useEffect(() => {
    const observing = loadIdentity().then(() => observe((page) => setAgent(page.agent?.id ?? "")));
    return () => void observing.then((stop) => stop());
  }, []);
  useEffect(() => {
    if (agent === undefined) return;
    // A typed, stale or borrowed address must not pass for this browser's inbox.
    if (isOpen && (new URLSearchParams(location.search).get("agent") ?? "") !== agent) {
      return location.replace(href);
    }
    const stop = new AbortController();
    watchInboxCount(agent, setCount, stop.signal);
    return () => stop.abort();
  }, [agent]);
  useEffect(() => {
    if (count === 0) return;
    const { title } = document;
    document.title = `(${shown}) ${title}`;
    return () => void (document.title = title);
  }, [shown]);

  return (
    <a class="inbox-link" href={href} aria-current={isOpen ? "page" : undefined}>
      Inbox {count > 0 && (
        <span class="count">
          {shown} <span class="unseen">waiting for you</span>
        </span>
      )}
    </a>
  );
}
