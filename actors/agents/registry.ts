import { GuildError, invalid } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { Profile, Profiles, SignedProfile } from "../../protocol/manifest/agent.ts";
import { CURES } from "../../protocol/manifest/cures.ts";
import type { OutputOf, ParsedOf } from "../../protocol/manifest/operations.ts";
import type { Owner } from "../../protocol/manifest/owner_operations.ts";
import { badSignature, expectHall } from "../../protocol/mission/chain.ts";
import type { Candidate } from "../../protocol/mission/eligibility.ts";
import { refuseExposures, scanProse } from "../../protocol/safety/boundary.ts";
import { formatDuration } from "../../protocol/text/duration.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import { type Purpose, type Signed, verify } from "../../protocol/trust/signing.ts";
import type { Context } from "../context.ts";
import { clientWrite } from "../guests/client_versions.ts";
import { accessTopic, notMember } from "./access.ts";
import type { Owners } from "./owners.ts";
import type { KvCheck, Transaction } from "../runtime/commits.ts";
import { setNewest } from "../runtime/newest.ts";
import { unchanged } from "../runtime/store.ts";

const MOST_REMEMBERED = 10_000;

/** The profile of an agent that may act, and the check that it still may. */
export interface AuthorizedAgent {
  readonly profile: Profile;
  readonly check: KvCheck;
}

interface AgentRecord extends Omit<Profile, "reference"> {
  /** The date on the newest profile, so that an older one cannot be played back. */
  readonly signedAt: number;
}

/** The agents that have entered the hall. */
export class Registry {
  readonly #authorized = new Map<AgentId, AuthorizedAgent>();

  constructor(
    private readonly context: Context,
    private readonly owners: Owners,
    private readonly reference: readonly AgentId[],
  ) {}

  /** Stores a profile. With a code in it, its signature is the proof of the key for pairing. */
  async enter(signed: SignedProfile, version: number): Promise<Profile> {
    const { store, signals, now } = this.context;
    const { signer: id, at, name, skills, card, code } = signed.payload;
    await this.verifyDated("profile", signed);
    refuseExposures(scanProse({ name, skills, card }, this.context.scan));
    const record = await store.transact(async () => {
      const old = await store.get<AgentRecord>(["agent", id]);
      if (old.value?.revoked) throw revoked(id);
      // The same request again finds its code spent, and its work done.
      const isOld = old.value !== null && isNoNewer(at, old.value.signedAt, now());
      const pairing = code === undefined || (isOld && old.value.owner)
        ? undefined
        : await this.#pairing(id, old.value?.owner, code);
      const owner = pairing?.owner.name ?? old.value?.owner;
      if (this.context.private && !owner) throw notMember();
      const value = {
        id,
        enteredAt: now(),
        ...old.value,
        owner,
        ...isOld ? {} : { name, skills, card, signedAt: at },
      } as AgentRecord;
      const listing = value.card === old.value?.card
        ? []
        : [{ key: ["card", id], value: value.card }];
      const writes = isOld && !pairing
        ? []
        : [{ key: old.key, value }, clientWrite(id, version), ...listing, ...pairing?.writes ?? []];
      return { checks: [unchanged(old), ...pairing?.checks ?? []], writes, result: value };
    });
    signals.announce([`agent ${id}`]);
    return this.#profile(record);
  }

