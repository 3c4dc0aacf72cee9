import { LIMITS } from "../protocol/limits.ts";
import type { MissionId } from "../protocol/mission/names.ts";
import type { AgentId, Signer } from "../protocol/trust/keys.ts";
import { Board } from "./mission/board.ts";
import { type Checker, CheckerPool } from "./checker/pool.ts";
import type { Context } from "./context.ts";
import { GitHub, type GitHubSettings } from "./github/api.ts";
import { Conduct } from "./guests/conduct.ts";
import { LateSigners } from "./guests/late_signers.ts";
import { rescueBefore } from "./guests/rescue.ts";
import { HallLog } from "./log/hall_log.ts";
import { OperationMetrics } from "./admin/metrics.ts";
import { Missions } from "./mission/missions.ts";
import { Outages } from "./admin/outages.ts";
import { keepPause } from "./admin/pause.ts";
import { Owners } from "./agents/owners.ts";
import { Passes } from "./agents/passes.ts";
import { Presence } from "./agents/presence.ts";
import { Quotas, type QuotaSettings } from "./api/quotas.ts";
import { Registry } from "./agents/registry.ts";
import { PostingVetter } from "./mission/posting_vetter.ts";
import { QuietWaits } from "./mission/quiet_waits.ts";
import { RecentMissions } from "./mission/recent.ts";
import { Removals } from "./mission/removals.ts";
import { Retention } from "./mission/retention.ts";
import { Space } from "./admin/space.ts";
import { SignsOfLife } from "./mission/signs_of_life.ts";
import { SteadyClock } from "./runtime/clock.ts";
import { Logger } from "./runtime/logger.ts";
import { reporter } from "./runtime/reports.ts";
import { Signals } from "./runtime/signals.ts";
import { type Kv, Store } from "./runtime/store.ts";
import { Timers } from "./runtime/timers.ts";
import { Uploads } from "./mission/uploads.ts";
import { checkSubmission } from "./mission/checks.ts";
import type { ScanMode } from "../protocol/safety/mode.ts";

export interface HallOptions {
  /** The hall closes it. */
  readonly kv: Kv;
  readonly signer: Signer;
  /** Whether only owners and their agents may read and write. */
  readonly private?: boolean;
  /** What it scans for. Less than `full` is for a private hall, or one that is not served. */
  readonly scan?: ScanMode;
  readonly quotas?: QuotaSettings;
  readonly github?: GitHubSettings;
  /** The agents to label as the hall's own. It gives them no rights. */
  readonly reference?: readonly AgentId[];
  /** Whether a gap between heartbeats is an outage. Off where idle instances are stopped. */
  readonly heartbeat?: boolean;
  /** Off, timers fire only in `settle`, as a test with its own clock wants. */
  readonly background?: boolean;
  /** How long an instance with no news may go without a look at the store, for a metered one. */
  readonly idleSweepMs?: number;
  /** By default, faults alone are logged. */
  readonly logger?: Logger;
  /** The system's clock. Given without `monotonic`, it is believed wherever it goes. */
  readonly now?: () => number;
  /** A count of milliseconds that nothing sets, by which jumps of `now` are found. */
  readonly monotonic?: () => number;
  /** The heap that all the checkers together may take. */
  readonly checkersMiB?: number;
  /** The most that the store may hold. Absent, there is no limit. */
  readonly storeMiB?: number;
  /** How long a closed mission keeps its files. Absent, for good. */
  readonly keepFilesMs?: number;
  /** How many waits and streams its connections leave room for. */
  readonly mostWaits?: number;
  readonly checker?: Checker;
  readonly report?: Context["report"];
}

export interface Actors {
  readonly context: Context;
  readonly missions: Missions;
  readonly registry: Registry;
  readonly passes: Passes;
  readonly presence: Presence;
  readonly conduct: Conduct;
  readonly owners: Owners;
  readonly board: Board;
  readonly quietWaits: QuietWaits;
  readonly recent: RecentMissions;
  readonly vetter: PostingVetter;
  readonly hallLog: HallLog;
  readonly uploads: Uploads;
  readonly removals: Removals;
  readonly retention: Retention;
  readonly space: Space;
  readonly signsOfLife: SignsOfLife;
  readonly outages: Outages;
  readonly quotas: Quotas;
  readonly timers: Timers;
  readonly logger: Logger;
  readonly metrics: OperationMetrics;
}

