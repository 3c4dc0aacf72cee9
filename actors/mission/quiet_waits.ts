import type { Profile } from "../../protocol/manifest/agent.ts";
import type { OutputOf } from "../../protocol/manifest/operations.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import type { AuthorizedAgent } from "../agents/registry.ts";
import type { Context } from "../context.ts";
import { setNewest } from "../runtime/newest.ts";
import { topicOf } from "./indexes.ts";

/** How often `recheck` runs, and so the most that a lost hint costs a remembered wait. */
export const RECHECK_MS = 30_000;
/** An answer that nothing has confirmed for this long is read again. */
const CONFIRMED_MS = 40_000;
/** So is one of this age, since `recheck` cannot see an entry that came and went between two runs. */
const OLDEST_MS = 600_000;
const MOST = { agents: 10_000, items: 8, questionChars: 300 } as const;
/** With more entries than this in an index for each waiter, their own reads are the cheaper way. */
const SCANNED_A_WAITER = 4;

/** A wait's answer, and what it was read from. */
export interface Reading {
  readonly agent: AuthorizedAgent;
  /** Whatever else of the request decides the answer. */
  readonly question: string;
  readonly topics: readonly string[];
  /** `Signals.mark`, from before the first read. */
  readonly mark: number;
  readonly answer: OutputOf<"agent.wait">;
}

interface Remembered extends Reading {
  readonly readAt: number;
}

/**
 * The last answer of each agent that waits, so that a renewal reads nothing while nothing changes.
 * Hints say what has changed. They can be lost, so one `recheck` of the store serves all waiters.
 */
export class QuietWaits {
  readonly #remembered = new Map<AgentId, Remembered>();
  /** By topic, the versionstamps of its index entries at the last recheck. */
  #stamps = new Map<string, string>();
  #recheckedAt = -Infinity;

  constructor(private readonly context: Context) {}

  remember(reading: Reading): void {
    const { agent: { profile: { id } }, answer: { duties, offers, engagements } } = reading;
    const isSmall = duties.length + offers.length + engagements.length <= MOST.items &&
      reading.question.length <= MOST.questionChars;
    if (!isSmall) return void this.#remembered.delete(id);
    setNewest(this.#remembered, id, { ...reading, readAt: this.context.now() }, MOST.agents);
  }

  /** The agent's last reading, if nothing that bears on it is known to have changed. */
  recall(id: AgentId): Reading | undefined {
    const known = this.#remembered.get(id);
    if (!known) return undefined;
    const now = this.context.now();
    const isWithin = (at: number, mostMs: number): boolean => at <= now && now - at < mostMs;
    const holds = isWithin(known.readAt, OLDEST_MS) &&
      isWithin(Math.max(known.readAt, this.#recheckedAt), CONFIRMED_MS) &&
      this.context.signals.isQuietSince(known.mark, known.topics);
    return holds ? known : undefined;
  }

  profileOf(id: AgentId): Profile | undefined {
    return this.recall(id)?.agent.profile;
  }

  /** Finds what has changed in the store for those who wait, and wakes them as a hint would. */
  async recheck(): Promise<void> {
    const { store, signals, now } = this.context;
    const beganAt = now();
    for (const [id, { readAt }] of this.#remembered) {
      if (Math.abs(beganAt - readAt) >= OLDEST_MS) this.#remembered.delete(id);
    }
    const agents = [...this.#remembered.values()].map(({ agent }) => agent);
    const stamps = agents.length > 0 && await this.#readStamps(SCANNED_A_WAITER * agents.length);
    if (!stamps) return;
    const records = await store.getMany(agents.map(({ check }) => check.key));
    signals.hear([
      ...agents.filter(({ check }, index) => check.versionstamp !== records[index]!.versionstamp)
        .map(({ profile }) => `agent ${profile.id}`),
      ...[...new Set([...stamps.keys(), ...this.#stamps.keys()])]
        .filter((topic) => stamps.get(topic) !== this.#stamps.get(topic)),
    ]);
    [this.#stamps, this.#recheckedAt] = [stamps, beganAt];
  }

  /** `undefined` if an index has more than `most` entries. */
  async #readStamps(most: number): Promise<Map<string, string> | undefined> {
    const stamps = new Map<string, string>();
    for (const index of ["agenda", "offer"]) {
      let count = 0;
      for await (const entry of this.context.store.list({ prefix: [index] })) {
        if (++count > most) return undefined;
        const [topic] = topicOf(entry) as [string];
        stamps.set(topic, (stamps.get(topic) ?? "") + entry.versionstamp);
      }
    }
    return stamps;
  }
}
