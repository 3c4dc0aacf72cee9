import type * as z from "zod";
import { errorFor, GuildError } from "../../protocol/errors.ts";
import type { Hall, OwnerApi } from "../../protocol/manifest/hall.ts";
import {
  type InputOf,
  type OperationName,
  type OutputOf,
  type OwnerOperationName,
  QUERIES,
  type QueryName,
  SIGNED,
  type SignedName,
} from "../../protocol/manifest/operations.ts";
import { OWNER_OPERATIONS } from "../../protocol/manifest/owner_operations.ts";
import type { Event } from "../../protocol/mission/chain.ts";
import type { Transport } from "../../protocol/mission/command.ts";
import { MissionId } from "../../protocol/mission/names.ts";
import { parse, quote, vetJson } from "../../protocol/parse.ts";
import { suggest } from "../../protocol/text/suggest.ts";
import { Digest, digestOfJson } from "../../protocol/trust/digest.ts";
import { RULES_VERSION } from "../../protocol/versions.ts";
import { accessTopic } from "../agents/access.ts";
import type { Actors } from "../assemble.ts";
import { type Caller, type Credentials, expectAccess, expectMember, identify } from "./callers.ts";
import type { CallResult } from "../admin/metrics.ts";
import { eventsKnownTo } from "../guests/older_clients.ts";
import { noSuchFile } from "../mission/files.ts";
import { chargeOpenWait, chargeOwnerOperation } from "./charge_quotas.ts";
import { expectPostable, expectReadable } from "./client_version.ts";
import { compiled } from "./compiled_schema.ts";
import { HANDLERS } from "./operations.ts";
import { joined, PIECE_BYTES, type Pieces } from "../runtime/blobs.ts";
import { busy } from "../runtime/store.ts";

/** A watcher reads KV this often even with no hint, in case one was lost. */
const WATCH_REREAD_MS = 15_000;

/** What one instance takes on at once, whatever its quotas. Waits and streams are `waits`. */
export const MOST_AT_ONCE = { calls: 2048, waits: 10_000 } as const;
type Load = keyof typeof MOST_AT_ONCE;

export interface Downloads {
  /** `Hall.file` in pieces, so that a slow reader holds only one in memory. */
  download(mission: string, digest: string): Promise<Pieces>;
}

/** What an instance shares with all of its doors. */
export interface InstanceState {
  readonly actors: Actors;
  readonly closing: AbortSignal;
  /** The calls under way, which a closing hall waits for. */
  readonly calls: Set<Promise<unknown>>;
  /** What ends each wait under way, for a closing hall to call. */
  readonly waits: Set<() => void>;
  readonly load: Record<Load, number>;
  readonly most: Readonly<Record<Load, number>>;
}

/** The hall as one caller reaches it by one transport. Every check of every door is made here. */
export class Door implements Hall, OwnerApi, Downloads {
  constructor(
    private readonly shared: InstanceState,
    private readonly transport: Transport,
    private readonly credentials: Credentials,
  ) {}

  query<Name extends QueryName>(
    name: Name,
    input: InputOf<Name>,
    signal?: AbortSignal,
  ): Promise<OutputOf<Name>> {
    return this.#guarded(name, async () => {
      // A newcomer needs the hall's key to sign the request that makes it a member.
      if (name !== "hall.get") await this.#expectReader();
      const caller = name === "mission.events" ? () => this.#caller() : undefined;
      await expectReadable(this.shared.actors.missions, this.#version, input, caller);
      const answer = (stop?: AbortSignal): Promise<OutputOf<Name>> =>
        this.#handle(QUERIES, name, input, stop);
      return await (name === "agent.wait" ? this.#waiting(answer, signal) : answer());
    }, name === "agent.wait" ? "waits" : "calls");
  }

