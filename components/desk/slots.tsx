import { createContext, type JSX } from "preact";
import { useContext } from "preact/hooks";
import type { OutputOf } from "../../protocol/manifest/operations.ts";

type View = OutputOf<"mission.get">;

/** What fills each slot. It is an island, which a component may not import, so the shell gives it. */
export const Slots = createContext<{
  tryYourPage?(): JSX.Element | null;
  missionDesk?(view: View): JSX.Element | null;
}>({});

/** On Home. */
export function TryYourPage(): JSX.Element | null {
  return useContext(Slots).tryYourPage?.() ?? null;
}

/** On a mission's page, outside everything that live updates replace. */
export function MissionDesk({ view }: { view: View }): JSX.Element | null {
  return useContext(Slots).missionDesk?.(view) ?? null;
}
