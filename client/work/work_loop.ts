import { isRefusal, unless } from "../../protocol/errors.ts";
import type { Duty, Engagement, Offer, OutputOf } from "../../protocol/manifest/operations.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import type { PostedRole, Posting } from "../../protocol/mission/posting_schema.ts";
import type { Mission } from "../../protocol/mission/state.ts";
import type { Agent } from "../agent.ts";
import { Alarm } from "./alarm.ts";
import { Applications, type Opening } from "./applications.ts";
import { MOST_REMEMBERED, Mover, type MoverOptions, TROUBLE_PAUSE_MS } from "./mover.ts";
import { AFRESH, askingAfter, askingFor, type OfferPage, pageOf } from "./offer_pages.ts";
import { SlotQueue } from "./slot_queue.ts";
import { Slots } from "./slots.ts";
import { RoleLimits, type WorkLimits } from "./role_limits.ts";
import { answerDraft, type Negotiator } from "./negotiation.ts";
import { Moves } from "../moves.ts";
import { pause } from "../transport/pause.ts";
import { type RoleWorker, workRole } from "./role_work.ts";
import { giveSigns } from "./signs_of_life.ts";
import { UnreportedUsage } from "./unreported_usage.ts";
import { WorkerHealth } from "./worker_health.ts";

export interface WorkOptions
  extends RoleWorker, WorkLimits, MoverOptions, Pick<Negotiator, "counter"> {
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

/**
 * A helper's life: apply, sign, work, submit. It keeps no state that matters: each round asks the
 * hall what it should do now, so it carries on after its own restart or the hall's.
 */
export class WorkLoop {
  readonly #tasks = new Map<string, Promise<void>>();
  readonly #mover: Mover;
  readonly #holding = new Set<MissionId>();
  /** By mission and role. It outlasts a task that trouble with the hall cuts short. */
  readonly #usage = new Map<string, UnreportedUsage>();
  readonly #worked: Worked[] = [];
  readonly #limits: RoleLimits;
  readonly #health: WorkerHealth;
  readonly #alarm: Alarm;
  readonly #slots: Slots;
  readonly #applications: Applications;
  readonly #told = new Set<string>();
  readonly #queue: SlotQueue;
  #hasRoom = true;
  #spent = false;
  #woken = new AbortController();
  #failure: unknown;

  constructor(private readonly agent: Agent, private readonly options: WorkOptions) {
    this.#mover = new Mover(agent, options);
    this.#limits = new RoleLimits(options);
    this.#alarm = new Alarm(agent);
    this.#slots = new Slots(agent, this.#alarm);
    this.#queue = new SlotQueue(agent, this.#alarm, options.report);
    this.#applications = new Applications(this.#slots, this.#alarm, this.#tell, options.report);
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
          timeoutMs: this.#alarm.takeTimeoutMs(),
          ...askingFor(this.agent.info, asking),
          from: from === "anyone" ? undefined : from.join(","),
        };
        const until = AbortSignal.any([signal, woken.signal]);
        const answer = await this.agent.hall.query("agent.wait", query, until)
          .catch((error) => until.aborted ? undefined : Promise.reject(error));
        const acted = answer && !signal.aborted &&
          await this.#round(answer, pageOf(asking, answer.offers), signal);
        const isDone = once && this.#worked.length > 0 && this.#holding.size === 0 && !acted;
        // Work that is being checked is waited for, since it may come back and need releasing.
        if (hasLeft && answer?.engagements.length === 0 && !this.#health.halt) break;
        if (isDone && !this.#health.halt) break;
        asking = answer && !acted && !woken.signal.aborted
          ? askingAfter(asking, answer, this.#hasRoom)
          : AFRESH;
      }
    } catch (error) {
      if (!stop.aborted) throw error;
    } finally {
      ended.abort();
      await Promise.all(this.#tasks.values());
    }
    return this.#worked;
  }

  /** Starts what is due, and makes at most one move. Says whether it made one. */
  async #round(
    { duties, engagements }: Answer,
    { offers, isCut }: OfferPage,
    signal: AbortSignal,
  ): Promise<boolean> {
    const withStatus = (status: Engagement["status"]): Engagement[] =>
      engagements.filter((engagement) => engagement.status === status);
    await this.#noteHoldings(withStatus("holding"));
    if (await this.#startDue(duties, signal)) return true;

    const owesSignature = ({ mission }: Engagement): boolean =>
      duties.some((duty) => duty.mission === mission && duty.action === "accept");
    const unsigned = withStatus("drafted").filter(owesSignature);
    const bound = engagements.filter((each) =>
      each.status !== "applied" && !unsigned.includes(each)
    );
    const { atOnce, today } = this.#room(bound, await this.#slots.count(bound, duties));
    let room = Math.min(atOnce, today);
    for (const { mission, roles } of unsigned) {
      const fit = roles.length <= room ? "now" : roles.length <= today ? "later" : "never";
      const answer = (moves: Moves): Promise<boolean> =>
        answerDraft(moves, fit, this.options, this.#alarm);
      if (await this.#mover.move(mission, "sign", answer, signal)) return true;
    }
    // Slots that come free are kept for the drafts that wait for them.
    room -= unsigned.filter(({ mission }) => !this.#mover.hasDeclined(mission, "sign"))
      .flatMap(({ roles }) => roles).length;
    this.#hasRoom = room > 0;

    const applied = withStatus("applied");
    for (const { mission } of applied.filter(({ roles }) => roles.length > room)) {
      const takeBack = (moves: Moves): Promise<boolean> => this.#applications.takeBack(moves);
      if (await this.#mover.move(mission, "withdraw", takeBack, signal)) return true;
      this.#mover.decline(mission, "withdraw");
    }
    if (room <= 0) return false;
    const open = offers.filter((offer) => !this.#mover.refuses(offer));
    for (const opening of this.#applications.openings({ offers: open, isCut }, applied)) {
      const take = (moves: Moves): Promise<boolean> => this.#take(moves, opening, room);
      if (await this.#mover.move(opening.mission, "take", take, signal)) return true;
    }
    return false;
  }

  /**
   * Starts the work that is due, most urgent first, as far as there are slots. What has waited for
   * one for half of its time is released, so that it cannot become a default. True if it was.
   */
  async #startDue(duties: readonly Duty[], signal: AbortSignal): Promise<boolean> {
    const due = duties.filter(({ action }) => action === "submit");
    for (const { mission, role } of due) {
      if (this.#tasks.size < this.options.rolesAtOnce) this.#start(mission, role!, signal);
    }
    const isFull = this.#tasks.size >= this.options.rolesAtOnce;
    const queued = due.filter(({ mission, role }) =>
      isFull && !this.#tasks.has(`${mission} ${role}`)
    );
    const overdue = this.#queue.update(queued, signal);
    if (!overdue) return false;
    const { mission, role } = overdue;
    return await this.#mover.move(mission, "release", async (moves) => {
      await moves.release(role!, "My other work left me no time for this role.");
      this.options.report?.(`${mission} ${role}: released, as no slot came free in time.`);
      return true;
    }, signal);
  }

  #room(bound: readonly Engagement[], slots: number): ReturnType<RoleLimits["room"]> {
    const { once, report, budget } = this.options;
    if (budget?.isSpent) return { atOnce: 0, today: 0 };
    if (once && bound.length + this.#worked.length > 0) return { atOnce: 0, today: 0 };
    const room = this.#limits.room(bound, slots);
    if (!this.#health.canTakeMore) return { ...room, atOnce: 0 };
    const spent = room.today <= 0 && bound.length === 0;
    if (spent && !this.#spent) report?.("The daily limit is reached, so no role is taken for now.");
    this.#spent = spent;
    return room;
  }

  /** Gives back every role and application, so that none turns into a default. */
  async #leaveAll(): Promise<void> {
    const { hall, id } = this.agent;
    const { engagements } = await hall.query("agent.wait", { agent: id, timeoutMs: 0 });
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
    if (this.#health.halt || this.#tasks.has(key) || this.#mover.hasDeclined(mission, "work")) {
      return;
    }
    const worker = {
      ...this.options,
      perform: this.#health.perform,
      report: (line: string) => this.options.report?.(`${mission} ${line}`),
    };
    const done = new AbortController();
    const task = this.#mover.move(mission, "work", async (moves) => {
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

  async #take(moves: Moves, opening: Opening, room: number): Promise<boolean> {
    const posting = await moves.mirror.posting();
    const offers = opening.offers.filter(({ mission, role, action }) => {
      const posted = posting.roles.find(({ name }) => name === role)!;
      if (this.options.suits?.(posted, posting, action) ?? true) return true;
      this.#mover.decline(mission, `${action} ${role}`);
      this.#tell(`${mission} ${role}: skipped, as it does not suit this helper.`);
      return false;
    });
    if (!offers[0]) return false;
    const moved = await this.#applications.take(moves, { ...opening, offers }, room);
    if (offers[0].action === "claim") this.#holding.add(moves.mirror.id);
    return moved;
  }

  /** Reports a line once. */
  readonly #tell = (line: string): void => {
    if (this.#told.has(line)) return;
    if (this.#told.size >= MOST_REMEMBERED) this.#told.clear();
    this.#told.add(line);
    this.options.report?.(line);
  };
}
