import { base64 } from "@scure/base";
import { ErrorBody, GuildError, isRefusal } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { deliveredOf } from "../../protocol/mission/judge.ts";
import type { Posting } from "../../protocol/mission/posting_schema.ts";
import { quoted } from "../../protocol/rules/reasons.ts";
import type { SiteCall } from "../../protocol/settlement/call.ts";
import { type Declaration, toolOf } from "../../protocol/settlement/declaration.ts";
import { canUnwind, type Journal, type Turn, turnsOf } from "../../protocol/settlement/journal.ts";
import { type Guarantee, outputNamed, type PostedStep } from "../../protocol/settlement/plan.ts";
import {
  inputOf,
  type SettlementRecord,
  settlementRecordOf,
} from "../../protocol/settlement/settling.ts";
import { Statement } from "../../protocol/settlement/statement.ts";
import { type Digest, digestOfJson } from "../../protocol/trust/digest.ts";
import type { Moves } from "../moves.ts";
import { pause } from "../transport/pause.ts";

/** How often one run tries a step that does not answer, before it leaves it in doubt. */
const TRIES = 4;
const RETRY_MS = 500;

/** A way to call sites' tools: MCP, or WebMCP in a frame. */
export interface Sites {
  /** The tool's result. A rejection means only that the result is not known. */
  call(
    site: Declaration["payload"],
    tool: string,
    input: SiteCall,
    signal: AbortSignal,
  ): Promise<unknown>;
}

/** What a person has agreed to. The hall refuses it unless it is the pact's plan. */
export interface SettlementConsent {
  readonly plan: Digest;
  readonly guarantee: Guarantee;
}

export interface SettleOptions {
  readonly sites: Sites;
  readonly signal: AbortSignal;
  /** Each call's deadline. It stays under the lease, so that a live coordinator keeps it. */
  readonly callMs?: number;
  readonly retryMs?: number;
  report?(line: string): void;
}

/**
 * Carries out a mission's plan, or what is left of it after a crash. All of its state is the
 * chain's. It returns once the mission closes, or with it still open if some site will not answer:
 * the record then says `in_doubt`, and a later run asks again.
 */
export async function settle(
  moves: Moves,
  consent: SettlementConsent,
  options: SettleOptions,
): Promise<SettlementRecord> {
  const run = new Run(moves, await moves.mirror.posting(), consent, options);
  await run.takeLease();
  while (!options.signal.aborted && await run.step());
  return settlementRecordOf(await moves.mirror.sync())!;
}

class Run {
  readonly #coordinator = crypto.randomUUID();
  readonly #failures = new Map<string, number>();

  constructor(
    private readonly moves: Moves,
    private readonly posting: Posting,
    private readonly consent: SettlementConsent,
    private readonly options: SettleOptions,
  ) {}

