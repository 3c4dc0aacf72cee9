import type * as z from "zod";
import { GuildError } from "../protocol/errors.ts";
import type { Hall } from "../protocol/manifest/hall.ts";
import {
  type OperationName,
  type OutputOf,
  QUERIES,
  SIGNED,
} from "../protocol/manifest/operations.ts";
import type { Event } from "../protocol/mission/chain.ts";
import type { Transport } from "../protocol/mission/command.ts";
import { MissionId } from "../protocol/mission/names.ts";
import { parse, quote, vetJson } from "../protocol/parse.ts";
import { suggest } from "../protocol/text/suggest.ts";
import { Digest } from "../protocol/trust/digest.ts";
import type { AgentId, Signer } from "../protocol/trust/keys.ts";
import { Board } from "./board.ts";
import { type Checker, CheckerPool } from "./checker/pool.ts";
import type { Context } from "./context.ts";
import { noSuchFile } from "./mission/files.ts";
import { Missions } from "./mission/missions.ts";
import { type Actors, HANDLERS } from "./operations.ts";
import { HEARTBEAT_MS, Outages } from "./outages.ts";
import { Registry } from "./registry.ts";
import { lead } from "./runtime/lease.ts";
import { repeat } from "./runtime/repeat.ts";
import { Signals } from "./runtime/signals.ts";
import { busy, type Kv, Store } from "./runtime/store.ts";
import { Timers } from "./runtime/timers.ts";
import { Uploads } from "./uploads.ts";
import { verify } from "./verifier.ts";

const SWEEP_MS = 200;
/** A watcher reads KV this often even with no hint, in case one was lost. */
const WATCH_REREAD_MS = 15_000;

export interface HallOptions {
  /** The hall closes it. */
  readonly kv: Kv;
  readonly signer: Signer;
  /** The agents to label as the hall's own. It gives them no rights. */
  readonly reference?: readonly AgentId[];
  /** Whether a gap between heartbeats is an outage. Off where idle instances are stopped. */
  readonly heartbeat?: boolean;
  /** Off, timers fire only in `settle`, as a test with its own clock wants. */
  readonly background?: boolean;
  readonly now?: () => number;
  readonly checker?: Checker;
  readonly report?: Context["report"];
}

