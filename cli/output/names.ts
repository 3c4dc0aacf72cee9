import { unless } from "../../protocol/errors.ts";
import type { Profile, Profiles } from "../../protocol/manifest/agent.ts";
import type { Hall } from "../../protocol/manifest/hall.ts";
import { type AgentId, shortId } from "../../protocol/trust/keys.ts";

/** How agents are called on the terminal. Anyone may take any name, so part of the id goes too. */
export class Names {
  readonly #profiles: Map<string, Profile | undefined>;

  constructor(known: Profiles = {}) {
    this.#profiles = new Map(Object.entries(known));
  }

  async learn(hall: Hall, agent: AgentId): Promise<void> {
    if (this.#profiles.has(agent)) return;
    const profile = await hall.query("agent.get", { agent })
      .catch(unless("not_found"));
    this.#profiles.set(agent, profile);
  }

  readonly of = (agent: AgentId): string => {
    const profile = this.#profiles.get(agent);
    if (!profile) return shortId(agent);
    return `${profile.name} (${profile.reference ? "reference agent" : shortId(agent)})`;
  };
}
