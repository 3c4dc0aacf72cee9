// Where A2A kept the card before 0.3, and where many clients still look first.
export { handler } from "./agent-card.json.ts";
