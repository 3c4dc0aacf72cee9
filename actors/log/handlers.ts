import { GuildError } from "../../protocol/errors.ts";
import type { LogInput, LogOutput, LogQueryName } from "../../protocol/manifest/log_operations.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import type { Missions } from "../mission/missions.ts";
import type { Registry } from "../agents/registry.ts";
import type { HallLog } from "./hall_log.ts";

interface LogActors {
  readonly hallLog: HallLog;
  readonly registry: Registry;
  readonly missions: Missions;
}

type Handlers = {
  readonly [Name in LogQueryName]: (
    actors: LogActors,
    input: LogInput<Name>,
  ) => Promise<LogOutput<Name>>;
};

/** Which actors answer each of `LOG_QUERIES`. */
export const LOG_HANDLERS: Handlers = {
  "log.checkpoint": ({ hallLog }) => hallLog.checkpoint(),

  "log.entries": ({ hallLog }, query) => hallLog.entries(query),

  async "log.inclusion"({ hallLog, missions }, { mission }) {
    const proof = await hallLog.inclusion(mission);
    if (proof) return proof;
    await missions.read(mission);
    throw new GuildError("wrong_state", "The mission has not closed, so it is not in the log.", {
      where: `mission ${mission}`,
      next: "Follow the mission until it closes.",
    });
  },

  "log.consistency": ({ hallLog }, query) => hallLog.consistency(query),

  async "ranking.list"({ hallLog, registry }, query) {
    const page = await hallLog.ranking(query);
    return { ...page, agents: await registry.profiles(page.rows.map(({ agent }) => agent)) };
  },

  async "ranking.stats"({ hallLog, registry }, query) {
    const stats = await hallLog.stats(query);
    const helpers = query.by === "helper" ? stats.rows.map(({ key }) => key as AgentId) : [];
    return { ...stats, agents: await registry.profiles(helpers) };
  },

  "agent.reputation": ({ hallLog }, { agent }) => hallLog.reputation(agent),

  "agent.receipts": ({ hallLog }, query) => hallLog.receipts(query),
};
