import { limitsOf } from "../../protocol/limits.ts";
import type { Link } from "../../protocol/mission/chain.ts";
import type { Body } from "../../protocol/mission/command.ts";
import { guestsStandingBy } from "../../protocol/mission/commands/guard.ts";
import { isFreeKey, placesTaken } from "../../protocol/mission/guard.ts";
import type { Mission, Party } from "../../protocol/mission/state.ts";
import type { Store } from "../runtime/store.ts";
import { mayGuard, signersOf } from "./client_versions.ts";
import type { Conduct } from "./conduct.ts";

/** With fewer `replacements` than lets this many guests leave, a mission has asked to end early. */
const LEAST_LEAVERS = 3;

/**
 * The command that the hall must commit before `link`, if guests would otherwise end the mission or
 * take its last place. It waits for that moment, since guarding costs a mission its older clients.
 */
export async function rescueBefore(
  store: Store,
  conduct: Conduct,
  before: Mission,
  link: Link,
): Promise<Body | undefined> {
  if (before.terms.helpers !== "anyone") return undefined;
  if (!before.guard) {
    const isNeeded = isUsedUpByGuests(link) &&
      await mayGuard(store, link.mission, signersOf(link.mission));
    return isNeeded ? { type: "guard", passOver: [] } : undefined;
  }
  if (!takesLastPlace(link)) return undefined;
  const guests = await conduct.rate(guestsStandingBy(before));
  const guest = guests.find(({ trust }) => trust === "suspect") ??
    guests.find(({ trust }) => trust === "unknown") ?? guests[0];
  return guest && { type: "guard", passOver: [guest.agent] };
}

function isUsedUpByGuests({ event, mission }: Link): boolean {
  const guestsIn = (parties: readonly Party[]): number =>
    parties.filter((party) => isFreeKey(mission, party)).length;
  const isFull = (): boolean => placesTaken(mission) >= limitsOf(mission.terms).applicants;
  return event.facts.some((fact) => {
    if (fact.type === "applied") return isFull();
    if (fact.type === "dropped") {
      // The last place may have gone while a signer of this draft stood in the way of a guard.
      return (mission.stage.phase === "closed" || isFull()) && guestsIn(mission.dropped) > 0;
    }
    if (fact.type !== "vacated") return false;
    const { state, tenures } = mission.roles.find(({ terms }) => terms.name === fact.role)!;
    return state.status === "unfilled" && tenures.length >= LEAST_LEAVERS && guestsIn(tenures) > 0;
  });
}

function takesLastPlace({ event, mission }: Link): boolean {
  return event.facts[0]!.type === "applied" &&
    mission.applicants.length >= limitsOf(mission.terms).applicants;
}
