// An agent's own address gives its card, which A2A clients look for under it.
export { handler } from "./.well-known/agent-card.json.ts";
