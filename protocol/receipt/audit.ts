import type { Acknowledgement } from "../mission/acknowledgement.ts";
import { Chain, type Event } from "../mission/chain.ts";
import { REMOVED } from "../mission/posting.ts";
import type { Mission } from "../mission/state.ts";
import { breachesOf } from "../settlement/account.ts";
import { sameJson } from "../trust/canonical.ts";
import { openCheckpoint } from "../trust/checkpoint.ts";
import type { AgentId } from "../trust/keys.ts";
import { sameHash } from "../trust/merkle.ts";
import { verify } from "../trust/signing.ts";
import { needsOf } from "../mission/guard.ts";
import { auditAbandonment, auditFiles } from "./audit_files.ts";
import { auditRules, type Judged } from "./audit_rules.ts";
import { auditIntents, auditSiteKeys, type KeyAt } from "./audit_settlement.ts";
import { type Dossier, dossierFormatOf, type Evidence } from "./dossier.ts";
import { at, type Flaw, Flawed, verdictOn } from "./flaw.ts";
import { isLogged } from "./log.ts";
import { readDossier } from "./read_dossier.ts";
import { isReceipt, pactEnvelope, type Receipt, receiptOf } from "./receipt.ts";

export type { Flaw };

/** What an audit found in a dossier that holds together. */
export interface Account {
  /** `incomplete` is no pass: a removal, or a silent site, kept something from being checked. */
  readonly verdict: "pass" | "incomplete";
  readonly title: string;
  readonly receipt: Receipt;
  /** Who signed which types of command. */
  readonly signers: readonly { readonly agent: AgentId; readonly signed: readonly string[] }[];
  /** How many verdicts were run again, those on failed attempts too. */
  readonly recomputed: number;
  /** How many of the user's kept acknowledgements were found in the chain. */
  readonly acknowledged: number;
  readonly removals: number;
  readonly logIndex: number;
  /** What could not be checked again. */
  readonly gaps: readonly string[];
  /** What no dossier can prove. */
  readonly hallsWord: readonly string[];
  /** The keys of those sites that were not asked for theirs. */
  readonly requestersWord: readonly string[];
  /** The sites whose own origins gave the keys that the plan has. */
  readonly confirmedSites: readonly string[];
  /** Where a site's own statement shows that it broke its signed declaration. */
  readonly breaches: readonly string[];
}

/** `unsupported` accuses nobody: the dossier is too new for this release to judge. */
export type Audit =
  | Account
  | { readonly verdict: "fail"; readonly flaw: Flaw }
  | { readonly verdict: "unsupported"; readonly flaw: Flaw };

/** What the user has from outside the dossier. */
export interface AuditOptions {
  readonly hallKey?: AgentId;
  readonly keyAt?: KeyAt;
  kept?(
    dossier: Pick<Dossier, "hall" | "mission">,
  ): Promise<{ acknowledgements: Acknowledgement[]; checkpoint?: string }>;
}

/**
 * Checks a dossier offline: every signature, every command through `decide`, every recomputed
 * verdict, the receipt and its place in the log. `given` is the file's bytes, a `Blob` of them, which
 * is read a piece at a time, or its data. Whatever it holds, the answer is a verdict and not an error.
 */
export function audit(given: unknown, options: AuditOptions = {}): Promise<Audit> {
  return verdictOf(async () => examine(await at("dossier", () => readDossier(given)), options));
}

/** The same, of evidence that a hall gives. A hall that fails to give a file throws its refusal. */
export function auditEvidence(evidence: Evidence, options: AuditOptions = {}): Promise<Audit> {
  return verdictOf(() => examine(evidence, options));
}

async function verdictOf(examining: () => Promise<Account>): Promise<Audit> {
  try {
    return await examining();
  } catch (error) {
    if (!(error instanceof Flawed)) throw error;
    return { verdict: verdictOn(error.flaw), flaw: error.flaw };
  }
}

