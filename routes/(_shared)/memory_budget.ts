import { GuildError } from "../../protocol/errors.ts";

const KIB = 1024;
const MIB = 1024 * KIB;

export const MEMORY_LIMITS = {
  /** The bytes of bodies and files that all requests together may hold. */
  bytes: 64 * MIB,
  /** How much of that is kept for small requests, so that uploads never shut commands out. */
  keptBytes: 16 * MIB,
  smallBytes: 512 * KIB,
  /** The most that one request counts for, so that a page of many files cannot shut itself out. */
  requestBytes: 32 * MIB,
  /** A request that holds no more than this is never refused: its connection costs as much. */
  freeBytes: 16 * KIB,
  /** A peer is slow once it is `graceMs` behind this pace. */
  paceBytesPerMs: 64,
  graceMs: 2000,
} as const;

/** One request's part of the budget. */
export interface Hold {
  readonly bytes: number;
  /** Throws `busy` if there is no room, even with the slow turned out. */
  take(bytes: number): void;
  give(bytes: number): void;
  /** Until the result is disposed of, the request waits for its peer, and may be turned out. */
  waitForPeer(turnOut: (error: GuildError) => void): Peer;
}

export interface Peer extends Disposable {
  /** Credits the peer with bytes that it has sent or taken. */
  moved(bytes: number): void;
}

interface Waiting {
  dueAt: number;
  held(): number;
  turnOut(): void;
}

/**
 * Bounds the memory that requests hold. Only bytes that are here count, so a stated length reserves
 * nothing. A slow peer may take as long as it likes, until another needs its memory.
 */
export class MemoryBudget {
  #held = 0;
  readonly #waiting = new Set<Waiting>();

  constructor(
    private readonly mostBytes: number = MEMORY_LIMITS.bytes,
    private readonly now: () => number = () => performance.now(),
  ) {}

  get held(): number {
    return this.#held;
  }

  /** A hold that is given back once `request` has completed. */
  hold(request: Pick<Deno.ServeHandlerInfo, "completed">): Hold {
    let bytes = 0;
    let isWatched = false;
    const give = (some: number): void => {
      const given = Math.min(some, bytes);
      bytes -= given;
      this.#held -= given;
    };
    const release = (): void => {
      isWatched = false;
      give(bytes);
    };
    return {
      get bytes(): number {
        return bytes;
      },
      give,
      take: (more) => {
        const added = Math.min(more, MEMORY_LIMITS.requestBytes - bytes);
        const most = this.mostBytes -
          (bytes + added > MEMORY_LIMITS.smallBytes ? MEMORY_LIMITS.keptBytes : 0);
        if (added > 0 && bytes + added > MEMORY_LIMITS.freeBytes && !this.#clear(most - added)) {
          throw outOfMemory("The hall is moving as many large bodies and files as it can.");
        }
        this.#held += added;
        bytes += added;
        if (!isWatched) request.completed.then(release, release);
        isWatched = true;
      },
      waitForPeer: (turnOut) =>
        this.#wait(() => bytes, () => {
          give(bytes);
          turnOut(outOfMemory("The connection was too slow, and others needed its memory."));
        }),
    };
  }

  #wait(held: () => number, turnOut: () => void): Peer {
    const waiting = { dueAt: this.now() + MEMORY_LIMITS.graceMs, held, turnOut };
    this.#waiting.add(waiting);
    return {
      moved: (bytes) => {
        const now = this.now();
        // Neither credit nor debt builds up: a fast start buys no stall, and a stall is forgiven.
        const earned = Math.max(waiting.dueAt, now - MEMORY_LIMITS.graceMs) +
          bytes / MEMORY_LIMITS.paceBytesPerMs;
        waiting.dueAt = Math.min(earned, now + MEMORY_LIMITS.graceMs);
      },
      [Symbol.dispose]: () => void this.#waiting.delete(waiting),
    };
  }

  /** Turns out the slow until at most `bytes` are held, and says whether that could be done. */
  #clear(bytes: number): boolean {
    if (this.#held <= bytes) return true;
    const now = this.now();
    for (const waiting of this.#waiting) {
      if (waiting.dueAt >= now || waiting.held() === 0) continue;
      this.#waiting.delete(waiting);
      waiting.turnOut();
      if (this.#held <= bytes) return true;
    }
    return false;
  }
}

function outOfMemory(why: string): GuildError {
  return new GuildError("busy", why, {
    next: "Send the same request again in a moment.",
    retryAfterMs: 1000,
  });
}
