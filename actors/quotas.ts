import { GuildError } from "../protocol/errors.ts";
import type { Party } from "../protocol/mission/state.ts";
import { formatDuration } from "../protocol/text/duration.ts";

const HOUR_MS = 3_600_000;
const MOST_BUCKETS = 100_000;
const FULL_HOUSE_RETRY_MS = 30_000;

/**
 * What one address, guest, owned agent or owner may use. `waits` and `roles` are for any one
 * moment. The others are for each hour, and may all be spent at once.
 */
export const QUOTAS = {
  "enter.address": 600,
  "account.address": 600,
  "check.address": 600,
  "post.address": 2000,
  "post.guest": 60,
  "post.agent": 300,
  "post.owner": 1000,
  "uploadMiB.address": 16_384,
  "uploadMiB.guest": 512,
  "uploadMiB.agent": 2048,
  "uploadMiB.owner": 8192,
  "command.address": 500_000,
  "command.guest": 10_000,
  "command.agent": 50_000,
  "command.owner": 200_000,
  "waits.address": 2048,
  "waits.guest": 64,
  "waits.agent": 128,
  "waits.owner": 1024,
  "roles.guest": 32,
  "roles.agent": 64,
  "roles.owner": 512,
} as const;

export type QuotaName = keyof typeof QUOTAS;
export type QuotaSettings = Partial<Record<QuotaName, number>>;
type Kind = QuotaName extends `${infer Kind}.${string}` ? Kind : never;

/** Whoever is using something, as far as the hall can prove it. */
export interface User extends Partial<Party> {
  readonly address?: string;
}

interface Share {
  readonly name: QuotaName;
  readonly holder: string;
  readonly most: number;
}

/** Rates and counts, in this instance's memory: with several instances, each allows this much. */
export class Quotas {
  readonly limits: Record<QuotaName, number>;
  readonly #buckets = new Map<string, { left: number; at: number }>();
  readonly #open = new Map<string, number>();

  constructor(settings: QuotaSettings, private readonly now: () => number) {
    this.limits = { ...QUOTAS, ...settings };
  }

  /** Spends from every hourly share that `user` has of `kind`, or from none. */
  spend(kind: Exclude<Kind, "waits" | "roles">, user: User, amount = 1): void {
    const at = this.now();
    const buckets = this.#shares(kind, user).map((share) => {
      const key = `${share.name} ${share.holder}`;
      const last = this.#buckets.get(key) ?? { left: share.most, at };
      const left = Math.min(
        share.most,
        last.left + Math.max(0, at - last.at) * share.most / HOUR_MS,
      );
      if (left >= amount) return [key, { left: left - amount, at }] as const;
      throw exceeded(share, "an hour", Math.min(HOUR_MS, (amount - left) * HOUR_MS / share.most));
    });
    for (const [key, bucket] of buckets) {
      this.#buckets.delete(key);
      this.#buckets.set(key, bucket);
    }
    while (this.#buckets.size > MOST_BUCKETS) {
      this.#buckets.delete(this.#buckets.keys().next().value!);
    }
  }

  /** Counts a wait or a stream as open, until the result is disposed of. */
  holdOpen(user: User): Disposable {
    const keys = this.#shares("waits", user).map((share) => {
      if ((this.#open.get(share.holder) ?? 0) < share.most) return share.holder;
      throw exceeded(share, "at once", FULL_HOUSE_RETRY_MS);
    });
    const count = (change: number): void => {
      for (const key of keys) {
        const open = (this.#open.get(key) ?? 0) + change;
        if (open === 0) this.#open.delete(key);
        else this.#open.set(key, open);
      }
    };
    count(1);
    return { [Symbol.dispose]: () => count(-1) };
  }

  /** Refuses unless `user` may hold `more` roles, beside those that `heldBy` counts. */
  async expectRoles(
    user: Party,
    more: number,
    heldBy: (holder: string) => Promise<number>,
  ): Promise<void> {
    for (const share of this.#shares("roles", user)) {
      if (await heldBy(share.holder) + more > share.most) {
        throw exceeded(share, "at once", FULL_HOUSE_RETRY_MS);
      }
    }
  }

  #shares(kind: Kind, { address, agent, owner }: User): Share[] {
    const holders = [["address", address && `@${address}`], [owner ? "agent" : "guest", agent], [
      "owner",
      owner,
    ]];
    return holders.flatMap(([scope, holder]) => {
      const name = `${kind}.${scope}` as QuotaName;
      return holder && name in this.limits ? [{ name, holder, most: this.limits[name] }] : [];
    });
  }
}

function exceeded({ name, most }: Share, per: string, waitMs: number): GuildError {
  const retryAfterMs = Math.ceil(waitMs / 1000) * 1000;
  const pairing = name.endsWith(".guest") ? " An agent with an owner may do more." : "";
  return new GuildError(
    "rate_limited",
    `This hall allows ${most} ${per} under its quota ${name}.`,
    {
      where: name,
      next: `Try again in ${formatDuration(retryAfterMs, 2)}.${pairing}`,
      retryAfterMs,
    },
  );
}
