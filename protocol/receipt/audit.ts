import { base64 } from "@scure/base";
import { GuildError } from "../errors.ts";
import { Chain, type Event } from "../mission/chain.ts";
import { about } from "../mission/checks.ts";
import type { ReadFile } from "../mission/files.ts";
import { deliveredOf, judge, ruleProblems } from "../mission/judge.ts";
import { type Posting, readPosting } from "../mission/posting.ts";
import type { Mission } from "../mission/state.ts";
import { parse, vetJson } from "../parse.ts";
import { RULE_KINDS } from "../rules/kinds.ts";
import { sameJson } from "../trust/canonical.ts";
import { type Digest, digestOfFile } from "../trust/digest.ts";
import type { AgentId } from "../trust/keys.ts";
import { Dossier, filesOfEvents } from "./dossier.ts";
import { isReceipt, pactEnvelope, type Receipt, receiptOf } from "./receipt.ts";

/** The first thing that does not hold. */
export interface Flaw {
  /** One of the audit's own, or the code with which a hall should have refused a command. */
  readonly code: string;
  readonly where: string;
  readonly message: string;
}

export type Audit =
  | { readonly verdict: "fail"; readonly flaw: Flaw }
  | {
    readonly verdict: "pass";
    readonly receipt: Receipt;
    readonly title: string;
    /** How many verdicts were run again, those on failed attempts too. */
    readonly recomputed: number;
    /** Whether the hall's key was compared with one from outside the dossier. */
    readonly pinned: boolean;
  };

export interface AuditOptions {
  readonly hallKey?: AgentId;
}

class Flawed extends Error {
  constructor(readonly flaw: Flaw) {
    super(flaw.message);
  }
}

function flawed(code: string, where: string, message: string): Flawed {
  return new Flawed({ code, where, message });
}

/**
 * Checks a dossier offline: every signature, every command through `decide`, every recomputed
 * verdict, and the receipt. Whatever `data` holds, the answer is a verdict and not an error.
 */
export async function audit(data: unknown, options: AuditOptions = {}): Promise<Audit> {
  try {
    return await examine(data, options);
  } catch (error) {
    if (error instanceof Flawed) return { verdict: "fail", flaw: error.flaw };
    throw error;
  }
}

async function examine(data: unknown, { hallKey }: AuditOptions): Promise<Audit> {
  const dossier = await at("dossier", () => {
    vetJson(data, "The dossier");
    return parse(Dossier, data, "The dossier");
  });
  if (hallKey && hallKey !== dossier.hall) {
    throw flawed("wrong_hall", "hall", `The dossier is from ${dossier.hall}, not ${hallKey}.`);
  }
  const files = await decodeFiles(dossier);
  const read: ReadFile = ({ digest }) => Promise.resolve(files.get(digest));

  const chain = new Chain(dossier.hall, dossier.mission);
  const verdicts: { before: Mission; event: Event }[] = [];
  for (const [seq, event] of dossier.events.entries()) {
    const before = chain.mission;
    await at(`events[${seq}]`, () => chain.replay(event));
    if (event.command.payload.body.type === "verdict") verdicts.push({ before: before!, event });
  }
  const mission = chain.mission!;
  if (mission.stage.phase !== "closed") {
    throw flawed("chain_open", "events", "The chain stops before the mission closes.");
  }

  await expectExactFiles(dossier, files, read);
  const posting = await at("events[0]", () => readPosting(mission.terms, read));
  const [unfit] = await at("events[0]", () => ruleProblems(posting, read));
  if (unfit) throw flawed("rule_cannot_run", unfit.where, `A rule cannot run: ${unfit.message}`);
  let recomputed = 0;
  for (const { before, event } of verdicts) recomputed += await rerun(before, event, posting, read);

  if (!sameJson(dossier.pact, pactEnvelope(mission))) {
    throw flawed("pact_differs", "pact", "The pact is not the one that the chain bound.");
  }
  const receipt = receiptOf(chain);
  if (!await isReceipt(dossier.receipt, receipt)) {
    const message = "The receipt is not the hall's signed statement of what the chain leads to.";
    throw flawed("receipt_differs", "receipt", message);
  }
  return { verdict: "pass", receipt, title: posting.title, recomputed, pinned: Boolean(hallKey) };
}

/** Runs `step`, and turns its refusal into a flaw at `where`. */
async function at<T>(where: string, step: () => T | Promise<T>): Promise<T> {
  try {
    return await step();
  } catch (error) {
    if (!(error instanceof GuildError)) throw error;
    const detail = error.problems?.[0];
    const message = detail ? `${error.message} ${detail.where}: ${detail.message}` : error.message;
    throw flawed(error.code, where, message);
  }
}

async function decodeFiles(dossier: Dossier): Promise<Map<Digest, Uint8Array>> {
  const files = new Map<Digest, Uint8Array>();
  for (const [digest, text] of Object.entries(dossier.files) as [Digest, string][]) {
    const bytes = decodeBase64(text);
    if (!bytes || await digestOfFile(bytes) !== digest) {
      throw flawed("file_differs", `files["${digest}"]`, "A file does not match its digest.");
    }
    files.set(digest, bytes);
  }
  return files;
}

function decodeBase64(text: string): Uint8Array | undefined {
  try {
    return base64.decode(text);
  } catch {
    return undefined;
  }
}

async function expectExactFiles(
  { events }: Dossier,
  files: ReadonlyMap<Digest, Uint8Array>,
  read: ReadFile,
): Promise<void> {
  const unnamed = new Set(files.keys());
  for (const { name, file } of await at("files", () => filesOfEvents(events, read))) {
    const where = `files["${file.digest}"]`;
    const size = files.get(file.digest)?.length;
    if (size === undefined) throw flawed("missing_file", where, `The dossier lacks ${name}.`);
    if (size !== file.size) throw flawed("file_differs", where, `The size of ${name} is wrong.`);
    unnamed.delete(file.digest);
  }
  const [extra] = unnamed;
  if (extra) throw flawed("file_unnamed", `files["${extra}"]`, "No event names this file.");
}

/** Runs again the recomputed rules that a verdict reports on, and says how many they were. */
async function rerun(
  before: Mission,
  { seq, command: { payload: { body } } }: Event,
  posting: Posting,
  read: ReadFile,
): Promise<number> {
  if (body.type !== "verdict") return 0;
  const role = posting.roles.find(({ name }) => name === body.role)!;
  const claimed = body.results.filter(({ output, index }) => {
    const { rule } = role.outputs.find(({ name }) => name === output)!.rules[index]!;
    return RULE_KINDS[rule].strength === "recomputed";
  });
  if (claimed.length === 0) return 0;
  const where = `events[${seq}]`;
  const judgements = await at(where, () => judge(posting, role, deliveredOf(before), read));
  for (const result of claimed) {
    const { rule, status, code } = about(judgements, result)!;
    if (status === result.status && code === result.code) continue;
    throw flawed(
      "verdict_differs",
      where,
      `The hall said that ${result.output} gets ${result.status} (${result.code}) under its ` +
        `${rule} rule. Run again, it gets ${status} (${code}).`,
    );
  }
  return claimed.length;
}