  /** Waits out one lease, as a crashed run leaves it. One that is renewed is a live rival's. */
  async takeLease(): Promise<void> {
    const { agent, mirror } = this.moves;
    const take = (): Promise<unknown> =>
      agent.send(mirror, { type: "settle", coordinator: this.#coordinator, ...this.consent });
    try {
      await take();
    } catch (error) {
      if (!isRefusal(error, "wrong_state") || error.retryAfterMs === undefined) throw error;
      this.options.report?.("Waiting for the lease of an earlier run to end.");
      await pause(error.retryAfterMs, this.options.signal);
      this.options.signal.throwIfAborted();
      await take();
    }
  }

  /** Takes one turn, and says whether there may be another. */
  async step(): Promise<boolean> {
    const { stage, settling } = await this.moves.mirror.sync();
    if (stage.phase === "closed") return false;
    const { journal } = settling!;
    const turn = turnsOf(journal).find((turn) => this.#isWorthTrying(journal, turn));
    if (canUnwind(journal) && (!turn || this.#isTooLate(journal, turn))) {
      await this.#unwind(
        turn
          ? "A hold would lapse too soon, so everything is unwound."
          : "A site does not answer, so the rest is unwound.",
      );
    } else if (turn) await this.#take(turn);
    else return false;
    return true;
  }

  async #unwind(why: string): Promise<void> {
    const { agent, mirror } = this.moves;
    this.options.report?.(why);
    await agent.send(mirror, { type: "unwind", coordinator: this.#coordinator });
  }

  #isWorthTrying({ entries }: Journal, { step }: Turn): boolean {
    const { intents } = entries.find((entry) => entry.step.name === step)!;
    return (this.#failures.get(step) ?? 0) < TRIES && intents < LIMITS.stepIntents;
  }

  /** Whether the point of no return is next, with too little of some hold left to confirm it after. */
  #isTooLate({ entries }: Journal, turn: Turn): boolean {
    const isFinal = turn.move === "confirm" ||
      (turn.move === "execute" &&
        entries.some(({ step }) => step.name === turn.step && step.kind === "irreversible"));
    return isFinal &&
      entries.some(({ step, heldUntil }) =>
        heldUntil !== undefined &&
        heldUntil - this.moves.agent.now() < Math.min(step.lifetimeMs! / 2, 3 * this.#callMs)
      );
  }

  async #take({ step: name, move }: Turn): Promise<void> {
    const { agent, mirror } = this.moves;
    const { sites, signal, report, retryMs = RETRY_MS } = this.options;
    const { steps, declarations } = this.posting.settlement!;
    const step = steps.find((each) => each.name === name)!;
    const site = declarations.find(({ payload }) => payload.site === step.site)!.payload;
    const tool = toolOf(site.actions[step.action]!, move)!;

    const input = inputOf(step, deliveredOf(mirror.mission));
    const begins = move === "reserve" || move === "execute";
    const files = begins ? await this.#filesOf(step) : {};
    if (!files) return await this.#unwind(`An output for ${name} was removed, so it is unwound.`);

    const { plan } = this.consent;
    const body = {
      coordinator: this.#coordinator,
      plan,
      step: name,
      key: site.key,
      action: step.action,
      move,
      input: digestOfJson(input),
    };
    const { acknowledgement } = await agent.send(mirror, { type: "intend", ...body });
    await mirror.sync();
    const { command: intent } = mirror.chain.events[acknowledgement.payload.seq]!;

    const answer = await this.#within((late) =>
      sites.call(site, tool, { intent, acknowledgement, ...begins ? { input, files } : {} }, late)
    );
    const statement = Statement.safeParse(answer).data;
    const fault = statement ? await this.#record(statement) : refusalIn(answer);
    if (!fault) {
      // Only progress earns fresh tries: a site may answer every status and no other call.
      if (move !== "status") this.#failures.delete(name);
      return report?.(`${name}: ${move} → ${statement!.payload.effect}`);
    }
    const failures = (this.#failures.get(name) ?? 0) + 1;
    this.#failures.set(name, failures);
    report?.(`${name}: ${move} got no statement from ${site.site}: ${fault}`);
    if (failures < TRIES) await pause(retryMs * failures, signal);
  }

  /** The outputs that a step names, in base64, unless one of them has been removed. */
  async #filesOf(step: PostedStep): Promise<Record<string, string> | undefined> {
    const { mission, read } = this.moves.mirror;
    const files: Record<string, string> = {};
    for (const output of new Set(Object.values(step.with).flatMap((it) => outputNamed(it) ?? []))) {
      const file = deliveredOf(mission).get(output)!;
      const bytes = await read(file);
      if (!bytes) return undefined;
      files[file.digest] = base64.encode(bytes);
    }
    return files;
  }

  /** Journals a statement, or says why the hall refused it. */
  async #record(statement: Statement): Promise<string | undefined> {
    try {
      await this.moves.agent.send(this.moves.mirror, { type: "record", statement });
      return undefined;
    } catch (error) {
      if (!isRefusal(error, "bad_signature", "stale", "invalid_input", "wrong_state")) throw error;
      return `what it sent is forged, stale or impossible (${error.code}).`;
    }
  }

  /** What `call` gives by its deadline, whether or not it heeds the signal. */
  async #within(call: (late: AbortSignal) => Promise<unknown>): Promise<unknown> {
    const over = new AbortController();
    const late = AbortSignal.any([over.signal, this.options.signal]);
    try {
      return await Promise.race([call(late), pause(this.#callMs, late)]);
    } catch {
      return undefined;
    } finally {
      over.abort();
    }
  }

  get #callMs(): number {
    return this.options.callMs ?? LIMITS.siteCallMs;
  }
}

/** What a site said in place of a statement. Its own words are quoted. */
export function refusalIn(answer: unknown): string {
  if (answer === undefined) return "it did not answer.";
  const { data } = ErrorBody.safeParse((answer as { error?: unknown } | null)?.error);
  return data ? `it said ${quoted(data.message)} (${data.code}).` : "its answer is malformed.";
}

/** What there is to consent to, once a mission is settling. */
export function consentDue({ mirror: { mission } }: Moves): SettlementConsent {
  const record = mission.settling && mission.stage.phase !== "closed"
    ? settlementRecordOf(mission)
    : undefined;
  if (record) return { plan: record.plan, guarantee: record.guarantee };
  throw new GuildError("wrong_state", "The mission is not settling.", {
    where: `mission ${mission.id}`,
    next: mission.terms.settlement
      ? "It settles once every role is accepted, and until it closes."
      : "It has no settlement steps.",
  });
}
