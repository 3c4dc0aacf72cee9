import type { Hall, OwnerApi } from "../protocol/manifest/hall.ts";
import type { Transport } from "../protocol/mission/command.ts";
import type { AgentId } from "../protocol/trust/keys.ts";
import { chargeUnsignedCheck } from "./api/charge_quotas.ts";
import { assemble, type HallOptions } from "./assemble.ts";
import { type Credentials, identify } from "./api/callers.ts";
import type { Checker } from "./checker/pool.ts";
import { Door, type Downloads, type InstanceState, MOST_AT_ONCE } from "./api/door.ts";
import { GitHubSignIn } from "./github/sign_in.ts";
import { claimStore } from "./admin/format.ts";
import { keep, kept } from "./api/expiring_values.ts";
import { HEARTBEAT_MS } from "./admin/outages.ts";
import type { Owners } from "./agents/owners.ts";
import { rebuildIndexes } from "./admin/rebuild_indexes.ts";
import { RECHECK_MS } from "./mission/quiet_waits.ts";
import { lead } from "./runtime/lease.ts";
import type { Logger } from "./runtime/logger.ts";
import { repeat } from "./runtime/repeat.ts";
import { SweepPace } from "./runtime/sweep_pace.ts";
import { Health } from "./admin/health.ts";
import type { ScanMode } from "../protocol/safety/mode.ts";

export type { Credentials, Downloads, HallOptions };
export { LIFETIMES_MS } from "./agents/owner_secrets.ts";
export { QUOTAS, type QuotaSettings } from "./api/quotas.ts";

const SWEEP_MS = 200;
const UPKEEP_MS = 5000;

/** One instance of a hall: its actors, and the one entrance to them. */
export class HallInstance {
  readonly githubSignIn: GitHubSignIn;
  readonly health: Health;
  readonly #shared: InstanceState;
  readonly #idleSweepMs: number;
  readonly #closing = new AbortController();
  readonly #stops: (() => Promise<void>)[] = [];

  static async open(options: HallOptions): Promise<HallInstance> {
    const instance = new HallInstance(options);
    try {
      await instance.#start(options);
    } catch (error) {
      await instance.close();
      throw error;
    }
    return instance;
  }

  private constructor(options: HallOptions) {
    const closing = this.#closing.signal;
    const load = { calls: 0, waits: 0 };
    const waits = Math.min(MOST_AT_ONCE.waits, options.mostWaits ?? Infinity);
    const most = { ...MOST_AT_ONCE, waits };
    const actors = assemble(options, closing);
    this.#shared = { actors, closing, calls: new Set(), waits: new Set(), load, most };
    this.githubSignIn = new GitHubSignIn(options.github ?? {});
    this.health = new Health(this.#shared);
    this.#idleSweepMs = options.idleSweepMs ?? SWEEP_MS;
  }

  get key(): AgentId {
    return this.#shared.actors.context.signer.id;
  }

  get scan(): ScanMode {
    return this.#shared.actors.context.scan;
  }

  get private(): boolean {
    return this.#shared.actors.context.private;
  }

  get checker(): Checker {
    return this.#shared.actors.context.checker;
  }

  get logger(): Logger {
    return this.#shared.actors.logger;
  }

  /** The time by the hall's clock, which its deadlines follow. */
  now(): number {
    return this.#shared.actors.context.now();
  }

  /** Tells the operator of a failure that no caller can act on. */
  report(error: unknown, what: string): void {
    this.#shared.actors.context.report(error, what);
  }

  /** The ways to become signed in that no caller can ask for. */
  get owners(): Pick<Owners, "firstInvitation" | "linkFor" | "signInGitHub" | "signedIn"> {
    return this.#shared.actors.owners;
  }

  /** The hall as one caller reaches it. The transport goes on the record of each command. */
  door(transport: Transport, credentials: Credentials = {}): Hall & OwnerApi & Downloads {
    return new Door(this.#shared, transport, credentials);
  }

  /** Throws the refusal that any call with this bearer token would get. */
  async expectGoodBearer(bearer: string): Promise<void> {
    await identify(this.#shared.actors, { bearer });
  }

  /** Charges an address for costly work that no signature stands behind, such as a dry run. */
  charge(address: string | undefined): void {
    chargeUnsignedCheck(this.#shared.actors, address);
  }

  keep(name: string, value: unknown, lifeMs: number): Promise<void> {
    return keep(this.#shared.actors.context, name, value, lifeMs);
  }

  kept(name: string): Promise<unknown> {
    return kept(this.#shared.actors.context, name);
  }

  /** Runs `task` on one of the hall's instances at a time, until this one closes. */
  lead(name: string, task: (signal: AbortSignal) => Promise<void>): void {
    const { context } = this.#shared.actors;
    const report = (error: unknown): void => context.report(error, name);
    this.#stops.push(lead(context, name, task, report, this.#idleSweepMs));
  }

  /** Fires every timer that is due, waits for what follows, and trades hints with other instances. */
  async settle(): Promise<void> {
    const { timers, context, outages, quietWaits, retention } = this.#shared.actors;
    await outages.beat();
    await timers.settle();
    await retention.passIfDue();
    await context.signals.exchange();
    await quietWaits.recheck();
  }

  /** Makes every index again from the chains and the log. No other instance may be running. */
  async rebuild(): Promise<{ missions: number }> {
    const { actors } = this.#shared;
    const missions = await rebuildIndexes(actors);
    await actors.hallLog.rebuild();
    return { missions };
  }

  /** Removes the files of missions that closed over `keepMs` ago, and counts the store again. */
  async freeSpace(keepMs: number | undefined): Promise<{ expired: number; bytes: number }> {
    const { context, retention, space } = this.#shared.actors;
    const expired = keepMs === undefined ? 0 : await retention.pass(context.now() - keepMs);
    await space.count();
    return { expired, bytes: space.bytes };
  }

  /** Ends waits and streams, refuses new calls, and closes the store once the rest has finished. */
  async close(): Promise<void> {
    if (this.#closing.signal.aborted) return;
    const { actors: { context, missions, space, timers }, calls } = this.#shared;
    this.#closing.abort();
    for (const end of this.#shared.waits) end();
    context.github.close();
    await Promise.all([...this.#stops.map((stop) => stop()), context.checker.close()]);
    await Promise.allSettled([timers.stop(), ...calls]);
    await missions.drained();
    await Promise.allSettled([space.close()]);
    await context.store.close();
  }

  async #start({ background = true }: HallOptions): Promise<void> {
    const { context, missions, outages, quietWaits, retention, space, timers } =
      this.#shared.actors;
    const { store, signals, report } = context;
    await claimStore(store, { key: this.key, private: this.private });
    // A hall whose disk is full still serves reads. No deadline passes until a beat is stored.
    await outages.beat().catch((error) => report(error, "The heartbeat"));
    if (!background) return;
    const pace = new SweepPace(this.#idleSweepMs);
    this.#stops.push(
      repeat(HEARTBEAT_MS, () => outages.beat(), (error) => report(error, "The heartbeat")),
      repeat(RECHECK_MS, () => quietWaits.recheck(), (error) => report(error, "The recheck")),
      repeat(SWEEP_MS, async () => {
        missions.rest();
        if (pace.isDue(signals.takeNews())) await Promise.all([timers.sweep(), signals.exchange()]);
      }, (error) => report(error, "The sweep")),
      repeat(UPKEEP_MS, () => space.tell(), (error) => report(error, "Counting the store")),
      repeat(
        UPKEEP_MS,
        () => retention.passIfDue(),
        (error) => report(error, "Removing old files"),
      ),
    );
  }
}
