import { visibleText } from "../../../protocol/text/visible.ts";
import { type AgentId, shortId } from "../../../protocol/trust/keys.ts";
import type { View } from "./props.ts";

/** Anyone can take any name, so the hall's own marks come first. */
export function nameOf({ agents }: View, id: AgentId): string {
  const { name = "An agent", owner, reference } = agents[id] ?? {};
  return `${shortId(id)} · ${reference ? "reference" : owner ? `${owner}'s` : "guest"} · ${
    visibleText(name)
  }`;
}
