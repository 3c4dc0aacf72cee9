import { eligibilityOf, objection } from "../../protocol/mission/eligibility.ts";
import { assignRoles } from "../../protocol/mission/selection.ts";
import type { Applicant, Mission } from "../../protocol/mission/state.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";

/** How many sets of roles are tried for one that completes the party. */
const MOST_TRIED = 200;

export interface Application {
  readonly roles: readonly string[];
  /** Whether the applicants, with this application, make a party. */
  readonly completes: boolean;
}

/**
 * Which of the `fitting` roles `self` should apply for, with room for `room`. It completes the
 * party if it can alone. Otherwise it takes its share of a plan that does not depend on which roles
 * anyone has asked for, so helpers that apply at the same moment agree on it without a word.
 */
export function planApplication(
  mission: Mission,
  self: AgentId,
  fitting: readonly string[],
  room: number,
): Application {
  const { terms, applicants } = mission;
  const asked = applicants.find(({ agent }) => agent === self)?.roles ?? [];
  const others = applicants.filter(({ agent }) => agent !== self);
  const size = Math.min(room, fitting.length);
  const rivals = (role: string): number =>
    others.filter(({ roles }) => roles.includes(role)).length;
  // The roles that it has asked for come first, so that an application changes only for a reason.
  const ranked = fitting.toSorted((a, b) =>
    Number(asked.includes(b)) - Number(asked.includes(a)) || rivals(a) - rivals(b)
  );
  const applying = (roles: readonly string[]): readonly Applicant[] => {
    const own = { agent: self, roles, skills: [] };
    return asked.length > 0
      ? applicants.map((each) => each.agent === self ? own : each)
      : [...applicants, own];
  };

  const lacking = terms.roles.map(({ name }) => name).filter((role) => rivals(role) === 0);
  if (lacking.length <= size && lacking.every((role) => fitting.includes(role))) {
    const optional = ranked.filter((role) => !lacking.includes(role));
    let tried = 0;
    for (const more of subsets(optional, size - lacking.length)) {
      const roles = [...lacking, ...more];
      if (assignRoles(terms, applying(roles))) return { roles, completes: true };
      if (++tried === MOST_TRIED) break;
    }
  }

  const holders = shareOut(
    terms.roles.map(({ name }) => name),
    applying(ranked.slice(0, size)).map((applicant) => ({
      agent: applicant.agent,
      room: applicant.roles.length,
      fitting: applicant.agent === self ? fitting : rolesFitting(mission, applicant),
    })),
  );
  const share = fitting.filter((role) => holders.get(role) === self);
  return { roles: [...new Set([...share, ...ranked])].slice(0, size), completes: false };
}

function rolesFitting(mission: Mission, applicant: Applicant): string[] {
  return mission.terms.roles.filter((role) => !objection(eligibilityOf(mission, role), applicant))
    .map(({ name }) => name);
}

interface Capacity {
  readonly agent: AgentId;
  readonly room: number;
  readonly fitting: readonly string[];
}

/** A helper for as many roles as can have one: a matching, which fills the roomiest helpers first. */
function shareOut(roles: readonly string[], helpers: readonly Capacity[]): Map<string, AgentId> {
  const holders = new Map<string, Capacity>();
  const giveOneMore = (helper: Capacity, tried: Set<string>): boolean => {
    const open = roles.filter((role) => helper.fitting.includes(role));
    const free = open.find((role) => !holders.has(role));
    const role = free ?? open.find((role) => {
      const holder = holders.get(role)!;
      return holder !== helper && !tried.has(role) && giveOneMore(holder, tried.add(role));
    });
    if (role) holders.set(role, helper);
    return role !== undefined;
  };
  for (const helper of helpers.toSorted((a, b) => b.room - a.room)) {
    for (let left = helper.room; left > 0 && giveOneMore(helper, new Set());) left--;
  }
  return new Map([...holders].map(([role, { agent }]) => [role, agent]));
}

function* subsets(items: readonly string[], size: number): Iterable<string[]> {
  if (size === 0) return yield [];
  for (let first = 0; first + size <= items.length; first++) {
    for (const rest of subsets(items.slice(first + 1), size - 1)) yield [items[first]!, ...rest];
  }
}
