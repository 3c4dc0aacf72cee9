import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

const KEY = "guildhall.board";

/**
 * Leads to the board as the reader left it. `from` is that address, if they came straight from it.
 * The tab remembers it for this mission, so that a look at one of its files does not lose it.
 */
export default function BackToBoard(
  { mission, from }: { mission: string; from?: string },
): JSX.Element {
  const [remembered, setRemembered] = useState<string>();
  useEffect(() => {
    try {
      if (from) return sessionStorage.setItem(KEY, `${mission} ${from}`);
      const [last, address] = sessionStorage.getItem(KEY)?.split(" ") ?? [];
      if (last === mission) setRemembered(address);
    } catch {
      // A browser that refuses storage still has the link as the hall gave it.
    }
  }, []);
  return <a href={from ?? remembered ?? "/board"}>Back to the board</a>;
}