  /** A signed operation speaks for itself: its signer is checked, whoever carries it. */
  send<Name extends SignedName>(name: Name, input: InputOf<Name>): Promise<OutputOf<Name>> {
    return this.#guarded(name, () => {
      expectPostable(this.#version, input);
      return this.#handle(SIGNED, name, input);
    });
  }

  manage<Name extends OwnerOperationName>(
    name: Name,
    input: InputOf<Name>,
  ): Promise<OutputOf<Name>> {
    return this.#guarded(name, async () => {
      const { actors } = this.shared;
      const { address, bearer } = this.credentials;
      expectListed(OWNER_OPERATIONS, name);
      chargeOwnerOperation(actors, name, address);
      const { access } = OWNER_OPERATIONS[name];
      const caller = access === "anyone"
        ? { address }
        : await identify(actors, { address, bearer });
      expectAccess(access, caller);
      return await this.#handle(OWNER_OPERATIONS, name, input, undefined, caller);
    });
  }

  file(mission: string, named: string): Promise<Uint8Array> {
    return this.#guarded("file.get", async () => {
      const file = await this.#open(mission, named);
      this.credentials.reserve?.(file.size);
      const bytes = await joined(file);
      if (!bytes) throw noSuchFile(named as Digest);
      return bytes;
    });
  }

  download(mission: string, named: string): Promise<Pieces> {
    return this.#guarded("file.get", async () => {
      const { size, pieces } = await this.#open(mission, named);
      const { reserve } = this.credentials;
      // The first piece is reserved here, so that a refusal comes before the answer's status.
      reserve?.(Math.min(size, PIECE_BYTES));
      async function* reserved(): AsyncIterable<Uint8Array> {
        let left = size;
        for await (const piece of pieces) {
          yield piece;
          left -= piece.length;
          reserve?.(Math.min(left, PIECE_BYTES));
        }
        if (left > 0) throw noSuchFile(named as Digest);
      }
      return { size, pieces: reserved() };
    });
  }

  async #open(mission: string, named: string): Promise<Pieces> {
    await this.#expectReader();
    const id = parse(MissionId, mission, "The mission's id");
    const digest = parse(Digest, named, "The file's digest");
    const { missions } = this.shared.actors;
    const { files } = await missions.read(id);
    await missions.run(id, () => files.expectVisible(digest));
    const file = await files.fileStore.open(digest);
    if (!file) throw noSuchFile(digest);
    return file;
  }

  async *watch(mission: string, from: number, stop: AbortSignal): AsyncIterable<Event> {
    const { context, missions } = this.shared.actors;
    const id = parse(MissionId, mission, "The mission's id");
    const signal = AbortSignal.any([stop, this.shared.closing]);
    const caller = await this.#guarded("mission.stream", () => this.#caller());
    using _open = chargeOpenWait(this.shared.actors, caller);
    using _load = this.#takeOn("waits");
    if (stop.aborted && from === Infinity) return;
    using listener = context.signals.listen([`mission ${id}`, ...accessTopicsOf(caller)]);
    do {
      const { chain } = await this.#guarded("mission.stream", async () => {
        await this.#expectReader();
        await expectReadable(missions, this.#version, { mission: id }, () => this.#caller());
        return await missions.readUnless(id, () => listener.heardOnlyHere);
      }, null);
      // The chain grows while a slow reader holds this up, and what is newer needs a new check.
      const { length } = eventsKnownTo(this.#version, chain);
      const isLast = chain.mission!.stage.phase === "closed" || length < chain.events.length;
      while (from < length) yield chain.events[from++]!;
      if (isLast) return;
      await listener.changed(WATCH_REREAD_MS, signal);
    } while (!signal.aborted);
  }

  /** Runs a wait in one of the caller's slots, and cuts it short if the caller is shut out. */
  async #waiting<T>(wait: (stop: AbortSignal) => Promise<T>, stop?: AbortSignal): Promise<T> {
    const { actors } = this.shared;
    const { context, quietWaits } = actors;
    // This only picks the quota and the topics. Whether it may read is never taken from memory.
    const caller = await identify(actors, this.credentials, (id) => quietWaits.profileOf(id));
    using _open = chargeOpenWait(actors, caller);
    const over = new AbortController();
    using _ends = this.#endOn([stop, this.credentials.hangUp?.()], () => over.abort());
    if (!context.private) return await wait(over.signal);
    using listener = context.signals.listen(accessTopicsOf(caller));
    await this.#expectReader();
    const answer = wait(over.signal);
    const guard = async (): Promise<void> => {
      do {
        await listener.changed(WATCH_REREAD_MS, over.signal);
        await this.#expectReader();
      } while (!over.signal.aborted);
    };
    const both = [answer, guard()].map((each) => each.finally(() => over.abort()));
    await Promise.allSettled(both);
    await both[1];
    return await answer;
  }

  /**
   * Calls `end` when one of `signals` aborts or the hall closes. `AbortSignal.any` would leave weak
   * references for each wait, which the collector pays for.
   */
  #endOn(signals: readonly (AbortSignal | undefined)[], end: () => void): Disposable {
    const { closing, waits } = this.shared;
    if (closing.aborted || signals.some((signal) => signal?.aborted)) end();
    waits.add(end);
    for (const signal of signals) signal?.addEventListener("abort", end);
    return {
      [Symbol.dispose]: () => {
        waits.delete(end);
        for (const signal of signals) signal?.removeEventListener("abort", end);
      },
    };
  }

  get #version(): number {
    return Math.min(this.credentials.version ?? RULES_VERSION, RULES_VERSION);
  }

  #caller(): Promise<Caller> {
    return identify(this.shared.actors, this.credentials);
  }

  async #expectReader(): Promise<void> {
    if (this.shared.actors.context.private) expectMember(await this.#caller());
  }

  #handle<Name extends OperationName>(
    table: Partial<Record<OperationName, { input: z.ZodType }>>,
    name: Name,
    input: unknown,
    stop?: AbortSignal,
    known?: Caller,
  ): Promise<OutputOf<Name>> {
    expectListed(table, name);
    vetJson(input, "The request");
    const parsed = parse(compiled(table[name]!.input), input, "The request");
    const { actors, closing } = this.shared;
    const signal = stop ?? closing;
    const caller = known ?? { address: this.credentials.address, request: requestOf(parsed) };
    const { bearer } = this.credentials;
    const call = { transport: this.transport, signal, caller, bearer, version: this.#version };
    return HANDLERS[name](actors, parsed as never, call);
  }

  #takeOn(kind: Load): Disposable {
    const { load, most } = this.shared;
    if (load[kind] >= most[kind]) throw busy(`The hall has too many ${kind} under way.`);
    load[kind]++;
    return { [Symbol.dispose]: () => void load[kind]-- };
  }

  /**
   * Lets no error out but a refusal, so that nothing internal reaches a caller. The work counts as
   * `kind`, which is `null` if it is counted already.
   */
  async #guarded<T>(what: string, work: () => Promise<T>, kind: Load | null = "calls"): Promise<T> {
    const { actors, closing, calls } = this.shared;
    const beganAt = performance.now();
    let outcome: CallResult = "ok";
    let call: Promise<T> | undefined;
    try {
      if (closing.aborted) throw busy("The hall is stopping.");
      using _load = kind && this.#takeOn(kind);
      calls.add(call = work());
      return await call;
    } catch (error) {
      outcome = error instanceof GuildError ? error.code : "internal";
      const fault = error instanceof GuildError ? error.cause : error;
      if (fault !== undefined) actors.context.report(fault, what);
      if (error instanceof GuildError) throw errorFor(this.#version, error);
      throw new GuildError("internal", "The hall failed to do this.", {
        next: "Send it again later. If it keeps failing, tell the hall's operator.",
      });
    } finally {
      if (call) calls.delete(call);
      if (kind) actors.metrics.record(what, outcome, performance.now() - beganAt);
    }
  }
}

function accessTopicsOf({ agent, person }: Caller): string[] {
  return [agent ?? person?.name ?? []].flat().map(accessTopic);
}

/** What tells one signed upload, removal or sign of life from another. A command has its own digest. */
function requestOf(input: unknown): string | undefined {
  const { upload, tombstone, sign } = input as Partial<Record<string, { payload: object }>>;
  const signed = upload ?? tombstone ?? sign;
  return signed && digestOfJson(signed.payload);
}

function expectListed(table: object, name: string): void {
  if (Object.hasOwn(table, name)) return;
  throw new GuildError("not_found", `There is no such operation as ${quote(name)}.`, {
    where: "operation",
    next: `Name another: ${suggest(name, Object.keys(table))}`,
  });
}
