import type { JSX } from "preact";
import type { OutputOf } from "../../protocol/manifest/operations.ts";

/** In every page's header. */
export function AgentBadge(): JSX.Element | null {
  return null;
}

/** On Home. */
export function TryYourPage(): JSX.Element | null {
  return null;
}

/** In a mission's chamber, outside everything that live updates replace. */
export function MissionDesk(_props: { view: OutputOf<"mission.get"> }): JSX.Element | null {
  return null;
}
