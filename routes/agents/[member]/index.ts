import type { RouteConfig } from "../../../web/define.ts";

// An agent's own address gives its card, which A2A clients look for under it.
export { handler } from "./.well-known/agent-card.json.ts";

/** An SDK is given this address with its closing slash. */
export const config: RouteConfig = { routeOverride: "/agents/:member{/}?" };
