import type { OutputOf } from "../../protocol/manifest/operations.ts";
import type { Agent } from "../agent.ts";
import { RolledBack } from "../rolled_back.ts";
import { Alarm } from "./alarm.ts";
import { HeldRoles, type HoldingOptions, type Worked } from "./held_roles.ts";
import { Mover, type MoverOptions } from "./mover.ts";
import { AFRESH, askingAfter, askingFor, type OfferPage, pageOf } from "./offer_pages.ts";
import { RoleSearch, type SearchOptions } from "./role_search.ts";
import { SetAside } from "./set_aside.ts";

export interface WorkOptions extends HoldingOptions, MoverOptions, SearchOptions {}

/**
 * A helper's life: apply, sign, work, submit. It keeps no state that matters: each round asks the
 * hall what it should do now, so it carries on after its own restart or the hall's.
 */
export class WorkLoop {
  readonly #alarm: Alarm;
  readonly #held: HeldRoles;
  readonly #search: RoleSearch;
  readonly #aside: SetAside;
  #woken = new AbortController();

  constructor(private readonly agent: Agent, private readonly options: WorkOptions) {
    const mover = new Mover(agent, options);
    this.#alarm = new Alarm(agent);
    this.#aside = new SetAside(agent, this.#alarm, options.report);
    this.#held = new HeldRoles(agent, options, mover, this.#alarm, () => this.#woken.abort());
    this.#search = new RoleSearch(agent, options, mover, this.#alarm, this.#held);
  }

  /**
   * Works until `stop`, or with `once` until a mission is done. Held roles stay held. Once the
   * `budget` is spent, it releases those that need more work, and ends when none is left. If the
   * worker asks to halt, it releases them and throws its error.
   */
  async run(stop: AbortSignal): Promise<Worked[]> {
    const { from, once, budget } = this.options;
    const held = this.#held;
    const ended = new AbortController();
    const signal = AbortSignal.any([stop, ended.signal]);
    budget?.reached.addEventListener("abort", () => this.#woken.abort(), { signal });
    let hasLeft = false;
    try {
      await held.tidy();
      for (let asking = AFRESH; !signal.aborted;) {
        if (held.failure) this.#setAside(held.failure);
        const { halt } = held.health;
        if (halt && !held.isWorking) {
          await held.leaveAll();
          throw halt;
        }
        if (budget?.isSpent && !held.isWorking && !hasLeft) {
          hasLeft = true;
          await held.leaveAll();
          asking = AFRESH;
        }
        const woken = this.#woken = new AbortController();
        const query = {
          agent: this.agent.id,
          timeoutMs: this.#alarm.takeTimeoutMs(),
          ...askingFor(this.agent.info, asking),
          from: from === "anyone" ? undefined : from.join(","),
        };
        const until = AbortSignal.any([signal, woken.signal]);
        const answer = await this.agent.hall.query("agent.wait", query, until)
          .catch((error) => until.aborted ? undefined : Promise.reject(error));
        await this.agent.clock.confirm();
        const acted = answer && !signal.aborted &&
          await this.#round(answer, pageOf(asking, answer.offers), signal).catch((error) =>
            this.#setAside(error)
          );
        const isDone = once && held.worked.length > 0 && held.isEmpty && !acted;
        // Work that is being checked is waited for, since it may come back and need releasing.
        if (hasLeft && answer?.engagements.length === 0 && !held.health.halt) break;
        if (isDone && !held.health.halt) break;
        asking = answer && !acted && !woken.signal.aborted
          ? askingAfter(asking, answer, this.#search.hasRoom)
          : AFRESH;
      }
    } catch (error) {
      if (!stop.aborted) throw error;
    } finally {
      ended.abort();
      await held.settled();
    }
    return held.worked;
  }

  /** Sets a mission aside if the hall has rolled it back. Any other error is thrown on. */
  #setAside(error: unknown): true {
    if (!(error instanceof RolledBack)) throw error;
    this.#aside.add(error);
    this.#held.forget(error);
    return true;
  }

  /** Starts what is due, and makes at most one move. Says whether it made one. */
  async #round(
    whole: OutputOf<"agent.wait">,
    page: OfferPage,
    signal: AbortSignal,
  ): Promise<boolean> {
    const answer = await this.#aside.without(whole);
    const offers = {
      ...page,
      offers: page.offers.filter((offer) => answer.offers.includes(offer)),
    };
    await this.#held.note(answer.engagements.filter(({ status }) => status === "holding"));
    return await this.#held.startDue(answer.duties, signal) ||
      await this.#search.move(answer, offers, signal);
  }
}
