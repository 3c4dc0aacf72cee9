import { sameJson } from "../trust/canonical.ts";
import type { AgentId } from "../trust/keys.ts";
import type { Flaw } from "./audit.ts";
import type { Receipt } from "./receipt.ts";
import { byRank, type Ranked, Reputation, reputationOf, type Reputations } from "./reputation.ts";
import type { Score } from "./reputation_credit.ts";

interface Doubt {
  readonly flaw: Flaw;
  /** Whether the fold, as it is now, bears the claim out. */
  holds(): boolean;
}

/**
 * What a hall says of its agents, against the fold of its log. The log may grow while the hall is
 * asked, so a claim stands if it was true at the start, or after any receipt that came later.
 */
export class Claims {
  readonly #doubts = new Map<AgentId, Doubt[]>();

  constructor(private readonly fold: Reputations) {}

  ranking(skill: string | undefined, rows: readonly Ranked[]): void {
    const where = skill === undefined ? "the overall ranking" : `the ranking for ${skill}`;
    const claim = (agent: AgentId, fault: string, holds: (score: Score) => boolean): void =>
      this.#claim(agent, {
        flaw: { code: "wrong_ranking", where, message: `${agent} ${fault}.` },
        holds: () => holds(this.fold.score(agent, skill)),
      });
    const listed = new Set<AgentId>();
    for (const [at, row] of rows.entries()) {
      const { agent, standing, points } = row;
      if (listed.has(agent) || (at > 0 && byRank(rows[at - 1]!, row) > 0)) {
        claim(agent, "is listed out of order", () => false);
      }
      listed.add(agent);
      const fault = `is listed with standing ${standing} and ${points} points, unlike in the log`;
      claim(agent, fault, (score) => points > 0 && sameJson(score, { standing, points }));
    }
    for (const row of this.fold.ranking(skill)) {
      if (listed.has(row.agent)) continue;
      // An agent that rises while the pages are read can pass from an unread one to a read one.
      claim(row.agent, "is left out", ({ points }) => points > row.points);
    }
  }

  reputation(agent: AgentId, served: Reputation): void {
    const message = "The reputation that the hall serves does not follow from its log.";
    this.#claim(agent, {
      flaw: { code: "wrong_reputation", where: `agent ${agent}`, message },
      holds: () => textOf(reputationOf(this.fold.career(agent))) === textOf(served),
    });
  }

  /** Adds to the fold a receipt that was logged while the hall was asked. */
  advance(receipt: Receipt): void {
    for (const agent of this.fold.add(receipt).keys()) {
      const doubts = this.#doubts.get(agent);
      if (doubts) this.#doubts.set(agent, doubts.filter((doubt) => !doubt.holds()));
    }
  }

  /** A claim that no state of the log has borne out. */
  flaw(): Flaw | undefined {
    return [...this.#doubts.values()].flat()[0]?.flaw;
  }

  #claim(agent: AgentId, doubt: Doubt): void {
    if (doubt.holds()) return;
    const doubts = this.#doubts.get(agent) ?? [];
    doubts.push(doubt);
    this.#doubts.set(agent, doubts);
  }
}

// Parsing puts the fields in one order. `canonical` would throw on a hall's ill-formed text.
function textOf(reputation: Reputation): string | undefined {
  return JSON.stringify(Reputation.safeParse(reputation).data);
}
