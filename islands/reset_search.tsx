import { useEffect } from "preact/hooks";

/**
 * Puts the page's search forms back to what its results are for, when Back shows it again. A
 * browser that kept the whole page would show what was typed on leaving it.
 */
export default function ResetSearch(): null {
  useEffect(() => {
    const stop = new AbortController();
    addEventListener("pageshow", ({ persisted }) => {
      if (!persisted) return;
      document.querySelectorAll<HTMLFormElement>("form[role=search]").forEach((it) => it.reset());
    }, stop);
    return () => stop.abort();
  }, []);
  return null;
}
