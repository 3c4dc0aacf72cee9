import { invalid } from "../../protocol/errors.ts";
import type { AgentEntry, LogInput, LogOutput } from "../../protocol/manifest/log_operations.ts";
import type { Receipt } from "../../protocol/receipt/receipt.ts";
import {
  type Career,
  NO_CAREER,
  type Ranked,
  Reputations,
} from "../../protocol/receipt/reputation.ts";
import { creditsOf, pairsOf, type Score } from "../../protocol/receipt/reputation_credit.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import type { Write } from "../runtime/commits.ts";
import type { Store } from "../runtime/store.ts";
import type { Batch } from "./batch.ts";

// The largest receipt touches 193 agents and 128 of their skills, in one atomic operation with
// room for 1,000 writes and 80 KiB of keys. So keys are terse, and an agent has one entry for a
// receipt, not one for each number: the entry links to the one before it for each number.

/** Every key of the projection begins with this. */
export const REPUTATION = "rep";
const ID_PREFIX = "did:key:z6Mk";
const OVERALL = "";
const ANY = "any";

/** Positions in the log, by `ANY`, by measure and by `skillLink`. */
type Links = Record<string, number | undefined>;

interface StoredCareer {
  readonly career: Career;
  readonly newest: Links;
}

interface StoredScore {
  readonly score: Score;
  readonly newest: number;
}

interface StoredEntry {
  readonly entry: AgentEntry;
  readonly before: Links;
}

/** The fold's state and its indexes in KV. Each rebuilding makes a new edition beside the old. */
export class ReputationIndex {
  constructor(private readonly store: Store, private readonly edition: number) {}

