import { Agent, type AgentOptions } from "../agent.ts";
import { HttpHall, type HttpOptions } from "./http_hall.ts";

/** An agent at the hall at `url`, whose every request carries its pass. */
export async function connect(
  url: string,
  options: Omit<AgentOptions, "hall" | "via"> & Partial<Pick<AgentOptions, "via">>,
  http: HttpOptions = {},
): Promise<Agent> {
  // A pass names the hall's key and time, which the first request, sent without one, brings.
  const known: { agent?: Agent } = {};
  const hall = new HttpHall(url, {
    ...http,
    bearer: () => known.agent?.pass(),
    onMisdated: () => known.agent?.clock.measure(),
  });
  return known.agent = await Agent.connect({ ...options, via: options.via ?? "http", hall });
}
