import { createContext, type JSX } from "preact";
import { useContext } from "preact/hooks";

/** What fills each slot. It is an island, which a component may not import, so the shell gives it. */
export const Slots = createContext<{
  tryYourPage?(): JSX.Element | null;
}>({});

/** On Home. */
export function TryYourPage(): JSX.Element | null {
  return useContext(Slots).tryYourPage?.() ?? null;
}
