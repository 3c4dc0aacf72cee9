import { base64 } from "@scure/base";
import { GuildError, isRefusal } from "../protocol/errors.ts";
import type { Hall } from "../protocol/manifest/hall.ts";
import type { Flaw } from "../protocol/receipt/flaw.ts";
import { isLogged, ProofHashes } from "../protocol/receipt/log.ts";
import { openReceipt, type Receipt } from "../protocol/receipt/receipt.ts";
import { openCheckpoint } from "../protocol/trust/checkpoint.ts";
import type { AgentId } from "../protocol/trust/keys.ts";
import { checkConsistency, sameHash, type TreeHead } from "../protocol/trust/merkle.ts";
import type { Envelope } from "../protocol/trust/signing.ts";
import { IF_RESTORED } from "./rolled_back.ts";
import { inParallel } from "./transport/in_parallel.ts";

const RECEIPTS_AT_ONCE = 8;

const FORKS = ["log_shrank", "log_forked"];

const NO_MEMORY: CheckpointMemory = {
  lastCheckpoint: () => Promise.resolve(undefined),
  keepCheckpoint: () => Promise.resolve(),
};

/** Where a client keeps the newest checkpoint that it has verified of each hall. */
export interface CheckpointMemory {
  lastCheckpoint(hallKey: AgentId): Promise<string | undefined>;
  keepCheckpoint(hallKey: AgentId, note: string): Promise<void>;
}

export interface Witnessed extends TreeHead {
  readonly checkpoint: string;
}

/** A refusal to believe the hall, which an audit reports as its flaw. */
export class BadLog extends GuildError {
  constructor(readonly flaw: Flaw) {
    super("bad_evidence", flaw.message, {
      where: flaw.where,
      next: FORKS.includes(flaw.code)
        ? IF_RESTORED
        : "Keep your checkpoint and receipts as evidence, and tell the hall's operator.",
    });
  }
}

export function badLog(code: string, where: string, message: string): BadLog {
  return new BadLog({ code, where, message });
}

/**
 * Verifies the hall's newest checkpoint, proves that it extends the remembered one, and remembers
 * it. Throws `bad_evidence`, and keeps the old one, if the log has forked or shrunk.
 */
export async function witness(
  hall: Hall,
  hallKey: AgentId,
  memory: CheckpointMemory,
): Promise<Witnessed> {
  // Memory first: another process may put a newer checkpoint there at any moment.
  const kept = await memory.lastCheckpoint(hallKey);
  const old = kept === undefined ? undefined : await openCheckpoint(hallKey, kept);
  if (kept !== undefined && !old) {
    throw new GuildError("invalid_input", `The kept checkpoint is not one of ${hallKey}.`, {
      where: "the kept checkpoint",
      next: "Restore it, or delete it to start afresh from the hall's word.",
    });
  }
  const { checkpoint } = await hall.query("log.checkpoint", {});
  const tree = await openCheckpoint(hallKey, checkpoint);
  if (!tree) throw badLog("bad_checkpoint", "the log", `The checkpoint is not one of ${hallKey}.`);
  if (old && tree.size < old.size) {
    const message = `The log shrank: it had ${old.size} receipts, and now has ${tree.size}.`;
    throw badLog("log_shrank", "the log", message);
  }
  if (old && !await beginsWith(hall, tree, old)) {
    const message =
      `The log forked: it no longer begins with the ${old.size} receipts that it had.`;
    throw badLog("log_forked", "the log", message);
  }
  if (checkpoint !== kept) await memory.keepCheckpoint(hallKey, checkpoint);
  return { ...tree, checkpoint };
}

/** The same, but a log that has forked or shrunk is given with its `fork`, and not remembered. */
export async function witnessDespiteFork(
  hall: Hall,
  hallKey: AgentId,
  memory: CheckpointMemory,
): Promise<Witnessed & { fork?: Flaw }> {
  try {
    return await witness(hall, hallKey, memory);
  } catch (error) {
    if (!(error instanceof BadLog && FORKS.includes(error.flaw.code))) throw error;
    return { ...await witness(hall, hallKey, NO_MEMORY), fork: error.flaw };
  }
}

/**
 * Witnesses the log, and proves that what is then remembered of it holds this receipt. If the log
 * has forked, the proof is against the log as it is now, and the result is a warning to show.
 */
export async function witnessReceipt(
  hall: Hall,
  hallKey: AgentId,
  memory: CheckpointMemory,
  mission: string,
  receipt: Envelope,
): Promise<string[]> {
  const proof = await hall.query("log.inclusion", { mission });
  const newest = await witnessDespiteFork(hall, hallKey, memory);
  const holds = await isLogged(hallKey, receipt, proof) &&
    await extendsCheckpoint(hall, hallKey, newest, proof.checkpoint);
  if (!holds) throw notLogged(mission);
  if (!newest.fork) return [];
  return [
    `Warning: ${newest.fork.message} This receipt is in the log as it is now. ${IF_RESTORED}`,
  ];
}

/**
 * The whole receipts of closed missions, each proved to be in the log that is then remembered.
 * Those that are too new for this release are left out.
 */
export async function loggedReceipts(
  hall: Hall,
  hallKey: AgentId,
  memory: CheckpointMemory,
  missions: Iterable<string>,
): Promise<Receipt[]> {
  const receipts: Receipt[] = [];
  const checkpoints = new Map<string, string>();
  await inParallel(missions, RECEIPTS_AT_ONCE, async (mission) => {
    try {
      const envelope = await hall.query("mission.receipt", { mission });
      const proof = await hall.query("log.inclusion", { mission });
      const receipt = openReceipt(envelope);
      const isIts = receipt.predicate.mission === mission && receipt.predicate.hall === hallKey;
      if (!isIts || !await isLogged(hallKey, envelope, proof)) throw notLogged(mission);
      checkpoints.set(proof.checkpoint, mission);
      receipts.push(receipt);
    } catch (error) {
      if (!isRefusal(error, "unsupported_version")) throw error;
    }
  });
  const newest = await witness(hall, hallKey, memory);
  for (const [checkpoint, mission] of checkpoints) {
    if (!await extendsCheckpoint(hall, hallKey, newest, checkpoint)) throw notLogged(mission);
  }
  return receipts;
}

function notLogged(mission: string): BadLog {
  return badLog("not_logged", "the log", `The log does not hold the receipt of ${mission}.`);
}

async function extendsCheckpoint(
  hall: Hall,
  hallKey: AgentId,
  newest: TreeHead,
  checkpoint: string,
): Promise<boolean> {
  const tree = await openCheckpoint(hallKey, checkpoint);
  return !!tree && tree.size <= newest.size && await beginsWith(hall, newest, tree);
}

async function beginsWith(hall: Hall, tree: TreeHead, old: TreeHead): Promise<boolean> {
  if (old.size === 0) return true;
  if (old.size === tree.size) return sameHash(old.root, tree.root);
  try {
    const { hashes } = await hall.query("log.consistency", { from: old.size, to: tree.size });
    return ProofHashes.safeParse(hashes).success &&
      checkConsistency(hashes.map((hash) => base64.decode(hash)), tree, old);
  } catch (error) {
    // The hall denies a size that it has just signed.
    if (isRefusal(error, "invalid_input")) return false;
    throw error;
  }
}
