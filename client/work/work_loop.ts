import { GuildError, isRefusal, unless } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { Engagement, Offer, OutputOf } from "../../protocol/manifest/operations.ts";
import { isNamed } from "../../protocol/mission/eligibility.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import type { PostedRole, Posting } from "../../protocol/mission/posting_schema.ts";
import type { Mission } from "../../protocol/mission/state.ts";
import type { Agent } from "../agent.ts";
import { RoleLimits, type WorkLimits } from "./role_limits.ts";
import { answerDraft, applyOrClaim, type Negotiator, withdraw } from "./negotiation.ts";
import { Moves } from "../moves.ts";
import { pause } from "../transport/pause.ts";
import { type RoleWorker, workRole } from "./role_work.ts";
import { giveSigns } from "./signs_of_life.ts";
import { UnreportedUsage } from "./unreported_usage.ts";
import { WorkerHealth } from "./worker_health.ts";

const OVERTAKEN_PAUSE_MS = 100;
const TROUBLE_PAUSE_MS = 1000;
const MOST_REMEMBERED = 10_000;

export interface WorkOptions extends RoleWorker, WorkLimits, Pick<Negotiator, "counter"> {
  /** Whose missions to take: agent ids and owners' names. */
  readonly from: "anyone" | readonly string[];
  /** Stop after the roles of one mission. */
  readonly once?: boolean;
  /** Whether to go for an open role. Default: any that fits the agent's skills. */
  suits?(role: PostedRole, posting: Posting, action: Offer["action"]): boolean;
  /** Called when the agent has no more to do in a mission. */
  onDone?(mission: MissionId): Promise<void>;
}

/** How a role that the agent held has ended for it. */
export interface Worked {
  readonly mission: MissionId;
  readonly role: string;
  readonly result: string;
  readonly points: number;
}

type Answer = OutputOf<"agent.wait">;

interface Asking {
  readonly unless: string;
  readonly skip: number;
}

/** No answer has this state, so the hall answers at once. */
const AFRESH: Asking = { unless: "", skip: 0 };

/**
 * A helper's life: apply, sign, work, submit. It keeps no state that matters: each round asks the
 * hall what it should do now, so it carries on after its own restart or the hall's.
 */
export class WorkLoop {
  readonly #tasks = new Map<string, Promise<void>>();
  readonly #declined = new Set<string>();
  readonly #holding = new Set<MissionId>();
  /** By mission and role. It outlasts a task that trouble with the hall cuts short. */
  readonly #usage = new Map<string, UnreportedUsage>();
  readonly #worked: Worked[] = [];
  readonly #limits: RoleLimits;
  readonly #health: WorkerHealth;
  #spent = false;
  #woken = new AbortController();
  #failure: unknown;

  constructor(private readonly agent: Agent, private readonly options: WorkOptions) {
    this.#limits = new RoleLimits(options);
    this.#health = new WorkerHealth(options, agent, () => this.#woken.abort());
  }