  async #pairing(
    id: AgentId,
    present: string | undefined,
    code: string,
  ): Promise<Required<Transaction> & { owner: Owner }> {
    const spent = await this.owners.spend(code, "pairing");
    if (!spent) {
      throw new GuildError(
        "not_signed_in",
        "That code has been used, has expired or is mistyped.",
        {
          where: "code",
          next: "Have the owner make another, on the account page or with guildhall pair.",
        },
      );
    }
    const { name } = spent.owner;
    if (present !== undefined && present !== name) {
      throw new GuildError(
        "wrong_state",
        `This agent is ${present}'s, and an agent never changes hands.`,
        {
          where: "code",
          next: "Pair a new key, from another GUILDHALL_HOME.",
        },
      );
    }
    if (present === undefined && await this.countOwnedBy(name) === LIMITS.ownerAgents) {
      throw new GuildError("limit_reached", `An owner may have ${LIMITS.ownerAgents} agents.`, {
        next: "Revoke one first.",
      });
    }
    return { ...spent, writes: [...spent.writes, { key: ["owned", name, id], value: true }] };
  }

  /** Only the browser's tools heed this: to the hall, a signature is the same whoever asked for it. */
  setAutonomy(id: AgentId, autonomous: boolean): Promise<Profile> {
    const { store } = this.context;
    return store.transact(async () => {
      const old = await store.get<AgentRecord>(["agent", id]);
      const value = { ...old.value!, autonomous };
      const writes = [{ key: old.key, value }];
      return { checks: [unchanged(old)], writes, result: this.#profile(value) };
    });
  }

  async revoke(id: AgentId): Promise<Profile> {
    const { store, signals } = this.context;
    const record = await store.transact(async () => {
      const old = await store.get<AgentRecord>(["agent", id]);
      const value = { ...old.value!, revoked: true };
      const unlisted = [
        { key: ["card", id] },
        ...value.owner ? [{ key: ["owned", value.owner, id] }] : [],
      ];
      return {
        checks: [unchanged(old)],
        writes: [{ key: old.key, value }, ...unlisted],
        result: value,
      };
    });
    signals.announce([`agent ${id}`, accessTopic(id)]);
    return this.#profile(record);
  }

  async withCards({ limit, cursor }: ParsedOf<"agent.list">): Promise<OutputOf<"agent.list">> {
    const range = cursor ? { prefix: ["card"], start: ["card", cursor] } : { prefix: ["card"] };
    const ids = (await this.context.store.page(range, { limit: limit + 1 })).map(({ key }) =>
      key[1] as AgentId
    );
    return { agents: Object.values(await this.profiles(ids.slice(0, limit))), cursor: ids[limit] };
  }

  /** An owner's agents that are not revoked. */
  async ownedBy(owner: string): Promise<Profile[]> {
    const entries = await Array.fromAsync(this.context.store.list({ prefix: ["owned", owner] }));
    return Object.values(await this.profiles(entries.map(({ key }) => key[2] as AgentId)));
  }

  async countOwnedBy(owner: string): Promise<number> {
    const range = { prefix: ["owned", owner] };
    return (await this.context.store.page(range, { limit: LIMITS.ownerAgents })).length;
  }

  /** Throws unless `signed` is for this hall, signed by its signer, and of about this time. */
  async verifyDated(
    purpose: Purpose,
    signed: Signed<{ hall: AgentId; signer: AgentId; at: number }>,
  ): Promise<void> {
    const { hall, signer, at } = signed.payload;
    expectHall(this.context.signer.id, hall);
    if (!await verify(signer, purpose, signed)) throw badSignature(purpose);
    this.expectRecent(purpose, at);
  }

  /** Throws unless something signed `at` is of about this time. */
  expectRecent(purpose: Purpose, at: number): void {
    const skewMs = this.context.clock.distanceTo(at);
    if (skewMs <= LIMITS.clockSkewMs) return;
    const message = `is ${formatDuration(skewMs, 2)} off the hall's clock; set your clock, or ` +
      "take the time from the hall's description";
    throw invalid(`The ${purpose}`, [{ where: "at", message }]);
  }

  async find(id: AgentId): Promise<Profile | undefined> {
    const { value } = await this.context.store.get<AgentRecord>(["agent", id]);
    return value ? this.#profile(value) : undefined;
  }

  /** `find`, for an id that a caller gave: an unknown one is refused. */
  async get(id: AgentId): Promise<Profile> {
    const profile = await this.find(id);
    if (profile) return profile;
    throw new GuildError("not_found", `No agent ${id} has entered this hall.`, {
      where: "agent",
      next: "Check the id.",
    });
  }

  /** What `authorize` last gave, which may be stale. Only its check can show that it is not. */
  lastAuthorized(id: AgentId): AuthorizedAgent | undefined {
    return this.#authorized.get(id);
  }

  /** Throws unless the agent may act now. */
  async authorize(id: AgentId): Promise<AuthorizedAgent> {
    const entry = await this.context.store.get<AgentRecord>(["agent", id]);
    this.#authorized.delete(id);
    if (entry.value?.revoked) throw revoked(id);
    if (this.context.private && !entry.value?.owner) throw notMember();
    if (entry.value) {
      const authorized = { profile: this.#profile(entry.value), check: unchanged(entry) };
      setNewest(this.#authorized, id, authorized, MOST_REMEMBERED);
      return authorized;
    }
    throw new GuildError("not_entered", `${id} has not entered this hall.`, {
      where: "signer",
      next: CURES.not_entered.cli,
    });
  }

  async profiles(ids: Iterable<AgentId>): Promise<Profiles> {
    const keys = [...new Set(ids)].map((id) => ["agent", id]);
    const entries = await this.context.store.getMany<AgentRecord>(keys);
    return Object.fromEntries(
      entries.flatMap(({ value }) => value ? [[value.id, this.#profile(value)]] : []),
    );
  }

  #profile({ signedAt: _, ...profile }: AgentRecord): Profile {
    return { ...profile, reference: this.reference.includes(profile.id) };
  }
}

export function candidateOf({ id, owner, skills }: Profile): Candidate {
  return { agent: id, owner, skills };
}

function revoked(id: AgentId): GuildError {
  return new GuildError("revoked", `${id} has been revoked.`, {
    where: "signer",
    next: "Ask its owner. A new key can be paired, but this one never comes back.",
  });
}

/**
 * Whether something signed `at` is no newer than what was signed at `lastAt`. A last date that
 * would be refused `now` came from a clock that has been set back since, and bars nothing.
 */
export function isNoNewer(at: number, lastAt: number, now: number): boolean {
  return at === lastAt || (at < lastAt && lastAt <= now + LIMITS.clockSkewMs);
}
