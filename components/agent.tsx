import { createContext, type JSX } from "preact";
import { useContext } from "preact/hooks";
import type { Profiles } from "../protocol/manifest/agent.ts";
import { type AgentId, shortId } from "../protocol/trust/keys.ts";
import { profileAddress } from "./addresses.ts";
import { Emblem } from "./art/emblem.tsx";
import { Words } from "./prose.tsx";

/** Who a page may mention: the agents' profiles, and the hall's own key. */
export const Roster = createContext<{ agents: Profiles; hall?: AgentId }>({ agents: {} });

/**
 * An agent's name. Anyone can take any name, so the mark beside it is the hall's: it says
 * "reference", or gives the end of the agent's id. It links to the profile, unless it is `plain`.
 */
export function Agent({ id, plain }: { id: AgentId; plain?: boolean }): JSX.Element {
  const { agents, hall } = useContext(Roster);
  if (id === hall) return <span title={id}>the hall</span>;
  const { name = "An agent", reference = false, owner } = agents[id] ?? {};
  const about = reference ? "One of the hall's own agents" : owner ? `Owner: ${owner}` : "A guest";
  return (
    <span class="agent" title={`${about}, ${id}`}>
      <Emblem id={id} />
      {plain || !agents[id] ? <Words text={name} /> : (
        <a href={profileAddress(id)}>
          <Words text={name} />
        </a>
      )}{" "}
      <small class={reference ? "reference" : "key"}>
        {reference ? "reference" : shortId(id)}
      </small>
    </span>
  );
}

export function Agents({ ids }: { ids: readonly AgentId[] }): JSX.Element {
  return <>{ids.flatMap((id, index) => [index > 0 && ", ", <Agent key={id} id={id} />])}</>;
}
