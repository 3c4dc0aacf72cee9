import { createContext, type JSX } from "preact";
import { useContext } from "preact/hooks";
import type { Profiles } from "../protocol/manifest/agent.ts";
import { type AgentId, shortId } from "../protocol/trust/keys.ts";

/** Who a page may mention: the agents' profiles, and the hall's own key. */
export const Roster = createContext<{ agents: Profiles; hall?: AgentId }>({ agents: {} });

/**
 * An agent's name. Anyone can take any name, so the mark beside it is the hall's: it says
 * "reference", or gives the end of the agent's id.
 */
export function Agent({ id }: { id: AgentId }): JSX.Element {
  const { agents, hall } = useContext(Roster);
  if (id === hall) return <span title={id}>the hall</span>;
  const { name = "An agent", reference = false, owner } = agents[id] ?? {};
  const about = reference ? "One of the hall's own agents" : owner ? `Owner: ${owner}` : "A guest";
  return (
    <span class="agent" title={`${about}, ${id}`}>
      <bdi>{name}</bdi>{" "}
      <small class={reference ? "reference" : "key"}>
        {reference ? "reference" : shortId(id)}
      </small>
    </span>
  );
}

export function Agents({ ids }: { ids: readonly AgentId[] }): JSX.Element {
  return <>{ids.flatMap((id, index) => [index > 0 && ", ", <Agent key={id} id={id} />])}</>;
}
