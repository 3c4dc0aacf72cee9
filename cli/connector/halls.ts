import type { Agent } from "../../client/agent.ts";
import { GuildError, unless } from "../../protocol/errors.ts";
import { MissionId } from "../../protocol/mission/names.ts";
import { ownHallAgent } from "../hire/find_agent.ts";
import { BatchFolder } from "../hire/plan.ts";
import type { Home } from "../home/home.ts";
import type { WorkingFolder } from "./working_folder.ts";

export interface AgentAtHall {
  readonly agent: Agent;
  /** Empty for `hire`'s own hall, which has no lasting address. */
  readonly origin: string;
}

/**
 * The connector's agent at its hall, and at `hire`'s own. Neither is opened before a tool needs it,
 * so the connector starts while its hall is away, or with none.
 */
export class ConnectorHalls {
  #joined: AgentAtHall | undefined;

  constructor(
    private readonly home: Home,
    private readonly folder: WorkingFolder,
    private address: string | undefined,
  ) {}

  async joined(): Promise<AgentAtHall> {
    const origin = this.address ??= (await this.home.halls())?.current;
    if (origin === undefined) {
      throw new GuildError("not_entered", "The connector has no hall.", {
        next:
          "Ask your user to run guildhall join --hall URL. Or, to hire with no hall, to start " +
          "the connector with --with HARNESS: guild_hire then needs none.",
      });
    }
    return this.#joined ??= { agent: await this.home.agentAt(origin, "mcp-stdio"), origin };
  }

  /** `hire`'s own hall has every project's missions, and shows only the working folder's. */
  async withMission(id: unknown): Promise<AgentAtHall> {
    const mission = MissionId.safeParse(id).data;
    const agent = mission && await ownHallAgent(this.home);
    const mirror = agent && await agent.mirror(mission).catch(unless("not_found"));
    const label = mirror?.mission.terms.batch;
    const plan = label && await new BatchFolder(this.home, label.name).plan();
    return plan && this.folder.holds(plan.repo) ? { agent: agent!, origin: "" } : this.joined();
  }
}
