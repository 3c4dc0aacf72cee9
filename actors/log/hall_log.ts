import { base64 } from "@scure/base";
import { invalid } from "../../protocol/errors.ts";
import type { LogInput, LogOutput } from "../../protocol/manifest/log_operations.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import type { LogProof } from "../../protocol/receipt/log.ts";
import { openReceipt } from "../../protocol/receipt/receipt.ts";
import {
  type Career,
  type Ranked,
  type Reputation,
  reputationOf,
} from "../../protocol/receipt/reputation.ts";
import { statsOfHoldings } from "../../protocol/receipt/stats.ts";
import { signCheckpoint, verifierKeyOf } from "../../protocol/trust/checkpoint.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import { headOf, proveConsistency, proveInclusion } from "../../protocol/trust/merkle.ts";
import type { Context } from "../context.ts";
import { readReceipt } from "../mission/receipts.ts";
import { type Timer, timer } from "../runtime/timers.ts";
import { Appender } from "./appender.ts";
import { rebuildReputation } from "./rebuild.ts";
import { RecentWork } from "./recent_work.ts";
import { ReputationIndex } from "./reputation_index.ts";
import { StoredLog } from "./stored_log.ts";

/** The hall's log of receipts, and the reputation that follows from it. */
export class HallLog {
  readonly #log: StoredLog;
  readonly #appender: Appender;
  readonly #recent: RecentWork;

  constructor(private readonly context: Context) {
    this.#log = new StoredLog(context.store);
    this.#appender = new Appender(context, this.#log);
    this.#recent = new RecentWork(this.#log);
  }

  /** Handles a `log` timer. However often and wherever it runs, the receipt is logged once. */
  async append({ key, subject }: Timer): Promise<void> {
    const mission = subject as MissionId;
    const issued = await readReceipt(this.context.store, mission);
    if (!issued) throw new Error(`Cannot log the mission ${mission}: it has no receipt`);
    await this.#appender.append(mission, issued.entry, key);
  }

  /** Each agent's standing, summed over `skills`, or overall if there are none. */
  standings(agents: readonly AgentId[], skills: readonly string[]): Promise<number[]> {
    return this.#reading(async (index) => {
      if (skills.length === 0) return (await index.careers(agents)).map(({ standing }) => standing);
      return await Promise.all(agents.map((agent) => index.standing(agent, skills)));
    });
  }

  careers(agents: readonly AgentId[]): Promise<Career[]> {
    return this.#reading((index) => index.careers(agents));
  }

  /** Makes the reputations and rankings again from the log, and deletes those that there were. */
  async rebuild(): Promise<void> {
    await rebuildReputation(this.context.store, this.#log);
    this.context.signals.announce(["log"]);
  }

  async size(): Promise<number> {
    return (await this.#log.head()).head.tree.size;
  }

  async checkpoint(): Promise<LogOutput<"log.checkpoint">> {
    const { signer } = this.context;
    const { tree, checkpoint } = (await this.#log.head()).head;
    return {
      checkpoint: checkpoint ?? await signCheckpoint(signer, headOf(tree)),
      size: tree.size,
      verifierKey: verifierKeyOf(signer.id),
    };
  }

  async entries({ from, limit }: LogInput<"log.entries">): Promise<LogOutput<"log.entries">> {
    const { size } = (await this.#log.head()).head.tree;
    const entries = await this.#log.entries(from, Math.min(size, from + limit));
    return { entries, more: from + entries.length < size };
  }

  /**
   * The proof of a mission's receipt, or `undefined` if it has none. A receipt whose timer has not
   * fired yet joins the next batch, so the wait is one commit and not a sweep.
   */
  async inclusion(mission: MissionId): Promise<LogProof | undefined> {
    const [index, issued] = await Promise.all([
      this.#log.indexOf(mission),
      readReceipt(this.context.store, mission),
    ]);
    if (!issued) return undefined;
    const { receipt, entry } = issued;
    if (index === undefined) {
      const { key } = timer(openReceipt(entry).predicate.closedAt, "log", mission);
      await this.#appender.append(mission, entry, key);
      return await this.inclusion(mission);
    }
    const { checkpoint, size } = await this.checkpoint();
    const hashes = await proveInclusion(index, size, this.#log.hashes);
    return {
      checkpoint,
      index,
      hashes: hashes.map((hash) => base64.encode(hash)),
      ...entry !== receipt && { entry },
    };
  }

  async consistency(
    { from, to }: LogInput<"log.consistency">,
  ): Promise<LogOutput<"log.consistency">> {
    const { size } = (await this.#log.head()).head.tree;
    if (from > to || to > size) {
      const [where, most] = to > size ? ["to", `the log's size, ${size}`] : ["from", "`to`"];
      throw invalid("The request", [{ where, message: `must be at most ${most}` }]);
    }
    const hashes = await proveConsistency(from, to, this.#log.hashes);
    return { hashes: hashes.map((hash) => base64.encode(hash)) };
  }

  ranking(query: LogInput<"ranking.list">): Promise<{ rows: Ranked[]; cursor?: string }> {
    return this.#reading((index) => index.ranking(query));
  }

  async stats(
    { by, skill, limit }: LogInput<"ranking.stats">,
  ): Promise<Omit<LogOutput<"ranking.stats">, "agents">> {
    const { holdings, ...read } = await this.#recent.read();
    const chosen = skill ? holdings.filter(({ skills }) => skills.includes(skill)) : holdings;
    const { rows, total } = statsOfHoldings(chosen, by);
    const shown = rows.slice(0, limit);
    return { rows: shown, total, moreRows: rows.length - shown.length, ...read };
  }

  /** All zeros for an agent that no receipt names. */
  reputation(agent: AgentId): Promise<Reputation> {
    return this.#reading(async (index) => reputationOf((await index.careers([agent]))[0]!));
  }

  receipts(query: LogInput<"agent.receipts">): Promise<LogOutput<"agent.receipts">> {
    return this.#reading((index) => index.entries(query));
  }

  /** Reads the live edition, and again if a rebuilding replaced it, and so deleted it, meanwhile. */
  async #reading<T>(read: (index: ReputationIndex) => Promise<T>): Promise<T> {
    const { edition } = (await this.#log.head()).head;
    const answer = read(new ReputationIndex(this.context.store, edition));
    await Promise.allSettled([answer]);
    return (await this.#log.head()).head.edition === edition ? answer : this.#reading(read);
  }
}
