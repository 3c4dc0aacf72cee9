export { handler } from "./agent-card.json.ts";
