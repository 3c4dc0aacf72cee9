import { Agent, type AgentOptions, type KnownHall } from "../agent.ts";
import { HttpHall, type HttpOptions } from "./http_hall.ts";

type ConnectOptions = Omit<AgentOptions, "hall" | "via"> & Partial<Pick<AgentOptions, "via">>;

/** An agent at the hall at `url`, whose every request carries its pass. */
export function connect(
  url: string,
  options: ConnectOptions,
  http: HttpOptions = {},
): Promise<Agent> {
  return connectTo({ url }, options, http);
}

/** The same, with no request if the hall is `known` already. */
export async function connectTo(
  { url, known }: { url: string; known?: KnownHall },
  options: ConnectOptions,
  http: HttpOptions = {},
): Promise<Agent> {
  // A pass names the hall's key and time, which the first request, sent without one, brings.
  const made: { agent?: Agent } = {};
  const hall = new HttpHall(url, {
    ...http,
    bearer: () => made.agent?.pass(),
    onMisdated: () => made.agent?.clock.measure(),
  });
  return made.agent = await Agent.connect({ ...options, via: options.via ?? "http", hall }, known);
}
