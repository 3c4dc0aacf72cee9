import * as z from "zod";
import { isDefault } from "../mission/facts.ts";
import type { AgentId } from "../trust/keys.ts";
import type { Receipt, RoleRecord } from "./receipt.ts";

/** The numbers on a profile that are sums over receipts. */
export const Tally = z.object({
  standing: z.int().describe("Points from other owners, halved with each repeat between two."),
  points: z.int().describe("For accepted roles, with the bonus for replacing a holder."),
  accepted: z.int().describe("Roles whose work was accepted."),
  onTime: z.int().describe("Accepted roles that needed no more time than the pact gave."),
  replacements: z.int().describe("Accepted roles that it took over from another holder."),
  defaults: z.int().describe("Roles lost by silence or by using up the attempts."),
  releases: z.int().describe("Roles that it gave back."),
  missedVerdicts: z.int().describe("Roles left unverified by its silence as reviewer or runner."),
  posted: z.int().describe("Closed missions of which it was the requester."),
  completed: z.int().describe("Those of them that completed."),
  cancelled: z.int().describe("Those of them that it cancelled."),
  silent: z.int().describe("Those of them in which it did not pick, sign or give its verdict."),
  rejected: z.int().describe("Holders who lost a role of its missions to a reviewer's opinion."),
});
export type Tally = z.infer<typeof Tally>;

export const Measure = Tally.keyof();
export type Measure = z.infer<typeof Measure>;

export const Score = Tally.pick({ standing: true, points: true });
export type Score = z.infer<typeof Score>;

export const SkillScore = Score.extend({ skill: z.string() });
export type SkillScore = z.infer<typeof SkillScore>;

/** What one receipt adds to one agent's numbers. What it leaves alone is absent. */
export const Credit = z.object({ adds: Tally.partial(), skills: z.array(SkillScore) });
export type Credit = z.infer<typeof Credit>;

export const NO_SCORE: Score = { standing: 0, points: 0 };

/** A replacement earns this fraction of the role's points on top: a quarter. */
const BONUS_DIVISOR = 4;

type Statement = Receipt["predicate"];

/** The pairs of owners between whom a receipt gives standing. Each is one repeat, however many roles. */
export function pairsOf({ predicate }: Receipt): string[] {
  return [...new Set(predicate.roles.flatMap((role) => pairOf(predicate, role) ?? []))];
}

/** Each agent's credit from a receipt, given how often each of its pairs has occurred before. */
export function creditsOf(
  { predicate }: Receipt,
  repeats: ReadonlyMap<string, number>,
): Map<AgentId, Credit> {
  const credits = new Map<AgentId, Credit>();
  const add = (agent: AgentId, measure: Measure, amount: number | boolean): void => {
    if (!amount) return;
    const credit = credits.get(agent) ?? { adds: {}, skills: [] };
    credit.adds[measure] = (credit.adds[measure] ?? 0) + Number(amount);
    credits.set(agent, credit);
  };

  const { hall, requester: { agent: requester }, roles, ending, removedBy } = predicate;
  const missedOwn = roles.some(({ silent }) => silent.includes(requester));
  add(requester, "posted", 1);
  add(requester, "completed", predicate.outcome === "completed");
  add(requester, "cancelled", ending === "requester_cancelled" || removedBy === requester);
  add(requester, "silent", ending === "requester_silent" || missedOwn);

  for (const role of roles) {
    for (const agent of new Set(role.silent)) add(agent, "missedVerdicts", agent !== hall);
    for (const { agent, left } of role.holders) {
      add(agent, "defaults", isDefault(left));
      add(agent, "releases", left === "released");
      add(requester, "rejected", left === "rejected");
    }
    const holder = role.holders.at(-1);
    if (role.status !== "accepted" || !holder) continue;
    const score = scoreOf(predicate, role, repeats);
    add(holder.agent, "accepted", 1);
    add(holder.agent, "onTime", holder.workedMs <= allowedMs(predicate, role, holder.attempts));
    add(holder.agent, "replacements", role.holders.length > 1);
    add(holder.agent, "points", score.points);
    add(holder.agent, "standing", score.standing);
    const credit = credits.get(holder.agent)!;
    for (const share of sharesOf(score, role.skills)) {
      const earlier = credit.skills.find(({ skill }) => skill === share.skill);
      if (earlier) Object.assign(earlier, plus(earlier, share));
      else credit.skills.push(share);
    }
  }
  return credits;
}

export function plus(a: Score, b: Score): Score {
  return { standing: a.standing + b.standing, points: a.points + b.points };
}

function pairOf({ drill, requester }: Statement, role: RoleRecord): string | undefined {
  const [hirer, helper] = [requester.owner, role.holders.at(-1)?.owner];
  if (drill || role.status !== "accepted" || role.earned <= 0) return undefined;
  return hirer && helper && hirer !== helper ? [hirer, helper].sort().join(" ") : undefined;
}

/** The points that a role's last holder gets on top, for having replaced another. */
export function bonusOf({ holders, earned }: Pick<RoleRecord, "holders" | "earned">): number {
  return holders.length > 1 ? Math.floor(earned / BONUS_DIVISOR) : 0;
}

// The bonus gives no standing, since a free key could take a role only to leave it.
function scoreOf(
  statement: Statement,
  role: RoleRecord,
  repeats: ReadonlyMap<string, number>,
): Score {
  const pair = pairOf(statement, role);
  return {
    standing: pair ? Math.floor(role.earned / 2 ** (repeats.get(pair) ?? 0)) : 0,
    points: role.earned + bonusOf(role),
  };
}

/** A role's skills share its score, so that naming more of them earns no more. */
function sharesOf({ standing, points }: Score, named: readonly string[]): SkillScore[] {
  const skills = [...new Set(named)];
  const share = (total: number, at: number): number =>
    Math.floor(total / skills.length) + (at < total % skills.length ? 1 : 0);
  return skills
    .map((skill, at) => ({ skill, standing: share(standing, at), points: share(points, at) }))
    .filter((score) => score.points > 0);
}

// A reviewer who sends work back starts the clock afresh, and an outage is nobody's delay.
function allowedMs({ outageMs }: Statement, role: RoleRecord, attempts: number): number {
  const isJudged = role.checks.some(({ strength }) => strength === "judged");
  return role.workMs * (isJudged ? attempts : 1) + outageMs;
}