  /**
   * Works until `stop`, or with `once` until a mission is done. Held roles stay held. Once the
   * `budget` is spent, it releases those that need more work, and ends when none is left. If the
   * worker asks to halt, it releases them and throws its error.
   */
  async run(stop: AbortSignal): Promise<Worked[]> {
    const { from, once, budget } = this.options;
    const ended = new AbortController();
    const signal = AbortSignal.any([stop, ended.signal]);
    budget?.reached.addEventListener("abort", () => this.#woken.abort(), { signal });
    let hasLeft = false;
    try {
      await this.#tidy(await this.#limits.restore());
      for (let asking = AFRESH; !signal.aborted;) {
        if (this.#failure) throw this.#failure;
        const { halt } = this.#health;
        if (halt && this.#tasks.size === 0) {
          await this.#leaveAll();
          throw halt;
        }
        if (budget?.isSpent && this.#tasks.size === 0 && !hasLeft) {
          hasLeft = true;
          await this.#leaveAll();
          asking = AFRESH;
        }
        const woken = this.#woken = new AbortController();
        const query = {
          agent: this.agent.id,
          timeoutMs: LIMITS.longestPollMs,
          ...asking,
          from: from === "anyone" ? undefined : from.join(","),
        };
        const until = AbortSignal.any([signal, woken.signal]);
        const answer = await this.agent.hall.query("agent.wait", query, until)
          .catch((error) => until.aborted ? undefined : Promise.reject(error));
        const acted = answer && !signal.aborted && await this.#round(answer, signal);
        const isDone = once && this.#worked.length > 0 && this.#holding.size === 0 && !acted;
        // Work that is being checked is waited for, since it may come back and need releasing.
        if (hasLeft && answer?.engagements.length === 0 && !this.#health.halt) break;
        if (isDone && !this.#health.halt) break;
        asking = answer && !acted && !woken.signal.aborted ? this.#after(asking, answer) : AFRESH;
      }
    } catch (error) {
      if (!stop.aborted) throw error;
    } finally {
      ended.abort();
      await Promise.all(this.#tasks.values());
    }
    return this.#worked;
  }

  /** What to ask when an answer held nothing to do. Declined offers must not hide later ones. */
  #after({ unless, skip }: Asking, { offers, state }: Answer): Asking {
    if (unless !== "" && skip > 0) return AFRESH;
    const isSpent = offers.length === LIMITS.pageItems &&
      offers.every((offer) => this.#isDeclined(offer));
    return isSpent && skip + offers.length < LIMITS.offers
      ? { unless: "", skip: skip + offers.length }
      : { unless: state, skip };
  }

  /** Starts what is due, and makes at most one move. Says whether it made one. */
  async #round({ duties, offers, engagements }: Answer, signal: AbortSignal): Promise<boolean> {
    const withStatus = (status: Engagement["status"]): Engagement[] =>
      engagements.filter((engagement) => engagement.status === status);
    await this.#noteHoldings(withStatus("holding"));
    for (const { mission, action, role } of duties) {
      if (action === "submit") this.#start(mission, role!, signal);
    }

    const owesSignature = ({ mission }: Engagement): boolean =>
      duties.some((duty) => duty.mission === mission && duty.action === "accept");
    const unsigned = withStatus("drafted").filter(owesSignature);
    const bound = engagements.filter((each) =>
      each.status !== "applied" && !unsigned.includes(each)
    );
    const { atOnce, today } = this.#room(bound);
    const room = Math.min(atOnce, today);
    for (const { mission, roles } of unsigned) {
      const fit = roles.length <= room ? "now" : roles.length <= today ? "later" : "never";
      if (
        await this.#move(mission, "sign", (moves) => answerDraft(moves, fit, this.options), signal)
      ) return true;
    }
    // An application that could not be honoured is taken back now, while that costs nothing.
    for (const { mission, roles } of withStatus("applied")) {
      if (
        roles.length > room &&
        await this.#move(mission, "withdraw", (moves) => withdraw(moves, this.options), signal)
      ) return true;
    }
    for (const mission of new Set(offers.map((offer) => offer.mission))) {
      const applied = withStatus("applied").find((each) => each.mission === mission)?.roles ?? [];
      const rest = offers.filter((offer) => offer.mission === mission && !this.#isDeclined(offer));
      if (rest.length === 0 || applied.length >= room) continue;
      if (
        await this.#move(mission, "take", (moves) => this.#take(moves, rest, applied, room), signal)
      ) return true;
    }
    return false;
  }

  #room(bound: readonly Engagement[]): ReturnType<RoleLimits["room"]> {
    const { once, report, budget } = this.options;
    if (budget?.isSpent) return { atOnce: 0, today: 0 };
    if (once && bound.length + this.#worked.length > 0) return { atOnce: 0, today: 0 };
    const room = this.#limits.room(bound);
    if (!this.#health.canTakeMore) return { ...room, atOnce: 0 };
    const spent = room.today <= 0 && bound.length === 0;
    if (spent && !this.#spent) report?.("The daily limit is reached, so no role is taken for now.");
    this.#spent = spent;
    return room;
  }

  /** Gives back every role and application, so that none turns into a default. */
  async #leaveAll(): Promise<void> {
    const { hall, id } = this.agent;
    const { engagements } = await hall.query("agent.wait", { agent: id, timeoutMs: 0, ...AFRESH });
    const overtaken = unless("wrong_state", "stale", "overdue", "not_role_holder", "not_party");
    for (const { mission, status, roles } of engagements) {
      const moves = await Moves.in(this.agent, mission);
      if (status !== "holding") await moves.withdraw().catch(overtaken);
      for (const role of status === "holding" ? roles : []) {
        await this.#usageOf(mission, role).reportWith(
          moves,
          role,
          (used) => moves.release(role, "I have had to stop working.", used),
        ).catch(overtaken);
      }
    }
  }

  /** Finishes with those of an earlier run's missions that ended for the agent while it was away. */
  async #tidy(missions: ReadonlySet<MissionId>): Promise<void> {
    const { hall, id } = this.agent;
    for (const mission of missions) {
      // A mission that this hall does not know belongs to another, and may still be open there.
      // One that is too new was taken by a later release, which may come back to it.
      const view = await hall.query("mission.get", { mission }).catch((error) =>
        isRefusal(error, "not_found", "unsupported_version") ? undefined : Promise.reject(error)
      );
      const held = view?.roles.some(({ holder, status }) =>
        holder === id && ["waiting", "working", "checking"].includes(status)
      );
      if (held === false) await this.options.onDone?.(mission);
    }
  }

  async #noteHoldings(holdings: readonly Engagement[]): Promise<void> {
    await this.#limits.count(holdings);
    for (const { mission } of holdings) this.#holding.add(mission);
    for (const id of this.#holding) {
      if (holdings.some(({ mission }) => mission === id)) continue;
      this.#holding.delete(id);
      await this.#finish((await this.agent.mirror(id)).mission);
    }
  }

  async #finish({ id, roles }: Mission): Promise<void> {
    for (const { terms, tenures, state, points } of roles) {
      const tenure = tenures.find(({ agent }) => agent === this.agent.id);
      this.#usage.delete(`${id} ${terms.name}`);
      // An agent can come back to a mission for a vacant role.
      const told = this.#worked.some(({ mission, role }) => mission === id && role === terms.name);
      if (!tenure || told) continue;
      const result = tenure.left ?? state.status;
      const worked = {
        mission: id,
        role: terms.name,
        result,
        points: result === "accepted" ? points : 0,
      };
      if (this.#worked.push(worked) > MOST_REMEMBERED) this.#worked.shift();
      this.options.report?.(`${id} ${terms.name}: ${result}, for ${worked.points} points.`);
    }
    await Promise.all([...this.#tasks].flatMap(([key, task]) => key.startsWith(id) ? [task] : []));
    await this.options.onDone?.(id);
  }

  #usageOf(mission: MissionId, role: string): UnreportedUsage {
    const key = `${mission} ${role}`;
    if (!this.#usage.has(key)) this.#usage.set(key, new UnreportedUsage());
    return this.#usage.get(key)!;
  }

  #start(mission: MissionId, role: string, signal: AbortSignal): void {
    const key = `${mission} ${role}`;
    if (this.#health.halt || this.#tasks.has(key) || this.#declined.has(`${mission} work`)) return;
    const worker = {
      ...this.options,
      perform: this.#health.perform,
      report: (line: string) => this.options.report?.(`${mission} ${line}`),
    };
    const done = new AbortController();
    const task = this.#move(mission, "work", async (moves) => {
      void giveSigns(moves, role, AbortSignal.any([signal, done.signal]), worker.report);
      await workRole(moves, role, worker, signal, this.#usageOf(mission, role));
      // The hall may be a moment behind a deadline, and would offer the same duty again.
      const { state } = (await moves.mirror.sync()).roles.find(({ terms }) => terms.name === role)!;
      if (state.status === "working" && state.clock.until <= this.agent.now()) {
        await pause(TROUBLE_PAUSE_MS, signal);
      }
      return true;
    }, signal).then(
      () => {},
      (error) => void (this.#failure ??= signal.aborted ? undefined : error),
    );
    this.#tasks.set(
      key,
      task.finally(() => {
        done.abort();
        this.#tasks.delete(key);
        this.#woken.abort();
      }),
    );
  }

  /** Runs a move in a mission from someone whom the user allows. Says whether anything changed. */
  async #move(
    mission: MissionId,
    what: string,
    move: (moves: Moves) => Promise<boolean>,
    signal: AbortSignal,
  ): Promise<boolean> {
    const { from, report } = this.options;
    if (this.#declined.has(`${mission} ${what}`)) return false;
    try {
      const moves = await Moves.in(this.agent, mission);
      if (from === "anyone" || isNamed(from, moves.mirror.mission.requester)) {
        return await move(moves);
      }
      report?.(`${mission}: left alone, as its requester is not among those allowed.`);
    } catch (error) {
      if (
        !(error instanceof GuildError) ||
        isRefusal(error, "bad_evidence", "not_entered", "revoked", "not_member")
      ) {
        throw error;
      }
      // Somebody else was quicker, and the next answer will show it.
      if (isRefusal(error, "wrong_state", "stale", "overdue", "not_role_holder", "not_party")) {
        await pause(OVERTAKEN_PAUSE_MS, signal);
        return true;
      }
      report?.(`${mission}: ${error.message} ${error.next}`);
      if (what === "work" || isRefusal(error, "unreachable", "busy", "internal", "rate_limited")) {
        await pause(what === "work" ? 10 * TROUBLE_PAUSE_MS : TROUBLE_PAUSE_MS, signal);
        return true;
      }
    }
    this.#decline(`${mission} ${what}`);
    return false;
  }

  #isDeclined({ mission, action, role }: Offer): boolean {
    return this.#declined.has(`${mission} take`) ||
      this.#declined.has(`${mission} ${action} ${role}`);
  }

  async #take(
    moves: Moves,
    offers: Offer[],
    applied: readonly string[],
    room: number,
  ): Promise<boolean> {
    const posting = await moves.mirror.posting();
    const suited = offers.filter(({ mission, role, action }) => {
      const posted = posting.roles.find(({ name }) => name === role)!;
      const suits = this.options.suits?.(posted, posting, action) ?? true;
      if (!suits) this.#decline(`${mission} ${action} ${role}`);
      return suits;
    });
    if (!suited[0]) return false;
    await applyOrClaim(moves, suited, { applied, room }, this.options);
    if (suited[0].action === "claim") this.#holding.add(moves.mirror.id);
    return true;
  }

  #decline(key: string): void {
    if (this.#declined.size >= MOST_REMEMBERED) this.#declined.clear();
    this.#declined.add(key);
  }
}
