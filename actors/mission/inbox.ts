import { LIMITS } from "../../protocol/limits.ts";
import type { Profile } from "../../protocol/manifest/agent.ts";
import type { Inbox } from "../../protocol/manifest/inbox.ts";
import type { Duty } from "../../protocol/manifest/operations.ts";
import type { Card } from "../../protocol/mission/card.ts";
import { REMOVED } from "../../protocol/mission/posting.ts";
import { nextDeadline } from "../../protocol/mission/state.ts";
import type { Actors } from "../assemble.ts";
import { byDeadline, titleKey } from "./board.ts";

/**
 * The inbox of `whose` together. Unlike a wait, reading it does not count as asking for work. A
 * revoked agent can do nothing, so it has missions and no duties.
 */
export async function readInbox(
  actors: Actors,
  whose: readonly Profile[],
  { limit, cursor }: { limit: number; cursor?: string },
  version: number,
): Promise<Inbox> {
  const { board, context: { store } } = actors;
  const own = Object.fromEntries(whose.map((profile) => [profile.id, profile]));
  const agendas = (await Promise.all(
    Object.values(own).filter(({ revoked }) => !revoked).map(async ({ id: agent }) =>
      (await board.agendas(agent, version)).map((agenda) => ({ ...agenda, agent }))
    ),
  )).flat();
  const all = agendas.flatMap(({ agent, duties }) => duties.map((duty) => ({ ...duty, agent })));
  if (limit === 0) return { count: all.length, duties: [], missions: [], agents: own };

  const urgent = (await withDeadlines(actors, all)).sort(byDeadline).slice(0, LIMITS.pageItems);
  const titles = await store.getMany<string>(urgent.map(({ mission }) => titleKey(mission)));
  const engaged = new Set(
    agendas.flatMap(({ duties, engagements }) => [...duties, ...engagements])
      .map(({ mission }) => mission),
  );
  const isOwn = ({ id, requester, helpers }: Card): boolean =>
    engaged.has(id) || [requester, ...helpers].some((agent) => agent in own);
  const listing = await board.list({ limit, cursor }, version, isOwn);
  return {
    ...listing,
    count: all.length,
    duties: urgent.map((duty, index) => ({ ...duty, title: titles[index]!.value ?? REMOVED })),
    agents: { ...listing.agents, ...own },
  };
}

/**
 * A question has no deadline of its own, but an answer is of no use after its mission's next one.
 * That takes reading the mission, so only as many as an inbox lists are given one.
 */
async function withDeadlines<T extends Duty>({ missions }: Actors, duties: T[]): Promise<T[]> {
  let reads = 0;
  return await Promise.all(duties.map(async (duty) => {
    if (duty.deadline !== undefined || ++reads > LIMITS.pageItems) return duty;
    return { ...duty, deadline: nextDeadline((await missions.read(duty.mission)).chain.mission!) };
  }));
}
