import { GuildError } from "../../protocol/errors.ts";
import type { LogInput, LogOutput, LogQueryName } from "../../protocol/manifest/log_operations.ts";
import type { Missions } from "../mission/missions.ts";
import type { Registry } from "../agents/registry.ts";
import type { Ledger } from "./hall_log.ts";

interface LogActors {
  readonly ledger: Ledger;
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
  "log.checkpoint": ({ ledger }) => ledger.checkpoint(),

  "log.entries": ({ ledger }, query) => ledger.entries(query),

  async "log.inclusion"({ ledger, missions }, { mission }) {
    const proof = await ledger.inclusion(mission);
    if (proof) return proof;
    await missions.read(mission);
    throw new GuildError("wrong_state", "The mission has not closed, so it is not in the log.", {
      where: `mission ${mission}`,
      next: "Follow the mission until it closes.",
    });
  },

  "log.consistency": ({ ledger }, query) => ledger.consistency(query),

  async "ranking.list"({ ledger, registry }, query) {
    const page = await ledger.ranking(query);
    return { ...page, agents: await registry.profiles(page.rows.map(({ agent }) => agent)) };
  },

  "agent.reputation": ({ ledger }, { agent }) => ledger.reputation(agent),

  "agent.receipts": ({ ledger }, query) => ledger.receipts(query),
};
