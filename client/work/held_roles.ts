import { isRefusal, unless } from "../../protocol/errors.ts";
import type { Duty, Engagement } from "../../protocol/manifest/operations.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import type { Mission } from "../../protocol/mission/state.ts";
import type { Agent } from "../agent.ts";
import { Moves } from "../moves.ts";
import { RolledBack } from "../rolled_back.ts";
import { pause } from "../transport/pause.ts";
import type { Alarm } from "./alarm.ts";
import { MOST_REMEMBERED, type Mover, OVERTAKEN, TROUBLE_PAUSE_MS } from "./mover.ts";
import { RoleLimits, type WorkLimits } from "./role_limits.ts";
import { type RoleWorker, workRole } from "./role_work.ts";
import { giveSigns } from "./signs_of_life.ts";
import { SlotQueue } from "./slot_queue.ts";
import { UnreportedUsage } from "./unreported_usage.ts";
import { WorkerHealth } from "./worker_health.ts";

export interface HoldingOptions extends RoleWorker, WorkLimits {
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

/** The roles that a helper holds: it starts their work, notes how they end, and gives them back. */
export class HeldRoles {
  readonly worked: Worked[] = [];
  readonly limits: RoleLimits;
  readonly health: WorkerHealth;
  /** The first error that ended a role's task. */
  failure: unknown;
  readonly #tasks = new Map<string, Promise<void>>();
  readonly #holding = new Set<MissionId>();
  /** By mission and role. It outlasts a task that trouble with the hall cuts short. */
  readonly #usage = new Map<string, UnreportedUsage>();
  readonly #queue: SlotQueue;

  /** `wake` is called when there may be something new to do, though the hall has no news. */
  constructor(
    private readonly agent: Agent,
    private readonly options: HoldingOptions,
    private readonly mover: Mover,
    alarm: Alarm,
    private readonly wake: () => void,
  ) {
    this.limits = new RoleLimits(options);
    this.health = new WorkerHealth(options, agent, wake);
    this.#queue = new SlotQueue(agent, alarm, options.report);
  }

  get isWorking(): boolean {
    return this.#tasks.size > 0;
  }

  get isEmpty(): boolean {
    return this.#holding.size === 0;
  }

  /** Notes a mission in which a role was just claimed, before the hall lists it. */
  add(mission: MissionId): void {
    this.#holding.add(mission);
  }

  /** Lets go of a mission that was rolled back, with no word on how its roles ended. */
  forget(error: RolledBack): void {
    this.#holding.delete(error.mission);
    if (this.failure === error) this.failure = undefined;
  }

  /** Resolves when the work that is under way has ended. */
  async settled(): Promise<void> {
    await Promise.all(this.#tasks.values());
  }

  /**
   * Starts the work that is due, most urgent first, as far as there are slots. What has waited for
   * one for half of its time is released, so that it cannot become a default. True if it was.
   */
  async startDue(duties: readonly Duty[], signal: AbortSignal): Promise<boolean> {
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
    return await this.mover.move(mission, "release", async (moves) => {
      await moves.release(role!, "My other work left me no time for this role.");
      this.options.report?.(`${mission} ${role}: released, as no slot came free in time.`);
      return true;
    }, signal);
  }

  /** Gives back every role and application, so that none turns into a default. */
  async leaveAll(): Promise<void> {
    const { hall, id } = this.agent;
    const { engagements } = await hall.query("agent.wait", { agent: id, timeoutMs: 0 });
    const overtaken = unless(...OVERTAKEN);
    for (const { mission, status, roles } of engagements) {
      const moves = await Moves.in(this.agent, mission)
        .catch((error) => error instanceof RolledBack ? undefined : Promise.reject(error));
      if (!moves) continue;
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
  async tidy(): Promise<void> {
    const { hall, id } = this.agent;
    for (const mission of await this.limits.restore()) {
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

  async note(holdings: readonly Engagement[]): Promise<void> {
    await this.limits.count(holdings);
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
      const told = this.worked.some(({ mission, role }) => mission === id && role === terms.name);
      if (!tenure || told) continue;
      const result = tenure.left ?? state.status;
      const worked = {
        mission: id,
        role: terms.name,
        result,
        points: result === "accepted" ? points : 0,
      };
      if (this.worked.push(worked) > MOST_REMEMBERED) this.worked.shift();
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
    if (this.health.halt || this.#tasks.has(key) || this.mover.hasDeclined(mission, "work")) {
      return;
    }
    const worker = {
      ...this.options,
      perform: this.health.perform,
      report: (line: string) => this.options.report?.(`${mission} ${line}`),
    };
    const done = new AbortController();
    const task = this.mover.move(mission, "work", async (moves) => {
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
      (error) => void (this.failure ??= signal.aborted ? undefined : error),
    );
    this.#tasks.set(
      key,
      task.finally(() => {
        done.abort();
        this.#tasks.delete(key);
        this.wake();
      }),
    );
  }
}
