import { EventSourceParserStream } from "eventsource-parser/stream";
import type * as z from "zod";
import { GuildError, isOutOfTurn } from "../../protocol/errors.ts";
import { parseAnswer, parseRefusal } from "../../protocol/manifest/answer.ts";
import type { Hall, OwnerApi } from "../../protocol/manifest/hall.ts";
import { addressOf, API_PATH, STREAMS } from "../../protocol/manifest/openapi.ts";
import type { Operation } from "../../protocol/manifest/operation.ts";
import {
  type InputOf,
  type OutputOf,
  type OwnerOperationName,
  QUERIES,
  type QueryName,
  SIGNED,
  type SignedName,
} from "../../protocol/manifest/operations.ts";
import { OWNER_OPERATIONS } from "../../protocol/manifest/owner_operations.ts";
import { Event } from "../../protocol/mission/chain.ts";
import { parse } from "../../protocol/parse.ts";
import { sameJson } from "../../protocol/trust/canonical.ts";
import { RULES_VERSION, VERSION_HEADER } from "../../protocol/versions.ts";
import { isMisdated } from "../hall_clock.ts";
import { backoffMs, pause } from "./pause.ts";
import { ANSWER_MS, isTransient, NOT_AS_A_HALL, TOO_LONG, unreachable } from "./unreachable.ts";

/** A stream is opened afresh this often, in case its connection died in silence. */
const STREAM_MS = 60_000;
/** Where the time is measured, which therefore cannot wait for a measurement. */
const HALL_ADDRESS = addressOf(QUERIES["hall.get"], {});

export interface HttpOptions {
  /** How long to keep trying a hall that is away or busy. */
  readonly patienceMs?: number;
  /** An agent's pass or an owner's sign-in, asked for before each request. */
  bearer?(): Promise<string | undefined> | string | undefined;
  /** Called when the hall refuses a date, which may be the pass's. The request is then made once more. */
  onMisdated?(): Promise<void> | undefined;
  /** Ends every call, and every pause between tries. */
  readonly signal?: AbortSignal;
  /** Called with the first failure of a run of tries. */
  onTrouble?(error: GuildError): void;
}

/** A hall over HTTP. Every operation is safe to repeat, so it retries all of them. */
export class HttpHall implements Hall, OwnerApi {
  readonly url: string;
  #troubled = false;

  constructor(url: string, private readonly options: HttpOptions = {}) {
    this.url = url.replace(/\/+$/, "");
  }

  async query<Name extends QueryName>(
    name: Name,
    input: InputOf<Name>,
    signal?: AbortSignal,
  ): Promise<OutputOf<Name>> {
    const { output, input: schema } = QUERIES[name];
    parse(schema, input, "The request");
    return await this.#json(output, addressOf(QUERIES[name], input), { signal }) as OutputOf<Name>;
  }

  async send<Name extends SignedName>(name: Name, input: InputOf<Name>): Promise<OutputOf<Name>> {
    return await this.#post(SIGNED[name], input) as OutputOf<Name>;
  }

  async manage<Name extends OwnerOperationName>(
    name: Name,
    input: InputOf<Name>,
  ): Promise<OutputOf<Name>> {
    return await this.#post(OWNER_OPERATIONS[name], input) as OutputOf<Name>;
  }

