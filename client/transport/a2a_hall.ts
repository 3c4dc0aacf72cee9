import { base64 } from "@scure/base";
import { EventSourceParserStream } from "eventsource-parser/stream";
import * as z from "zod";
import { GuildError, isRefusal } from "../../protocol/errors.ts";
import {
  A2A_OPERATIONS,
  A2A_PATH,
  type A2aOperationName,
  OPERATIONS_EXTENSION,
  refusalIn,
} from "../../protocol/manifest/a2a.ts";
import { parseAnswer } from "../../protocol/manifest/answer.ts";
import { eventsOf, type Hall } from "../../protocol/manifest/hall.ts";
import type {
  InputOf,
  OutputOf,
  QueryName,
  SignedName,
} from "../../protocol/manifest/operations.ts";
import { Event } from "../../protocol/mission/chain.ts";
import { RULES_VERSION, VERSION_HEADER } from "../../protocol/versions.ts";
import { pause } from "./pause.ts";
import { ANSWER_MS, NOT_AS_A_HALL, TOO_LONG, unreachable } from "./unreachable.ts";

const Answer = z.object({
  result: z.unknown().optional(),
  error: z.object({ data: z.unknown().optional() }).optional(),
});
const Reply = z.object({
  message: z.object({
    parts: z.tuple(
      [z.object({ data: z.object({ output: z.unknown() }) })],
      z.object({ raw: z.string() }),
    ),
  }),
});
const Update = z.object({
  task: z.object({}).optional(),
  statusUpdate: z.object({ metadata: z.object({ event: Event }) }).optional(),
});

export interface A2aOptions {
  /** Stands in for the network, as for a hall in this process. */
  fetch?(request: Request): Promise<Response>;
  /** An agent's pass, asked for before each request. */
  bearer?(): Promise<string | undefined> | string | undefined;
}

/** A hall through its A2A door. `url` is the hall's own address. A failed call is not retried. */
export class A2aHall implements Hall {
  readonly url: string;

  constructor(url: string, private readonly options: A2aOptions = {}) {
    this.url = url.replace(/\/+$/, "");
  }

  async query<Name extends QueryName>(
    name: Name,
    input: InputOf<Name>,
    signal?: AbortSignal,
  ): Promise<OutputOf<Name>> {
    return (await this.#operate(name, input, signal)).output as OutputOf<Name>;
  }

  async send<Name extends SignedName>(name: Name, input: InputOf<Name>): Promise<OutputOf<Name>> {
    return (await this.#operate(name, input)).output as OutputOf<Name>;
  }

  async file(mission: string, digest: string): Promise<Uint8Array> {
    const { raw } = await this.#operate("file.get", { mission, digest });
    return base64.decode(this.#expect(z.string(), raw));
  }

  async *watch(mission: string, from: number, signal: AbortSignal): AsyncIterable<Event> {
    while (!signal.aborted) {
      let subscribed = false;
      try {
        for await (const result of this.#call("SubscribeToTask", { id: mission }, signal)) {
          subscribed = true;
          const { task, statusUpdate } = this.#expect(Update, result);
          // A subscription starts at the head, so what came before it is read in pages.
          const events = task ? eventsOf(this, mission, from) : [statusUpdate?.metadata.event];
          for await (const event of events) {
            if (event && event.seq >= from) {
              from = event.seq + 1;
              yield event;
            }
            if (event?.facts.at(-1)?.type === "closed") return;
          }
        }
      } catch (error) {
        if (signal.aborted) return;
        // A2A refuses a subscription to a task that has ended.
        if (isRefusal(error, "wrong_state")) return yield* eventsOf(this, mission, from);
        if (!subscribed || !isRefusal(error, "unreachable")) throw error;
      }
      await pause(200, signal);
    }
  }

  async #operate(
    operation: A2aOperationName,
    input: unknown,
    signal?: AbortSignal,
  ): Promise<{ output: unknown; raw?: string }> {
    const parts = [{ data: { operation, input } }];
    const message = { messageId: crypto.randomUUID(), role: "ROLE_USER", parts };
    const [result] = await Array.fromAsync(this.#call("SendMessage", { message }, signal));
    const [{ data }, file] = this.#expect(Reply, result).message.parts;
    return { output: this.#expect(A2A_OPERATIONS[operation].output, data.output), raw: file?.raw };
  }

  /** The results of one JSON-RPC call: one, or a stream's. */
  async *#call(method: string, params: object, stop?: AbortSignal): AsyncIterable<unknown> {
    const over = new AbortController();
    // A stream is opened afresh after this, in case it died in silence.
    const limit = setTimeout(() => over.abort(), ANSWER_MS);
    const signal = stop ? AbortSignal.any([stop, over.signal]) : over.signal;
    try {
      const bearer = await this.options.bearer?.();
      const send = this.options.fetch ?? fetch;
      const response = await send(
        new Request(this.url + A2A_PATH, {
          method: "POST",
          headers: {
            "content-type": "application/json",
            "a2a-version": "1.0",
            [VERSION_HEADER]: String(RULES_VERSION),
            "a2a-extensions": OPERATIONS_EXTENSION,
            ...bearer && { authorization: `Bearer ${bearer}` },
          },
          body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
          redirect: "manual",
          signal,
        }),
      );
      if (!response.headers.get("content-type")?.startsWith("text/event-stream")) {
        return yield this.#resultIn(await response.text());
      }
      const messages = response.body!.pipeThrough(new TextDecoderStream(), { signal })
        .pipeThrough(new EventSourceParserStream());
      for await (const { data } of messages) yield this.#resultIn(data);
    } catch (error) {
      if (error instanceof GuildError) throw error;
      stop?.throwIfAborted();
      throw this.#unreachable(signal.aborted ? TOO_LONG : "no A2A answer came");
    } finally {
      clearTimeout(limit);
      over.abort();
    }
  }

  #resultIn(text: string): unknown {
    const { result, error } = this.#expect(Answer, JSON.parse(text));
    if (!error) return result;
    throw refusalIn(error.data) ?? this.#unreachable("it refused, and not as a hall does");
  }

  #expect<T extends z.ZodType>(schema: T, value: unknown): z.output<T> {
    const answer = parseAnswer(schema, value);
    if (answer !== undefined) return answer;
    throw this.#unreachable(NOT_AS_A_HALL);
  }

  #unreachable(why: string): GuildError {
    return unreachable(this.url, why, "the hall over A2A");
  }
}