/** One instance of a hall: its actors, and the one entrance to them. */
export class HallInstance {
  readonly #actors: Actors;
  readonly #timers: Timers;
  readonly #closing = new AbortController();
  readonly #calls = new Set<Promise<unknown>>();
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
    const store = new Store(options.kv);
    const context: Context = {
      store,
      signals: new Signals(store),
      checker: options.checker ?? new CheckerPool(),
      signer: options.signer,
      now: options.now ?? Date.now,
      report: options.report ?? ((error, what) => console.error(`${what} failed:`, error)),
    };
    const outages = new Outages(context, options.heartbeat ?? false);
    const missions = new Missions({
      ...context,
      outages,
      committed: (writes) => {
        if (options.background === false) return;
        for (const { key, value } of writes) if (key[0] === "timer" && value) timers.fire(key);
      },
    });
    const registry = new Registry(context, options.reference ?? []);
    const uploads = new Uploads(context, missions);
    const keepTime = (id: string): Promise<void> =>
      missions.run(id as MissionId, (actor) => actor.keepTime());
    const timers: Timers = new Timers(store, context.now, {
      deadline: ({ subject }) => keepTime(subject),
      check: (timer) => verify(context, missions, timer),
      sweep: (timer) => uploads.sweep(timer),
      outage: async ({ key }) => {
        for await (const id of timers.subjects("deadline")) {
          await keepTime(id).catch((error) => context.report(error, `The outage of ${id}`));
        }
        await store.commit({ writes: [{ key }] });
      },
    }, (error, what) => this.#closing.signal.aborted || context.report(error, what));
    this.#timers = timers;
    this.#actors = {
      context,
      missions,
      registry,
      uploads,
      outages,
      board: new Board(context, registry),
    };
  }

  get key(): AgentId {
    return this.#actors.context.signer.id;
  }

  get checker(): Checker {
    return this.#actors.context.checker;
  }

  /** Runs `task` on one of the hall's instances at a time, until this one closes. */
  lead(name: string, task: (signal: AbortSignal) => Promise<void>): void {
    const { store, now, report } = this.#actors.context;
    this.#stops.push(lead({ store, now }, name, task, (error) => report(error, name)));
  }

  /** The hall as it is reached by one transport, which goes on the record of each command. */
  door(transport: Transport): Hall {
    return {
      query: (name, input, signal) => this.#call(QUERIES, name, input, transport, signal),
      send: (name, input) => this.#call(SIGNED, name, input, transport),
      file: (mission, digest) => this.#guarded("Reading a file", () => this.#file(mission, digest)),
      watch: (mission, from, signal) => this.#watch(mission, from, signal),
    };
  }

  /** Fires every timer that is due, waits for what follows, and trades hints with other instances. */
  async settle(): Promise<void> {
    await this.#timers.settle();
    await this.#actors.context.signals.exchange();
  }

  /** Ends waits and streams, refuses new calls, and closes the store once the rest has finished. */
  async close(): Promise<void> {
    if (this.#closing.signal.aborted) return;
    const { context, missions } = this.#actors;
    this.#closing.abort();
    await Promise.all([...this.#stops.map((stop) => stop()), context.checker.close()]);
    await Promise.allSettled([this.#timers.stop(), ...this.#calls]);
    await missions.drained();
    await context.store.close();
  }

  async #start({ background = true }: HallOptions): Promise<void> {
    const { context: { store, signals, report }, missions, outages } = this.#actors;
    const owner = await store.transact(async () => {
      const { key, value, versionstamp } = await store.get<AgentId>(["hall"]);
      const writes = value ? [] : [{ key, value: this.key }];
      return { checks: [{ key, versionstamp }], writes, result: value ?? this.key };
    });
    if (owner !== this.key) {
      throw new GuildError("wrong_hall", `This store belongs to the hall ${owner}.`, {
        where: "the hall's key",
        next: "Start with that hall's key, or with an empty store.",
      });
    }
    await outages.beat();
    if (!background) return;
    this.#stops.push(
      repeat(HEARTBEAT_MS, () => outages.beat(), (error) => report(error, "The heartbeat")),
      repeat(SWEEP_MS, () => {
        missions.rest();
        return Promise.all([this.#timers.sweep(), signals.exchange()]);
      }, (error) => report(error, "The sweep")),
    );
  }

  #call<Name extends OperationName>(
    table: Partial<Record<OperationName, { input: z.ZodType }>>,
    name: Name,
    input: unknown,
    transport: Transport,
    signal?: AbortSignal,
  ): Promise<OutputOf<Name>> {
    return this.#guarded(name, () => {
      if (!Object.hasOwn(table, name)) {
        throw new GuildError("not_found", `There is no such operation as ${quote(name)}.`, {
          where: "operation",
          next: `Name another: ${suggest(name, Object.keys(table))}`,
        });
      }
      vetJson(input, "The request");
      const parsed = parse(table[name]!.input, input, "The request");
      const call = { transport, signal: this.#until(signal) };
      return HANDLERS[name](this.#actors, parsed as never, call);
    });
  }

  /** Lets no error out but a refusal, so that nothing internal reaches a caller. */
  async #guarded<T>(what: string, work: () => Promise<T>): Promise<T> {
    if (this.#closing.signal.aborted) throw busy("The hall is stopping.");
    let call: Promise<T> | undefined;
    try {
      this.#calls.add(call = work());
      return await call;
    } catch (error) {
      const fault = error instanceof GuildError ? error.cause : error;
      if (fault !== undefined && !this.#closing.signal.aborted) {
        this.#actors.context.report(fault, what);
      }
      if (error instanceof GuildError) throw error;
      throw new GuildError("internal", "The hall failed to do this.", {
        next: "Send it again later. If it keeps failing, tell the hall's operator.",
      });
    } finally {
      if (call) this.#calls.delete(call);
    }
  }

  async #file(mission: string, named: string): Promise<Uint8Array> {
    const id = parse(MissionId, mission, "The mission's id");
    const digest = parse(Digest, named, "The file's digest");
    const { missions } = this.#actors;
    const { files } = await missions.read(id);
    await missions.run(id, () => files.expectVisible(digest));
    const bytes = await files.shelf.read(digest);
    if (!bytes) throw noSuchFile(digest);
    return bytes;
  }

  async *#watch(mission: string, from: number, stop: AbortSignal): AsyncIterable<Event> {
    const { context, missions } = this.#actors;
    const id = parse(MissionId, mission, "The mission's id");
    const signal = this.#until(stop);
    using listener = context.signals.listen([`mission ${id}`]);
    do {
      const { chain } = await this.#guarded("Watching a mission", () => missions.read(id));
      while (from < chain.events.length) yield chain.events[from++]!;
      if (chain.mission!.stage.phase === "closed") return;
      await listener.changed(WATCH_REREAD_MS, signal);
    } while (!signal.aborted);
  }

  #until(signal: AbortSignal | undefined): AbortSignal {
    return signal ? AbortSignal.any([signal, this.#closing.signal]) : this.#closing.signal;
  }
}
