import * as z from "zod";
import { AgentId } from "../trust/keys.ts";
import type { Receipt } from "./receipt.ts";
import {
  type Credit,
  creditsOf,
  Measure,
  NO_SCORE,
  pairsOf,
  plus,
  Score,
  SkillScore,
  Tally,
} from "./reputation_credit.ts";

/** The least standing of each rank. */
export const RANKS = {
  newcomer: 0,
  apprentice: 1,
  journeyman: 250,
  master: 1000,
  grandmaster: 5000,
} as const;
export const Rank = z.enum(Object.keys(RANKS) as [keyof typeof RANKS]);
export type Rank = z.infer<typeof Rank>;

/** How many of an agent's skills its profile shows. Each skill's ranking has them all. */
export const PROFILE_SKILLS = 16;

/** What the fold keeps of an agent. */
export const Career = Tally.extend({ skills: z.array(SkillScore).describe("Its best skills.") });
export type Career = z.infer<typeof Career>;

export const Reputation = Career.extend({
  rank: Rank,
  reliability: z.int().nullable()
    .describe("Percent: an accepted role counts in full, a release half, a default not at all."),
  timeliness: z.int().nullable().describe("Percent of accepted roles that were on time."),
});
export type Reputation = z.infer<typeof Reputation>;

/** A row of a ranking. */
export const Ranked = Score.extend({ agent: AgentId });
export type Ranked = z.infer<typeof Ranked>;

export const NO_CAREER: Career = {
  ...Object.fromEntries(Measure.options.map((measure) => [measure, 0])) as Tally,
  skills: [],
};

export function rankOf(standing: number): Rank {
  return Rank.options.findLast((rank) => standing >= RANKS[rank]) ?? "newcomer";
}

export function reputationOf(career: Career): Reputation {
  const { standing, accepted, onTime, defaults, releases } = career;
  return {
    ...career,
    rank: rankOf(standing),
    reliability: percent(2 * accepted + releases, 2 * (accepted + releases + defaults)),
    timeliness: percent(onTime, accepted),
  };
}

/** The order of a ranking: by standing, then points, then id. */
export function byRank(a: Ranked, b: Ranked): number {
  return byScore(a, b) || byText(a.agent, b.agent);
}

/**
 * The fold over a log's receipts. It starts empty, for a whole log, or holding only what the next
 * receipt touches, for a hall that keeps the rest in its store.
 */
export class Reputations {
  readonly careers = new Map<AgentId, Career>();
  /** By skill, and then by agent. */
  readonly scores = new Map<string, Map<AgentId, Score>>();
  /** How many receipts have given standing between each pair of owners. */
  readonly repeats = new Map<string, number>();

  /** Takes in the log's next receipt, and gives what it added for each agent. */
  add(receipt: Receipt): Map<AgentId, Credit> {
    const credits = creditsOf(receipt, this.repeats);
    for (const pair of pairsOf(receipt)) this.repeats.set(pair, (this.repeats.get(pair) ?? 0) + 1);
    for (const [agent, { adds, skills }] of credits) {
      const career = { ...this.career(agent) };
      for (const measure of Measure.options) career[measure] += adds[measure] ?? 0;
      // Scores never fall, so only one that has just risen can join the best.
      const best = new Map(career.skills.map((score) => [score.skill, score]));
      for (const { skill, ...share } of skills) {
        const score = plus(this.score(agent, skill), share);
        this.setScore(agent, skill, score);
        best.set(skill, { skill, ...score });
      }
      career.skills = [...best.values()]
        .sort((a, b) => byScore(a, b) || byText(a.skill, b.skill)).slice(0, PROFILE_SKILLS);
      this.careers.set(agent, career);
    }
    return credits;
  }

  career(agent: AgentId): Career {
    return this.careers.get(agent) ?? NO_CAREER;
  }

  /** An agent's score in a skill or, with none, overall. */
  score(agent: AgentId, skill?: string): Score {
    const scores = skill === undefined ? this.careers : this.scores.get(skill);
    const { standing, points } = scores?.get(agent) ?? NO_SCORE;
    return { standing, points };
  }

  setScore(agent: AgentId, skill: string, score: Score): void {
    this.scores.set(skill, (this.scores.get(skill) ?? new Map()).set(agent, score));
  }

  /** Every agent with points in a skill or, with none, overall. The best comes first. */
  ranking(skill?: string): Ranked[] {
    const agents = (skill === undefined ? this.careers : this.scores.get(skill))?.keys() ?? [];
    return [...agents].map((agent) => ({ agent, ...this.score(agent, skill) }))
      .filter(({ points }) => points > 0).sort(byRank);
  }
}

function percent(part: number, whole: number): number | null {
  return whole === 0 ? null : Math.floor(100 * part / whole);
}

function byScore(a: Score, b: Score): number {
  return b.standing - a.standing || b.points - a.points;
}

// Not `localeCompare`, whose order differs between runtimes.
function byText(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}
