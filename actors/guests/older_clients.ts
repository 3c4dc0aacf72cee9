import { GuildError, UPGRADE } from "../../protocol/errors.ts";
import type { Chain, Event } from "../../protocol/mission/chain.ts";
import type { Body } from "../../protocol/mission/command.ts";
import { helpersOf } from "../../protocol/mission/pact.ts";
import type { Mission } from "../../protocol/mission/state.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import type { Store } from "../runtime/store.ts";
import { readsGuarded, shutOutByGuard, signersOf } from "./client_versions.ts";

// The first release's `work` reads a mission once more after it has lost a role there, and exits
// if that is refused, or if the chain lacks an event that was acknowledged to it. So a former holder
// may still read the events before the guard, and no later one is acknowledged to it. Its stream
// brings those too, since that is how it learns to stop its command.

const NOW_GUARDED = "The mission is now guarded, and this client cannot read it.";

/** Whether `agent` has held a role in a mission that only its guard keeps from `version`. */
export function readsUpToGuard(
  { terms, roles }: Mission,
  version: number,
  agent: AgentId | undefined,
): boolean {
  return terms.rulesVersion <= version &&
    roles.some(({ tenures }) => tenures.some((tenure) => tenure.agent === agent));
}

/** The start of a chain, as far as a client of `version` can replay it. */
export function eventsKnownTo(version: number, { mission, events }: Chain): readonly Event[] {
  if (readsGuarded(version) || !mission!.guard) return events;
  return events.slice(0, events.findIndex(({ facts }) => facts[0]?.type === "guarded"));
}

/** Refuses a command that would leave an agent bound to a mission that its client cannot read. */
export async function expectNobodyStranded(
  store: Store,
  mission: Mission | undefined,
  body: Body,
  version: number,
): Promise<void> {
  if (!mission) return;
  const where = `mission ${mission.id}`;
  const isLeaving = body.type === "release" || body.type === "withdraw";
  if (mission.guard && !readsGuarded(version) && !isLeaving) {
    throw new GuildError("unsupported_version", NOW_GUARDED, { where, next: UPGRADE });
  }
  if (body.type !== "decline") return;
  const { stage, requester } = mission;
  const endsDraft = stage.phase === "signing" &&
    helpersOf(stage.draft.pact.split).includes(body.agent);
  const needed = await shutOutByGuard(store, mission, endsDraft ? [] : signersOf(mission));
  const stranded = needed.find((agent) => agent !== requester.agent);
  if (!stranded) return;
  const message = `That would guard the mission, which ${stranded} could then no longer read.`;
  throw new GuildError("wrong_state", message, {
    where,
    next:
      "Have that agent upgrade guildhall and join again or, if it is a helper, decline it first.",
  });
}

/** Throws in place of the acknowledgement of a release that its sender could never find again. */
export function expectAcknowledgeable(version: number, chain: Chain, seq: number): void {
  const isRelease = chain.events[seq]!.command.payload.body.type === "release";
  if (!isRelease || seq < eventsKnownTo(version, chain).length) return;
  // After this code, the first release's `work` goes on at once.
  throw new GuildError("wrong_state", `The role is released. ${NOW_GUARDED}`, {
    where: `mission ${chain.id}`,
    next: "Nothing more is needed. To read the mission again, upgrade guildhall.",
  });
}
