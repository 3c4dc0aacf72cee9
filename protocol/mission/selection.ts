import type { AgentId } from "../trust/keys.ts";
import type { Applicant } from "./state.ts";
import type { Terms } from "./terms.ts";

/**
 * A helper for each role, in the order of the terms, or `undefined` if `ranked` cannot cover the
 * roles within the party's size. Role by role, it takes the earliest applicant who leaves the rest
 * solvable, so it finds a party whenever one exists.
 */
export function assignRoles(terms: Terms, ranked: readonly Applicant[]): AgentId[] | undefined {
  const { roles, party } = terms;
  // A set of roles is a bit mask, which 16 roles keep small.
  const offers = ranked.map((applicant) =>
    roles.reduce(
      (mask, { name }, bit) => applicant.roles.includes(name) ? mask | 1 << bit : mask,
      0,
    )
  );
  const fewest = fewestToCover(offers);

  // Moving one role at a time changes a party's size by one at most. So if the smallest party is
  // small enough and the largest is large enough, some party between them fits.
  const solvable = (chosen: ReadonlySet<number>, rest: number): boolean => {
    const covered = [...chosen].reduce((mask, index) => mask | offers[index]!, 0);
    const others = offers.filter((_, index) => !chosen.has(index));
    return chosen.size + fewest(rest & ~covered) <= party.max &&
      chosen.size + mostMatched(others, rest) >= party.min;
  };

  const helpers: number[] = [];
  let rest = (1 << roles.length) - 1;
  for (let bit = 0; bit < roles.length; bit++) {
    rest &= ~(1 << bit);
    const next = offers.findIndex((offer, index) =>
      (offer & 1 << bit) !== 0 && solvable(new Set([...helpers, index]), rest)
    );
    if (next < 0) return undefined;
    helpers.push(next);
  }
  return helpers.map((index) => ranked[index]!.agent);
}

/** A function that gives the fewest offers that cover a set of roles. */
function fewestToCover(offers: readonly number[]): (roles: number) => number {
  const distinct = [...new Set(offers)];
  const known = new Map([[0, 0]]);
  return function fewest(roles: number): number {
    let best = known.get(roles);
    if (best !== undefined) return best;
    best = Infinity;
    const lowest = roles & -roles;
    for (const offer of distinct) {
      if (offer & lowest) best = Math.min(best, 1 + fewest(roles & ~offer));
    }
    known.set(roles, best);
    return best;
  };
}

/** The most offers that can each be given one of `roles` for itself: a bipartite matching. */
function mostMatched(offers: readonly number[], roles: number): number {
  const takenBy = new Map<number, number>();
  let tried = 0;
  const place = (offer: number): boolean => {
    for (let open = offer & roles & ~tried; open !== 0; open = offer & roles & ~tried) {
      const role = open & -open;
      tried |= role;
      const rival = takenBy.get(role);
      if (rival === undefined || place(rival)) {
        takenBy.set(role, offer);
        return true;
      }
    }
    return false;
  };
  for (const offer of offers) {
    tried = 0;
    place(offer);
  }
  return takenBy.size;
}
