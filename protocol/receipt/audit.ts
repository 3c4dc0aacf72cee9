import { isRefusal } from "../errors.ts";
import type { Acknowledgement } from "../mission/acknowledgement.ts";
import { Chain, type Event } from "../mission/chain.ts";
import { about, checksOf } from "../mission/checks.ts";
import type { BodyOf } from "../mission/command.ts";
import { missingFile, type ReadFile } from "../mission/files.ts";
import { deliveredOf, judge, ruleProblems } from "../mission/judge.ts";
import { type Posting, readPosting, REMOVED } from "../mission/posting.ts";
import type { Mission } from "../mission/state.ts";
import { parse, parseJson, vetJson } from "../parse.ts";
import { sameJson } from "../trust/canonical.ts";
import { openCheckpoint } from "../trust/checkpoint.ts";
import type { AgentId } from "../trust/keys.ts";
import { sameHash } from "../trust/merkle.ts";
import { verify } from "../trust/signing.ts";
import { auditFiles } from "./audit_files.ts";
import { Dossier } from "./dossier.ts";
import { at, type Flaw, Flawed } from "./flaw.ts";
import { isLogged } from "./log.ts";
import { isReceipt, pactEnvelope, type Receipt, receiptOf } from "./receipt.ts";

export type { Flaw };

/** What an audit found in a dossier that holds together. */
export interface Account {
  /** `incomplete` is no pass: a removal kept some verdict from being checked. */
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
}

export type Audit = Account | { readonly verdict: "fail"; readonly flaw: Flaw };

/** What the user has from outside the dossier. */
export interface AuditOptions {
  readonly hallKey?: AgentId;
  kept?(
    dossier: Pick<Dossier, "hall" | "mission">,
  ): Promise<{ acknowledgements: Acknowledgement[]; checkpoint?: string }>;
}

/**
 * Checks a dossier offline: every signature, every command through `decide`, every recomputed
 * verdict, the receipt and its place in the log. `given` is the file's bytes, or its data. Whatever
 * it holds, the answer is a verdict and not an error.
 */
export async function audit(given: unknown, options: AuditOptions = {}): Promise<Audit> {
  try {
    const dossier = await at("dossier", () => {
      if (given instanceof Uint8Array) {
        return parse(Dossier, parseJson(given, "The dossier"), "The dossier");
      }
      vetJson(given, "The dossier");
      return parse(Dossier, given, "The dossier");
    });
    return await examine(dossier, options);
  } catch (error) {
    if (error instanceof Flawed) return { verdict: "fail", flaw: error.flaw };
    throw error;
  }
}

interface Judged {
  readonly seq: number;
  readonly before: Mission;
  readonly body: BodyOf<"verdict">;
}

async function examine(dossier: Dossier, { hallKey, kept }: AuditOptions): Promise<Account> {
  const { hall, events } = dossier;
  if (hallKey && hallKey !== hall) {
    throw new Flawed("wrong_hall", "hall", `The dossier is from ${hall}, not ${hallKey}.`);
  }
  const chain = new Chain(hall, dossier.mission);
  const verdicts: Judged[] = [];
  for (const [seq, event] of events.entries()) {
    const { body } = event.command.payload;
    if (body.type === "verdict") verdicts.push({ seq, before: chain.mission!, body });
    await at(`events[${seq}]`, () => chain.replay(event));
  }
  const mission = chain.mission!;
  if (mission.stage.phase !== "closed") {
    throw new Flawed("chain_open", "events", "The chain stops before the mission closes.");
  }

  const { title, recomputed, gaps } = await auditRules(
    mission,
    verdicts,
    await auditFiles(dossier),
  );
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

  const bySigner = Map.groupBy(events, ({ command }) => command.payload.signer);
  return {
    verdict: gaps.length > 0 ? "incomplete" : "pass",
    title,
    receipt,
    signers: [...bySigner].map(([agent, its]) => (
      { agent, signed: [...new Set(its.map(({ command }) => command.payload.body.type))] }
    )),
    recomputed,
    acknowledged: await auditAcknowledgements(chain, acknowledgements),
    removals: dossier.removals.length,
    logIndex: dossier.log.index,
    gaps,
    hallsWord: hallsWordIn(events, hallKey ? undefined : hall),
  };
}

async function auditRules(
  { terms }: Mission,
  verdicts: readonly Judged[],
  read: ReadFile,
): Promise<Pick<Account, "title" | "recomputed" | "gaps">> {
  const posting = await unlessRemoved("events[0]", () => readPosting(terms, read));
  if (!posting) {
    return {
      title: REMOVED,
      recomputed: 0,
      gaps: ["The mission's text was removed, and its rules with it."],
    };
  }
  const [unfit] = await unlessRemoved("events[0]", () => ruleProblems(posting, read)) ?? [];
  if (unfit) {
    throw new Flawed("rule_cannot_run", unfit.where, `A rule cannot run: ${unfit.message}`);
  }
  let recomputed = 0;
  const gaps: string[] = [];
  for (const judged of verdicts) {
    const count = await unlessRemoved(`events[${judged.seq}]`, () => rerun(judged, posting, read));
    if (count !== undefined) recomputed += count;
    else {gaps.push(
        `The verdict on ${judged.body.role} in event ${judged.seq} rests on a file that was removed.`,
      );}
  }
  return { title: posting.title, recomputed, gaps };
}

/** Every missing file has been shown to be a removed one by now. */
function unlessRemoved<T>(where: string, step: () => Promise<T>): Promise<T | undefined> {
  return at(
    where,
    () =>
      step().catch((error) => isRefusal(error, "missing_file") ? undefined : Promise.reject(error)),
  );
}

/** Runs again the recomputed rules that a verdict reports on, and says how many they were. */
async function rerun(
  { seq, before, body }: Judged,
  posting: Posting,
  read: ReadFile,
): Promise<number> {
  const index = posting.roles.findIndex(({ name }) => name === body.role);
  const checks = checksOf(before, before.terms.roles[index]!);
  const claimed = body.results.filter((result) => about(checks, result)!.strength === "recomputed");
  if (claimed.length === 0) return 0;
  const judgements = await judge(posting, posting.roles[index]!, deliveredOf(before), read);
  for (const result of claimed) {
    const { rule, status, code } = about(judgements, result)!;
    // Only a removal hides a sample from an audit, and the rule then answers that it is pending.
    if (status === "pending" && rule === "answers") {
      throw missingFile("the sample", posting.sealed[0]!.file);
    }
    if (status === result.status && code === result.code) continue;
    throw new Flawed(
      "verdict_differs",
      `events[${seq}]`,
      `The hall said that ${result.output} gets ${result.status} (${result.code}) under its ` +
        `${rule} rule. Run again, it gets ${status} (${code}).`,
    );
  }
  return claimed.length;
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
async function auditCheckpoint({ hall, log }: Dossier, kept: string | undefined): Promise<void> {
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
    ...bodies.some(({ type }) => type === "outage") ? ["when it was away"] : [],
    ...bodies.some((body) => body.type === "deadline" && body.standing)
      ? ["the applicants' standing"]
      : [],
    ...bodies.some((body) => body.type === "verdict" && body.results.some(({ saw }) => saw))
      ? ["what GitHub said"]
      : [],
    "who owns which agent",
    ...unpinned ? [`that its key is ${unpinned}`] : [],
  ];
}