  file(mission: string, digest: string): Promise<Uint8Array> {
    const address = addressOf(STREAMS["file.get"], { mission, digest });
    return this.#persist(
      address,
      {},
      async (response) => new Uint8Array(await response.arrayBuffer()),
    );
  }

  async *watch(mission: string, from: number, signal: AbortSignal): AsyncIterable<Event> {
    const address = addressOf(STREAMS["mission.stream"], { mission });
    let last: Event | undefined;
    while (!signal.aborted) {
      const stale = new AbortController();
      const renewal = setTimeout(() => stale.abort(), STREAM_MS);
      const headers: HeadersInit = from > 0 ? { "last-event-id": String(from - 1) } : {};
      const until = AbortSignal.any([signal, stale.signal]);
      try {
        const body = await this.#persist(address, { headers, signal: until }, ({ body }) => body);
        if (last) await this.#expectStillHeld(mission, last, until);
        if (!body) return;
        // The request's own signal may be collected once its headers are in, so the pipe holds one.
        const messages = body.pipeThrough(new TextDecoderStream(), { signal: until }).pipeThrough(
          new EventSourceParserStream(),
        );
        for await (const { data } of messages) {
          const event = this.#expect(Event, data);
          [last, from] = [event, event.seq + 1];
          yield event;
          if (event.facts.at(-1)?.type === "closed") return;
        }
      } catch (error) {
        // Anything but a refusal is a broken connection, and the next one resumes.
        if (error instanceof GuildError) throw error;
        this.options.signal?.throwIfAborted();
      } finally {
        clearTimeout(renewal);
        stale.abort();
      }
      await pause(200, signal);
    }
  }

  /** Between two connections a hall may have been restored, and a stream would then wait in vain. */
  async #expectStillHeld(mission: string, event: Event, signal: AbortSignal): Promise<void> {
    const query = { mission, from: event.seq, limit: 1 };
    const [held] = (await this.query("mission.events", query, signal)).events;
    if (held && sameJson(held, event)) return;
    throw new GuildError("unknown_ancestor", `The hall no longer has event ${event.seq}.`, {
      where: `mission ${mission}`,
      next: "Read its events from the start. The hall may have been restored from a backup.",
    });
  }

  #post({ output, path }: Operation, input: unknown): Promise<unknown> {
    const headers = { "content-type": "application/json" };
    return this.#json(output, API_PATH + path, {
      method: "POST",
      headers,
      body: JSON.stringify(input),
    });
  }

  #json(schema: z.ZodType, address: string, request: RequestInit): Promise<unknown> {
    return this.#persist(
      address,
      request,
      async (response) => this.#expect(schema, await response.text()),
    );
  }

  async #persist<T>(
    address: string,
    request: RequestInit,
    take: (response: Response) => T | Promise<T>,
  ): Promise<T> {
    const { patienceMs = 2000, onTrouble } = this.options;
    const stop = AbortSignal.any([request.signal ?? [], this.options.signal ?? []].flat());
    const giveUpAt = performance.now() + patienceMs;
    let { onMisdated } = this.options;
    for (let tries = 0;; tries++) {
      try {
        const result = await this.#fetch(address, request, stop, take);
        this.#troubled = false;
        return result;
      } catch (error) {
        stop.throwIfAborted();
        if (onMisdated && isMisdated(error) && address !== HALL_ADDRESS) {
          await onMisdated();
          onMisdated = undefined;
          continue;
        }
        if (!isTransient(error)) throw error;
        const waitMs = Math.max(error.retryAfterMs ?? 0, backoffMs(tries, 100, 2000));
        if (performance.now() + waitMs > giveUpAt || isOutOfTurn(error)) throw error;
        if (!this.#troubled) onTrouble?.(error);
        this.#troubled = true;
        await pause(waitMs, stop);
      }
    }
  }

  async #fetch<T>(
    address: string,
    request: RequestInit,
    stop: AbortSignal,
    take: (response: Response) => T | Promise<T>,
  ): Promise<T> {
    const late = new AbortController();
    const limit = setTimeout(() => late.abort(), ANSWER_MS);
    try {
      const signal = AbortSignal.any([stop, late.signal]);
      const headers = new Headers(request.headers);
      headers.set(VERSION_HEADER, String(RULES_VERSION));
      const bearer = await this.options.bearer?.();
      if (bearer) headers.set("authorization", `Bearer ${bearer}`);
      const response = await fetch(this.url + address, {
        ...request,
        headers,
        signal,
        redirect: "manual",
      });
      if (response.ok) return await take(response);
      throw parseRefusal((await response.json().catch(() => undefined))?.error) ??
        this.#unreachable(`it answered ${response.status}, and not as a hall does`);
    } catch (error) {
      if (error instanceof GuildError) throw error;
      throw this.#unreachable(late.signal.aborted ? TOO_LONG : "the connection failed");
    } finally {
      clearTimeout(limit);
    }
  }

  #expect<T extends z.ZodType>(schema: T, text: string): z.output<T> {
    try {
      const answer = parseAnswer(schema, JSON.parse(text));
      if (answer !== undefined) return answer;
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
    }
    throw this.#unreachable(NOT_AS_A_HALL);
  }

  #unreachable(why: string): GuildError {
    return unreachable(this.url, why);
  }
}