  /** The writes that take in the receipt at `index`, after those in `batch`. */
  async writesFor(batch: Batch, receipt: Receipt, index: number): Promise<Write[]> {
    const fold = new Reputations();
    const pairs = pairsOf(receipt);
    // Whom a receipt touches, and in which skills, does not depend on the repeats.
    const touched = [...creditsOf(receipt, fold.repeats)];
    const skilled = touched.flatMap(([agent, { skills }]) =>
      skills.map(({ skill }) => ({ agent, skill }))
    );
    const [repeats, careers, scores] = await batch.read<[number, StoredCareer, StoredScore]>(
      pairs.map((pair) => this.#key("p", pair)),
      touched.map(([agent]) => this.#careerKey(agent)),
      skilled.map(({ agent, skill }) => this.#scoreKey(agent, skill)),
    );
    pairs.forEach((pair, at) => fold.repeats.set(pair, repeats[at] ?? 0));
    touched.forEach(([agent], at) => fold.careers.set(agent, careers[at]?.career ?? NO_CAREER));
    skilled.forEach(({ agent, skill }, at) => {
      if (scores[at]) fold.setScore(agent, skill, scores[at].score);
    });

    const credits = fold.add(receipt);

    const { mission, outcome, closedAt } = receipt.predicate;
    const writes: Write[] = pairs.map((pair) => (
      { key: this.#key("p", pair), value: fold.repeats.get(pair) }
    ));
    const links = new Map(touched.map(([agent]): [AgentId, Links] => [agent, {}]));
    skilled.forEach(({ agent, skill }, at) => {
      const value: StoredScore = { score: fold.score(agent, skill), newest: index };
      links.get(agent)![skillLink(skill)] = scores[at]?.newest;
      writes.push({ key: this.#scoreKey(agent, skill), value });
      writes.push(...this.#move(agent, skill, scores[at]?.score, value.score));
    });
    touched.forEach(([agent], at) => {
      const credit = credits.get(agent)!;
      const [before, newest] = [links.get(agent)!, { ...careers[at]?.newest }];
      for (const link of [ANY, ...Object.keys(credit.adds)]) {
        before[link] = newest[link];
        newest[link] = index;
      }
      const career: StoredCareer = { career: fold.career(agent), newest };
      const entry: StoredEntry = {
        entry: { index, mission, outcome, closedAt, ...credit },
        before,
      };
      writes.push({ key: this.#careerKey(agent), value: career });
      writes.push({ key: this.#entryKey(agent, index), value: entry });
      if (credit.adds.points) {
        writes.push(...this.#move(agent, OVERALL, careers[at]?.career, career.career));
      }
    });
    return writes;
  }

  async careers(agents: readonly AgentId[]): Promise<Career[]> {
    const keys = agents.map((agent) => this.#careerKey(agent));
    return (await this.store.getMany<StoredCareer>(keys))
      .map(({ value }) => value?.career ?? NO_CAREER);
  }

  /** The sum of an agent's standing in `skills`. */
  async standing(agent: AgentId, skills: readonly string[]): Promise<number> {
    const keys = [...new Set(skills)].map((skill) => this.#scoreKey(agent, skill));
    return (await this.store.getMany<StoredScore>(keys))
      .reduce((sum, { value }) => sum + (value?.score.standing ?? 0), 0);
  }

  async ranking(
    { skill = OVERALL, limit, cursor }: LogInput<"ranking.list">,
  ): Promise<{ rows: Ranked[]; cursor?: string }> {
    const prefix = this.#key("r", skill);
    const start = cursor ? this.#rankKey(skill, rowOf(cursor)) : undefined;
    const selector = start ? { prefix, start } : { prefix };
    const rows = (await this.store.page<Ranked>(selector, { limit: limit + 1 }))
      .map(({ value }) => value);
    const next = rows[limit];
    return { rows: rows.slice(0, limit), cursor: next && cursorOf(next) };
  }

  async entries(
    { agent, measure, skill, limit, cursor }: LogInput<"agent.receipts">,
  ): Promise<LogOutput<"agent.receipts">> {
    if (measure && skill) {
      throw invalid("The request", [{ where: "skill", message: "goes with no measure; drop one" }]);
    }
    const link = skill ? skillLink(skill) : measure ?? ANY;
    let next: number | undefined;
    if (cursor) next = Number(cursor);
    else if (skill) {
      next = (await this.store.get<StoredScore>(this.#scoreKey(agent, skill))).value?.newest;
    } else next = (await this.store.get<StoredCareer>(this.#careerKey(agent))).value?.newest[link];
    const entries: AgentEntry[] = [];
    while (next !== undefined && entries.length < limit) {
      const { value }: Deno.KvEntryMaybe<StoredEntry> = await this.store.get(
        this.#entryKey(agent, next),
      );
      if (!value || !Object.hasOwn(value.before, link)) {
        const message = "must come from an earlier page of the same query";
        throw invalid("The request", [{ where: "cursor", message }]);
      }
      entries.push(value.entry);
      next = value.before[link];
    }
    return { entries, cursor: next?.toString() };
  }

  /** Deletes every edition before this one. */
  deleteOlder(): Promise<void> {
    return this.store.clear([REPUTATION], ([, edition]) => Number(edition) < this.edition);
  }

  #move(agent: AgentId, skill: string, from: Score | undefined, to: Score): Write[] {
    const row: Ranked = { agent, standing: to.standing, points: to.points };
    const old = from?.points ? [{ key: this.#rankKey(skill, { ...from, agent }) }] : [];
    return [...old, { key: this.#rankKey(skill, row), value: row }];
  }

  #key(...parts: Deno.KvKeyPart[]): Deno.KvKey {
    return [REPUTATION, String(this.edition), ...parts];
  }

  #careerKey(agent: AgentId): Deno.KvKey {
    return this.#key("a", terse(agent));
  }

  #scoreKey(agent: AgentId, skill: string): Deno.KvKey {
    return this.#key("s", terse(agent), skill);
  }

  #entryKey(agent: AgentId, index: number): Deno.KvKey {
    return this.#key("e", terse(agent), index);
  }

  // Subtracted, not negated: to KV, -0 is another key than 0.
  #rankKey(skill: string, { agent, standing, points }: Ranked): Deno.KvKey {
    return this.#key("r", skill, 0 - standing, 0 - points, terse(agent));
  }
}

function terse(agent: AgentId): string {
  return agent.slice(ID_PREFIX.length);
}

function skillLink(skill: string): string {
  return `skill ${skill}`;
}

function cursorOf({ agent, standing, points }: Ranked): string {
  return `${standing}-${points}-${terse(agent)}`;
}

function rowOf(cursor: string): Ranked {
  const [standing, points, id] = cursor.split("-");
  return { agent: ID_PREFIX + id as AgentId, standing: Number(standing), points: Number(points) };
}