async function examine(
  evidence: Evidence,
  { hallKey, keyAt, kept }: AuditOptions,
): Promise<Account> {
  const dossier = evidence.record;
  const { hall, events } = dossier;
  if (hallKey && hallKey !== hall) {
    throw new Flawed("wrong_hall", "hall", `The dossier is from ${hall}, not ${hallKey}.`);
  }
  const chain = new Chain(hall, dossier.mission);
  const verdicts: Judged[] = [];
  let before: Mission | undefined;
  for (const [seq, event] of events.entries()) {
    before = chain.mission;
    await at(`events[${seq}]`, () => chain.replay(event));
    const { body } = event.command.payload;
    if (body.type === "verdict") verdicts.push({ seq, before: before!, body });
  }
  const mission = chain.mission!;
  if (dossier.format !== dossierFormatOf(needsOf(mission).rulesVersion)) {
    throw new Flawed("invalid_input", "format", "The format is not that of the mission's version.");
  }
  if (mission.stage.phase !== "closed") {
    throw new Flawed("chain_open", "events", "The chain stops before the mission closes.");
  }

  const read = await auditFiles(evidence);
  await auditAbandonment(dossier, before!, read);
  const { posting, recomputed, gaps } = await auditRules(mission, verdicts, read);
  if (posting) auditIntents(mission, events, posting);
  if (!sameJson(dossier.pact, pactEnvelope(mission))) {
    throw new Flawed("pact_differs", "pact", "The pact is not the one that the chain bound.");
  }
  const receipt = receiptOf(chain);
  if (!await isReceipt(dossier.receipt, receipt)) {
    const message = "The receipt is not the hall's signed statement of what the chain leads to.";
    throw new Flawed("receipt_differs", "receipt", message);
  }
  if (!await isLogged(hall, dossier.receipt, dossier.log)) {
    throw new Flawed("not_logged", "log", "The proof does not show the receipt in the hall's log.");
  }
  const { acknowledgements = [], checkpoint } = await kept?.(dossier) ?? {};
  await auditCheckpoint(dossier, checkpoint);
  const acknowledged = await auditAcknowledgements(chain, acknowledgements);
  const { gaps: unasked, ...sites } = await auditSiteKeys(mission, keyAt);
  gaps.push(...unasked);
  const { settlement } = receipt.predicate;

  const bySigner = new Map<AgentId, Set<string>>();
  for (const { command: { payload: { signer, body } } } of events) {
    bySigner.set(signer, (bySigner.get(signer) ?? new Set<string>()).add(body.type));
  }
  return {
    verdict: gaps.length > 0 ? "incomplete" : "pass",
    title: posting?.title ?? REMOVED,
    receipt,
    signers: [...bySigner].map(([agent, types]) => ({ agent, signed: [...types] })),
    recomputed,
    acknowledged,
    removals: dossier.removals.length,
    logIndex: dossier.log.index,
    gaps,
    hallsWord: hallsWordIn(events, hallKey ? undefined : hall),
    ...sites,
    breaches: settlement ? breachesOf(settlement) : [],
  };
}

async function auditAcknowledgements(
  chain: Chain,
  kept: readonly Acknowledgement[],
): Promise<number> {
  let count = 0;
  for (const acknowledgement of kept) {
    const { hall, mission, seq, event } = acknowledgement.payload;
    if (
      hall !== chain.hall || mission !== chain.id ||
      !await verify(hall, "acknowledgement", acknowledgement)
    ) continue;
    if (chain.hashAt(seq) !== event) {
      throw new Flawed(
        "event_dropped",
        `events[${seq}]`,
        "The hall acknowledged an event here that this chain does not hold.",
      );
    }
    count++;
  }
  return count;
}

/** Offline, only trees of one size can be compared. Others need a proof from the hall. */
async function auditCheckpoint(
  { hall, log }: Evidence["record"],
  kept: string | undefined,
): Promise<void> {
  const [ours, theirs] = [
    kept && await openCheckpoint(hall, kept),
    await openCheckpoint(hall, log.checkpoint),
  ];
  if (ours && ours.size === theirs!.size && !sameHash(ours.root, theirs!.root)) {
    throw new Flawed(
      "log_forked",
      "log",
      "The hall has signed two different logs of the same size.",
    );
  }
}

function hallsWordIn(events: readonly Event[], unpinned: AgentId | undefined): string[] {
  const bodies = events.map(({ command }) => command.payload.body);
  return [
    "the clock times, and that it left out no command that you hold no acknowledgement of",
    ...bodies.some(({ type }) => type === "deadline") ? ["who was silent at a deadline"] : [],
    ...bodies.some(({ type }) => type === "guard") ? ["which guests were in the way"] : [],
    ...bodies.some(({ type }) => type === "lapse") ? ["whose signs of life stopped"] : [],
    ...bodies.some(({ type }) => type === "outage") ? ["when it was away"] : [],
    ...bodies.some((body) => body.type === "deadline" && body.standing)
      ? ["the applicants' standing"]
      : [],
    ...bodies.some((body) => body.type === "verdict" && body.results.some(({ saw }) => saw))
      ? ["what GitHub said"]
      : [],
    ...bodies.some(({ type }) => type === "abandon")
      ? ["that the removal came while the mission was open"]
      : [],
    "who owns which agent",
    ...unpinned ? [`that its key is ${unpinned}`] : [],
  ];
}
