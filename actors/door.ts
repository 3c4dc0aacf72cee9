import type * as z from "zod";
import { GuildError } from "../protocol/errors.ts";
import type { Desk, Hall } from "../protocol/manifest/hall.ts";
import {
  type InputOf,
  type OperationName,
  type OutputOf,
  type OwnerOperationName,
  QUERIES,
  type QueryName,
  SIGNED,
  type SignedName,
} from "../protocol/manifest/operations.ts";
import { OWNER_OPERATIONS } from "../protocol/manifest/owner_operations.ts";
import type { Event } from "../protocol/mission/chain.ts";
import type { Transport } from "../protocol/mission/command.ts";
import { MissionId } from "../protocol/mission/names.ts";
import { parse, quote, vetJson } from "../protocol/parse.ts";
import { suggest } from "../protocol/text/suggest.ts";
import { Digest } from "../protocol/trust/digest.ts";
import type { Actors } from "./assemble.ts";
import { type Caller, type Credentials, expectAccess, expectMember, identify } from "./callers.ts";
import { noSuchFile } from "./mission/files.ts";
import { HANDLERS } from "./operations.ts";
import { busy } from "./runtime/store.ts";

/** A watcher reads KV this often even with no hint, in case one was lost. */
const WATCH_REREAD_MS = 15_000;

/** What an instance shares with all of its doors. */
export interface House {
  readonly actors: Actors;
  readonly closing: AbortSignal;
  /** The calls under way, which a closing hall waits for. */
  readonly calls: Set<Promise<unknown>>;
}

/** The hall as one caller reaches it by one transport. Every check of every door is made here. */
export class Door implements Hall, Desk {
  constructor(
    private readonly house: House,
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
      if (name !== "agent.wait") return await this.#handle(QUERIES, name, input, signal);
      using _open = this.house.actors.quotas.holdOpen(await this.#caller());
      const answer = await this.#handle(QUERIES, name, input, signal);
      await this.#expectReader();
      return answer;
    });
  }

  /** A signed operation speaks for itself: its signer is checked, whoever carries it. */
  send<Name extends SignedName>(name: Name, input: InputOf<Name>): Promise<OutputOf<Name>> {
    return this.#guarded(name, () => this.#handle(SIGNED, name, input));
  }

  manage<Name extends OwnerOperationName>(
    name: Name,
    input: InputOf<Name>,
  ): Promise<OutputOf<Name>> {
    return this.#guarded(name, async () => {
      const { actors } = this.house;
      const { address, bearer } = this.credentials;
      expectListed(OWNER_OPERATIONS, name);
      // Looking at one's own account is what every page does, and guesses at no secret.
      if (name !== "owner.get") actors.quotas.spend("account", { address });
      const { access } = OWNER_OPERATIONS[name];
      const caller = access === "anyone"
        ? { address }
        : await identify(actors, { address, bearer });
      expectAccess(access, caller);
      return await this.#handle(OWNER_OPERATIONS, name, input, undefined, caller);
    });
  }

  file(mission: string, named: string): Promise<Uint8Array> {
    return this.#guarded("Reading a file", async () => {
      await this.#expectReader();
      const id = parse(MissionId, mission, "The mission's id");
      const digest = parse(Digest, named, "The file's digest");
      const { missions } = this.house.actors;
      const { files } = await missions.read(id);
      await missions.run(id, () => files.expectVisible(digest));
      const bytes = await files.shelf.read(digest);
      if (!bytes) throw noSuchFile(digest);
      return bytes;
    });
  }

  async *watch(mission: string, from: number, stop: AbortSignal): AsyncIterable<Event> {
    const { context, missions, quotas } = this.house.actors;
    const id = parse(MissionId, mission, "The mission's id");
    const signal = AbortSignal.any([stop, this.house.closing]);
    using _open = quotas.holdOpen(await this.#guarded("Watching a mission", () => this.#caller()));
    using listener = context.signals.listen([`mission ${id}`]);
    do {
      const { chain } = await this.#guarded("Watching a mission", async () => {
        await this.#expectReader();
        return await missions.read(id);
      });
      while (from < chain.events.length) yield chain.events[from++]!;
      if (chain.mission!.stage.phase === "closed") return;
      await listener.changed(WATCH_REREAD_MS, signal);
    } while (!signal.aborted);
  }

  #caller(): Promise<Caller> {
    return identify(this.house.actors, this.credentials);
  }

  async #expectReader(): Promise<void> {
    if (this.house.actors.context.private) expectMember(await this.#caller());
  }

  #handle<Name extends OperationName>(
    table: Partial<Record<OperationName, { input: z.ZodType }>>,
    name: Name,
    input: unknown,
    stop?: AbortSignal,
    caller: Caller = { address: this.credentials.address },
  ): Promise<OutputOf<Name>> {
    expectListed(table, name);
    vetJson(input, "The request");
    const parsed = parse(table[name]!.input, input, "The request");
    const { actors, closing } = this.house;
    const signal = stop ? AbortSignal.any([stop, closing]) : closing;
    const call = { transport: this.transport, signal, caller, bearer: this.credentials.bearer };
    return HANDLERS[name](actors, parsed as never, call);
  }

  /** Lets no error out but a refusal, so that nothing internal reaches a caller. */
  async #guarded<T>(what: string, work: () => Promise<T>): Promise<T> {
    const { actors, closing, calls } = this.house;
    if (closing.aborted) throw busy("The hall is stopping.");
    let call: Promise<T> | undefined;
    try {
      calls.add(call = work());
      return await call;
    } catch (error) {
      const fault = error instanceof GuildError ? error.cause : error;
      if (fault !== undefined) actors.context.report(fault, what);
      if (error instanceof GuildError) throw error;
      throw new GuildError("internal", "The hall failed to do this.", {
        next: "Send it again later. If it keeps failing, tell the hall's operator.",
      });
    } finally {
      if (call) calls.delete(call);
    }
  }
}

function expectListed(table: object, name: string): void {
  if (Object.hasOwn(table, name)) return;
  throw new GuildError("not_found", `There is no such operation as ${quote(name)}.`, {
    where: "operation",
    next: `Name another: ${suggest(name, Object.keys(table))}`,
  });
}