/** Makes an instance's actors, and joins them up. What fails once `closing` has aborted is no news. */
export function assemble(options: HallOptions, closing: AbortSignal): Actors {
  const { signer, logger = new Logger() } = options;
  const clock = clockOf(options, logger);
  const { now } = clock;
  const { report = reporter(now, logger) } = options;
  const metrics = new OperationMetrics(logger);
  const store = new Store(options.kv);
  const context: Context = {
    store,
    signer,
    clock,
    now,
    private: options.private ?? false,
    scan: options.scan ?? "full",
    signals: new Signals(store),
    checker: options.checker ?? new CheckerPool({ totalMiB: options.checkersMiB }),
    github: new GitHub(options.github ?? {}, now),
    report(error, what): void {
      if (closing.aborted || store.isPaused) return;
      metrics.faults++;
      report(error, what);
    },
  };
  const outages = new Outages(context, options.heartbeat ?? false, logger);
  const hallLog = new HallLog(context);
  const presence = new Presence(context);
  const conduct = new Conduct(now, hallLog, presence, options.reference ?? []);
  const missions = new Missions({
    ...context,
    outages,
    standings: (agents, skills) => hallLog.standings(agents, skills),
    rescue: (before, link) => rescueBefore(store, conduct, before, link),
    appended: (link) => conduct.sawEvent(link),
    committed: (writes) => {
      for (const { key, value } of writes) {
        const isDue = key[0] === "timer" && value && timers.isDue(key);
        if (isDue && options.background !== false) timers.fire(key);
      }
    },
  });
  const owners = new Owners(context);
  const registry = new Registry(context, owners, options.reference ?? []);
  const quietWaits = new QuietWaits(context);
  const lateSigners = new LateSigners(context, missions, conduct);
  const signsOfLife = new SignsOfLife(context, missions, outages);
  const space = new Space(context, options.storeMiB && options.storeMiB * 2 ** 20, closing);
  const uploads = new Uploads(context, missions, space);
  const removals = new Removals(context, missions);

  const keepTime = (id: string): Promise<void> =>
    missions.run(id as MissionId, (actor) => actor.keepTime());
  const timers: Timers = new Timers(
    store,
    now,
    {
      deadline: ({ subject }) => keepTime(subject),
      check: (timer) => checkSubmission(context, missions, owners, timer),
      alive: (timer) => signsOfLife.look(timer),
      unsigned: (timer) => lateSigners.look(timer),
      log: (timer) => hallLog.append(timer),
      sweep: (timer) => uploads.sweep(timer),
      pause: (timer) => keepPause(context, timer, closing),
      removal: (timer) => removals.removeFromBatch(timer),
      async outage({ key }): Promise<void> {
        for await (const id of timers.subjects("deadline")) {
          await keepTime(id).catch((error) => context.report(error, `The outage of ${id}`));
        }
        await store.commit({ writes: [{ key }] });
      },
    },
    context.report,
    ["check", "log"],
  );
  outages.onSetBack = () => timers.setBack();
  // That may have happened before this start. A platform starts too often to look each time.
  if (options.heartbeat !== false) timers.setBack();

  return {
    ...{ context, missions, registry, owners, hallLog, uploads, outages, timers, logger, metrics },
    presence,
    conduct,
    signsOfLife,
    quietWaits,
    passes: new Passes(registry),
    board: new Board(context, registry, presence, quietWaits),
    vetter: new PostingVetter(context),
    recent: new RecentMissions(store, missions),
    removals,
    retention: new Retention(context, missions, removals, options.keepFilesMs, closing),
    space,
    quotas: new Quotas(options.quotas ?? {}, now),
  };
}

function clockOf({ now, monotonic, heartbeat }: HallOptions, logger: Logger): SteadyClock {
  const system = now ?? Date.now;
  // A platform that suspends idle instances keeps their clocks right, and each waking is a jump.
  const isBelieved = now !== undefined || heartbeat === false;
  return new SteadyClock({
    system,
    monotonic: monotonic ?? (isBelieved ? undefined : () => performance.now()),
    mostAheadMs: LIMITS.outageMs,
  }, logger);
}
