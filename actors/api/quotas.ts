import { GuildError } from "../../protocol/errors.ts";
import type { Party } from "../../protocol/mission/state.ts";
import { formatDuration } from "../../protocol/text/duration.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import { setNewest } from "../runtime/newest.ts";

const HOUR_MS = 3_600_000;
const MOST_BUCKETS = 100_000;
const MOST_REMEMBERED = 100_000;
/** Refills are fractions, whose sum may fall this short of the whole that was promised. */
const ROUNDING = 1e-9;
const UNSIGNED_RETRY_MS = 2000;
const AT_ONCE_RETRY_MS = 30_000;

/** What one address, guest, owned agent or owner may use. An hour's share may be spent at once. */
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
  // Enough for all the roles that each may hold, at the shortest interval.
  "alive.address": 1_600_000,
  "alive.guest": 100_000,
  "alive.agent": 200_000,
  "alive.owner": 1_600_000,
  "waits.address": 2048,
  "waits.guest": 64,
  "waits.agent": 128,
  "waits.owner": 1024,
  "drafts.guest": 16,
  "lateDrafts.guest": 2,
  "roles.guest": 32,
  "roles.agent": 64,
  "roles.owner": 512,
} as const;

type QuotaName = keyof typeof QUOTAS;
export type QuotaSettings = Partial<Record<QuotaName, number>>;
type Kind = QuotaName extends `${infer Kind}.${string}` ? Kind : never;

/** What each kind of quota counts. */
export const QUOTA_KINDS: Readonly<Record<Kind, string>> = {
  enter: "Entries, profile changes and pairings, an hour",
  account: "Sign-ins and other calls of owners and the operator, an hour",
  check: "Dry runs, audits and other costly unsigned work, an hour",
  post: "Missions posted, an hour",
  uploadMiB: "MiB uploaded, an hour. An upload counts at least 1/16",
  command: "Other commands and removals, an hour",
  alive: "Signs of life, an hour",
  waits: "Waits and streams open at once, by the caller's own pass or sign-in",
  drafts: "Drafts that it has yet to sign, when it applies to an open mission",
  lateDrafts: "Those among them that are over 3 seconds old",
  roles: "Roles held or signed for at once",
};

export type DraftKind = "drafts" | "lateDrafts";

/** The quotas of each kind, by scope. */
const NAMES = new Map<string, Record<string, QuotaName>>();
for (const name of Object.keys(QUOTAS) as QuotaName[]) {
  const [kind, scope] = name.split(".") as [Kind, string];
  NAMES.set(kind, { ...NAMES.get(kind), [scope]: name });
}

/** Whoever is using something, as far as the hall can prove it. */
export interface User extends Partial<Party> {
  readonly address?: string;
  /** The digest of what the agent signed. Anyone can send that again, so the agent pays once. */
  readonly request?: string;
}

interface Allowance {
  readonly name: QuotaName;
  readonly holder: string;
  readonly most: number;
}

/**
 * Rates and counts, in this instance's memory: with several instances, each allows this much.
 * Only `charge_quotas.ts` spends them.
 */
export class Quotas {
  readonly limits: Record<QuotaName, number>;
  readonly #buckets = new Map<string, { left: number; at: number }>();
  readonly #open = new Map<string, number>();
  /** When each signed request was charged to its signer, oldest first. */
  readonly #paid = new Map<string, number>();

  constructor(settings: QuotaSettings, private readonly now: () => number) {
    this.limits = { ...QUOTAS, ...settings };
  }

  /** Spends from every hourly share that `user` has of `kind`, or from none. */
  spend(kind: Exclude<Kind, "waits" | "roles" | DraftKind>, user: User, amount = 1): void {
    const at = this.now();
    const { address, request } = user;
    const isPaid = request !== undefined && at - (this.#paid.get(request) ?? -Infinity) < HOUR_MS;
    const buckets = this.#allowances(kind, isPaid ? { address } : user).map((allowance) => {
      const key = keyOf(allowance);
      const last = this.#buckets.get(key) ?? { left: allowance.most, at };
      const left = Math.min(
        allowance.most,
        last.left + Math.max(0, at - last.at) * allowance.most / HOUR_MS,
      );
      if (left + ROUNDING >= amount) return [key, { left: left - amount, at }] as const;
      throw exceeded(
        allowance,
        "an hour",
        Math.min(HOUR_MS, (amount - left) * HOUR_MS / allowance.most),
      );
    });
    for (const [key, bucket] of buckets) setNewest(this.#buckets, key, bucket, MOST_BUCKETS);
    if (request !== undefined && !isPaid) setNewest(this.#paid, request, at, MOST_REMEMBERED);
  }

  /** Counts a wait or a stream as open, until the result is disposed of. */
  holdOpen(user: User): Disposable {
    const allowances = this.#allowances("waits", user);
    const full = allowances.find((allowance) => this.#openUnder(allowance) >= allowance.most);
    if (full) throw exceeded(full, "at once", AT_ONCE_RETRY_MS);
    return this.#hold(allowances, 1);
  }

  /**
   * Refuses unless `user` may hold `more` roles, beside those that `heldBy` counts. They count
   * until the result is disposed of, so that commands under way cannot all take the last place.
   */
  async holdRoles(
    user: Party,
    more: number,
    heldBy: (holder: string) => Promise<number>,
  ): Promise<Disposable> {
    const allowances = this.#allowances("roles", user);
    const underWay = allowances.map((allowance) => this.#openUnder(allowance));
    using held = new DisposableStack();
    held.use(this.#hold(allowances, more));
    for (const [index, allowance] of allowances.entries()) {
      if (await heldBy(allowance.holder) + underWay[index]! + more > allowance.most) {
        throw exceeded(allowance, "at once", AT_ONCE_RETRY_MS);
      }
    }
    return held.move();
  }

  /** Refuses a guest that holds as many unsigned drafts as it may. */
  expectFewDrafts(kind: DraftKind, guest: AgentId, held: number): void {
    const [allowance] = this.#allowances(kind, { agent: guest });
    if (held < allowance!.most) return;
    throw exceeded(allowance!, "at once, and unsigned,", UNSIGNED_RETRY_MS);
  }

  #openUnder(allowance: Allowance): number {
    return this.#open.get(keyOf(allowance)) ?? 0;
  }

  #hold(allowances: readonly Allowance[], amount: number): Disposable {
    const count = (change: number): void => {
      for (const allowance of allowances) {
        const open = this.#openUnder(allowance) + change;
        if (open === 0) this.#open.delete(keyOf(allowance));
        else this.#open.set(keyOf(allowance), open);
      }
    };
    count(amount);
    return { [Symbol.dispose]: () => count(-amount) };
  }

  #allowances(kind: Kind, { address, agent, owner }: User): Allowance[] {
    const allowances: Allowance[] = [];
    const add = (scope: string, holder: string | undefined): void => {
      const name = NAMES.get(kind)?.[scope];
      if (holder && name) allowances.push({ name, holder, most: this.limits[name] });
    };
    add("address", address && `@${address}`);
    add(owner ? "agent" : "guest", agent);
    add("owner", owner);
    return allowances;
  }
}

function keyOf({ name, holder }: Allowance): string {
  return `${name} ${holder}`;
}

function exceeded({ name, most }: Allowance, per: string, waitMs: number): GuildError {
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
