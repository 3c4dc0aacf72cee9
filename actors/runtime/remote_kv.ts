import { GuildError } from "../../protocol/errors.ts";
import { type Kv, unavailable } from "./store.ts";

const ANSWER_MS = 5000;
/** The denokv server refuses an operation with more, though Deno's client allows 100. */
const MOST_CHECKS = 10;

/** Opens the store on a KV Connect server, and throws unless it answers to this token. */
export async function openRemoteKv(url: string): Promise<Kv> {
  let kv: Kv | undefined;
  try {
    kv = withTimeout(await Deno.openKv(url), ANSWER_MS);
    await kv.get(["hall"]);
    return kv;
  } catch (error) {
    kv?.close();
    const cause = error instanceof GuildError ? error.cause as Error : error as Error;
    const where = URL.parse(url)?.origin ?? "--kv";
    if (/DENO_KV_ACCESS_TOKEN|\b40[13]\b|token/i.test(cause.message)) {
      throw new GuildError("invalid_input", "The KV server's access token is missing or wrong.", {
        where,
        next: "Set DENO_KV_ACCESS_TOKEN to the token that the server was started with.",
      });
    }
    throw new GuildError("unreachable", `Cannot use the KV server: ${cause.message}`, {
      where,
      next: "Check the address, and that a KV Connect server such as denokv is running there.",
    });
  }
}

/**
 * `kv`, with a limit on each call. Deno's client tries an absent server again for ever, and cannot
 * be told to stop. So after one call has gone unanswered, the rest fail at once, and only a single
 * read at a time goes out to see whether the server is back.
 */
export function withTimeout(kv: Kv, answerMs: number): Kv {
  let away: unknown;
  let probe: Promise<unknown> | undefined;

  const limited = <T>(call: Promise<T>): Promise<T> =>
    new Promise((resolve, reject) => {
      const late = (): void => reject(new Error(`It did not answer within ${answerMs} ms.`));
      const limit = setTimeout(late, answerMs);
      call.then(resolve, reject).finally(() => clearTimeout(limit));
    });
  const refusal = (cause: unknown): GuildError =>
    unavailable("The hall cannot reach its store.", cause);

  async function ask<T>(call: () => Promise<T>): Promise<T> {
    if (away !== undefined) {
      probe ??= limited(kv.get(["hall"])).then(() => away = undefined, () => {})
        .finally(() => probe = undefined);
      throw refusal(away);
    }
    try {
      return await limited(call());
    } catch (error) {
      // A call that was itself at fault, or a value that is damaged, says nothing of the server.
      if (error instanceof TypeError || error instanceof RangeError) throw error;
      if (String(error).includes("status=400")) throw error;
      throw refusal(away = error);
    }
  }

  return {
    mostChecks: MOST_CHECKS,
    get: (key) => ask(() => kv.get(key)),
    getMany: (keys) => ask(() => kv.getMany(keys)),
    list<T>(selector: Deno.KvListSelector, options?: Deno.KvListOptions): Deno.KvListIterator<T> {
      const entries = kv.list<T>(selector, options);
      const next = entries.next.bind(entries);
      entries.next = () => ask(next);
      return entries;
    },
    atomic(): Deno.AtomicOperation {
      const operation = kv.atomic();
      const commit = operation.commit.bind(operation);
      operation.commit = () => ask(commit);
      return operation;
    },
    close: () => kv.close(),
  };
}
