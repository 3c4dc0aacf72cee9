import { GuildError } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { type Effect, EFFECT_OF } from "../../protocol/settlement/statement.ts";
import { type Digest, digestOfJson, hexOf } from "../../protocol/trust/digest.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import type { Change, MoveHandler, SiteAction, SiteJob } from "./actions.ts";
import type { VettedCall } from "./vet_call.ts";

/** Where a site keeps its word. A `set` must be durable before it resolves. One process uses it. */
export interface StepStore {
  get(id: string): string | undefined | null | Promise<string | undefined | null>;
  set(id: string, text: string): unknown;
}

export interface StepOptions {
  readonly store: StepStore;
  /** Who may begin a step. Anyone else is told, for good, that nothing was done. */
  readonly requesters: readonly AgentId[] | "anyone";
  now?(): number;
  /** Is told of what an action or the store threw. Default: `console.error`. */
  report?(error: unknown): void;
}

/** What is stored of a step. */
interface Kept {
  /** The digest of all that its intents must agree on. */
  readonly about: string;
  /** The newest intent seen, and its place in the chain. */
  readonly intent?: Digest;
  readonly seq: number;
  readonly input: SiteJob["input"];
  readonly until?: number;
  readonly effect?: Effect;
  /** A move that was begun, and whose end was not stored. */
  readonly pending?: Change;
}

/** Where a step must stand for each move. */
const NEEDS: Record<Change, Effect | undefined> = {
  reserve: undefined,
  execute: undefined,
  confirm: "held",
  cancel: "held",
  compensate: "done",
};

/** A site's side of every step. It gives an effect only once that is stored, and is true. */
export class Steps {
  readonly #queues = new Map<string, Promise<unknown>>();

  constructor(private readonly options: StepOptions) {}

  /** Where the step stands after the call. Calls about one step take turns. */
  answer(call: VettedCall, action: SiteAction): Promise<Effect> {
    const { requester, body: { plan, step } } = call;
    const id = hexOf(digestOfJson({ requester, plan, step }));
    const answered = (this.#queues.get(id) ?? Promise.resolve())
      .then(() => this.#answer(id, call, action));
    const over = answered.catch(() => {}).then(() => {
      if (this.#queues.get(id) === over) this.#queues.delete(id);
    });
    this.#queues.set(id, over);
    return answered;
  }

  async #answer(id: string, call: VettedCall, action: SiteAction): Promise<Effect> {
    const { store, requesters, now = Date.now, report = console.error } = this.options;
    const { requester, intent, body: { move, ...body }, journalled: { hall, mission, seq, at } } =
      call;
    const about = digestOfJson({ hall, mission, action: body.action, input: body.input });
    const text = await store.get(id);
    let kept: Kept = text ? JSON.parse(text) : { about, seq: -1, input: call.input };
    if (kept.about !== about) throw refusal("id_reused", "This step was begun with other content.");
    // A call that was held up on its way must not undo what a newer statement has said.
    if (seq <= kept.seq && intent !== kept.intent) {
      throw refusal("stale", "A newer intent about this step has been answered.");
    }
    const isRepeat = intent === kept.intent && !kept.pending;
    const goesForward = move === "reserve" || move === "execute" || move === "confirm";
    if (goesForward && !isRepeat && now() - at > LIMITS.clockSkewMs) {
      throw refusal("stale", "The intent is too old to act on.");
    }

    const keep = async (changes: Partial<Kept>): Promise<void> => {
      kept = { ...kept, ...changes };
      await store.set(id, JSON.stringify(kept));
    };
    const job = (): SiteJob => ({
      id,
      requester,
      input: kept.input,
      files: call.files,
      until: kept.until,
    });
    const ended = (move: Change, happened: boolean): Promise<void> =>
      keep({ pending: undefined, effect: happened ? EFFECT_OF[move] : kept.effect ?? "nothing" });

    if (kept.pending) {
      const happened = await action.happened?.(job(), kept.pending);
      if (happened === undefined) {
        throw refusal("busy", `This site cannot tell whether it did ${kept.pending} this step.`);
      }
      await ended(kept.pending, happened);
    }
    if (action.kind === "reservable" && kept.effect === "held" && kept.until! <= now()) {
      // Once this is stored the hold can never be confirmed, whether or not it is tidied away.
      await keep({ effect: "expired" });
      await Promise.resolve().then(() => action.cancel(job())).catch(report);
    }

    const isAdmitted = kept.effect !== undefined || requesters === "anyone" ||
      requesters.includes(requester);
    if (move === "status" || isRepeat || kept.effect !== NEEDS[move] || !isAdmitted) {
      await keep({ seq, intent, effect: kept.effect ?? "nothing" });
    } else {
      const holds = action.kind === "reservable" && move === "reserve";
      await keep({ seq, intent, pending: move, ...holds && { until: now() + action.lifetimeMs } });
      const doers: Partial<Record<Change, MoveHandler>> = action;
      await ended(move, await doers[move]!(job()) !== false);
    }
    return kept.effect!;
  }
}

function refusal(code: "id_reused" | "stale" | "busy", message: string): GuildError {
  return new GuildError(code, message, { next: "Journal a new intent, and ask for its status." });
}
