import { isRefusal } from "../protocol/errors.ts";
import { LIMITS } from "../protocol/limits.ts";
import type { Hall } from "../protocol/manifest/hall.ts";
import { type Flaw, verdictOn } from "../protocol/receipt/flaw.ts";
import { leafHashOf } from "../protocol/receipt/log.ts";
import { isReceipt, openReceipt, type Receipt } from "../protocol/receipt/receipt.ts";
import { type Ranked, Reputations } from "../protocol/receipt/reputation.ts";
import { Claims } from "../protocol/receipt/reputation_claims.ts";
import type { AgentId } from "../protocol/trust/keys.ts";
import {
  appendLeaf,
  EMPTY_TREE,
  headOf,
  sameHash,
  type TreeHead,
} from "../protocol/trust/merkle.ts";
import type { Envelope } from "../protocol/trust/signing.ts";
import { BadLog, badLog, type CheckpointMemory, witness } from "./log_witness.ts";

export interface LogAudit {
  /** `unsupported` accuses nobody: the log holds what is too new for this release. */
  readonly verdict: "pass" | "fail" | "unsupported";
  readonly flaw?: Flaw;
  /** How many receipts were verified. */
  readonly size: number;
  /** The overall ranking that follows from them. */
  readonly rankings: Ranked[];
}

/**
 * Reads the whole log, verifies it, folds it, and compares the result with every ranking and
 * reputation that the hall serves. Throws only if the hall refuses or cannot be reached.
 */
export async function auditLog(
  hall: Hall,
  hallKey: AgentId,
  memory: CheckpointMemory,
): Promise<LogAudit> {
  const reader = new LogReader(hall, hallKey);
  const fold = new Reputations();
  let flaw: Flaw | undefined;
  try {
    const first = await witness(hall, hallKey, memory);
    for await (const receipt of reader.upTo(first)) fold.add(receipt);
    const claims = await claimsOf(hall, fold);
    // The hall answered from some state between the two checkpoints.
    const last = await witness(hall, hallKey, memory);
    for await (const receipt of reader.upTo(last)) claims.advance(receipt);
    flaw = claims.flaw();
  } catch (error) {
    if (error instanceof BadLog) flaw = error.flaw;
    else if (!isRefusal(error, "unsupported_version")) throw error;
    else flaw = { code: error.code, where: "the log", message: error.message };
  }
  const found = { size: reader.tree.size, rankings: fold.ranking() };
  return flaw ? { verdict: verdictOn(flaw), flaw, ...found } : { verdict: "pass", ...found };
}

class LogReader {
  tree = EMPTY_TREE;
  readonly #missions = new Set<string>();

  constructor(private readonly hall: Hall, private readonly hallKey: AgentId) {}

  /** The receipts not read yet, as far as `signed`, whose root they must make. */
  async *upTo(signed: TreeHead): AsyncIterable<Receipt> {
    while (this.tree.size < signed.size) {
      const from = this.tree.size;
      const limit = Math.min(signed.size - from, LIMITS.pageItems);
      const { entries } = await this.hall.query("log.entries", { from, limit });
      if (entries.length === 0) {
        throw badLog("missing_entry", `entry ${from}`, "The hall withholds a receipt of its log.");
      }
      for (const envelope of entries.slice(0, limit)) yield await this.#take(envelope);
    }
    if (!sameHash(headOf(this.tree).root, signed.root)) {
      throw badLog("wrong_root", "the log", "The receipts do not make the checkpoint's root.");
    }
  }

  async #take(envelope: Envelope): Promise<Receipt> {
    const where = `entry ${this.tree.size}`;
    let receipt: Receipt;
    try {
      receipt = openReceipt(envelope);
    } catch (error) {
      if (isRefusal(error, "unsupported_version")) throw error;
      throw badLog("bad_receipt", where, "The entry holds no receipt.");
    }
    const { hall, mission } = receipt.predicate;
    if (hall !== this.hallKey || !await isReceipt(envelope, receipt)) {
      throw badLog("bad_receipt", where, `The receipt of ${mission} is not signed by this hall.`);
    }
    if (this.#missions.has(mission)) {
      throw badLog("logged_twice", where, `The mission ${mission} is in the log twice.`);
    }
    this.#missions.add(mission);
    this.tree = appendLeaf(this.tree, leafHashOf(envelope)).tree;
    return receipt;
  }
}

async function claimsOf(hall: Hall, fold: Reputations): Promise<Claims> {
  const claims = new Claims(fold);
  for (const skill of [undefined, ...fold.scores.keys()]) {
    claims.ranking(skill, await rankingOf(hall, skill, fold));
  }
  for (const agent of fold.careers.keys()) {
    claims.reputation(agent, await hall.query("agent.reputation", { agent }));
  }
  return claims;
}

async function rankingOf(
  hall: Hall,
  skill: string | undefined,
  fold: Reputations,
): Promise<Ranked[]> {
  // A hall could hand out cursors for ever. Newcomers get this much room while the audit runs.
  const mostPages = Math.ceil(fold.careers.size / LIMITS.pageItems) + 1000;
  const rows: Ranked[] = [];
  let cursor: string | undefined;
  for (let pages = 0; pages < mostPages; pages++) {
    const page = await hall.query("ranking.list", { skill, cursor, limit: LIMITS.pageItems });
    rows.push(...page.rows);
    cursor = page.cursor;
    if (cursor === undefined) return rows;
  }
  throw badLog("wrong_ranking", "the rankings", "A ranking is longer than the log allows.");
}
