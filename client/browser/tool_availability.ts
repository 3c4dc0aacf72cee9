import type { ToolName } from "../../protocol/manifest/tools.ts";
import { needsConsent, page } from "./page.ts";

/** Why a tool is not registered just now, or `undefined` if it is. */
export function whyAbsent(name: ToolName, kind: string): string | undefined {
  const { agent, consents, settlementRun } = page;
  if (kind !== "act") return undefined;
  if (!agent) return "Call guild_enter first.";
  if (agent.revoked) return "This agent is revoked.";
  if (name === "guild_settle" && settlementRun?.status !== "accepted") {
    return settlementRun?.status === "running"
      ? "A settlement is being carried out on this page."
      : "This appears only on a settling mission's page, once the person has accepted its " +
        "guarantee there. No tool call can accept for them, and autonomy does not cover it.";
  }
  if (name !== "guild_accept_pact" || !needsConsent(agent)) return undefined;
  if (consents.some(({ kind, status }) => kind === "accept" && status === "granted")) return;
  return "You sign in your owner's name, so this appears only once the person has accepted a " +
    "pact's exact terms on this page. Ask them: the page shows the terms when a pact is due. " +
    "No tool call can accept for them.";
}
