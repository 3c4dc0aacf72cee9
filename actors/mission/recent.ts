import type { OutputOf, ParsedOf } from "../../protocol/manifest/operations.ts";
import { type Card, Status, statusOf } from "../../protocol/mission/card.ts";
import type { Event } from "../../protocol/mission/chain.ts";
import { Outcome } from "../../protocol/mission/facts.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import { parse } from "../../protocol/parse.ts";
import { fromUtf8 } from "../../protocol/text/decode.ts";
import { endsAt, lastLink } from "../runtime/chains.ts";
import type { Store } from "../runtime/store.ts";
import { isKnownTo, type Versioned, versionOf } from "./indexes.ts";
import type { Missions } from "./missions.ts";

const CARDS_AT_ONCE = 100;

interface Newest extends Versioned {
  readonly id: MissionId;
  readonly status: Status;
  readonly at: number;
  /** The chain's length, while it can still grow. */
  readonly length?: number;
}

/**
 * Missions in the order of their newest events. A stored index would cost every command two more
 * writes for the sake of a rare query. So an instance builds this in memory when it is first asked,
 * and from then on reads only the missions that are new or open.
 */
export class RecentMissions {
  readonly #newest = new Map<MissionId, Newest>();
  #refreshing: Promise<unknown> = Promise.resolve();
  #nextRefresh: Promise<void> | undefined;

  constructor(private readonly store: Store, private readonly missions: Missions) {}

  async list(
    query: ParsedOf<"mission.recent">,
    version: number,
  ): Promise<OutputOf<"mission.recent">> {
    const { only, since, limit, cursor } = query;
    const statuses = query.statuses?.split(",").map((name) => parse(Status, name, "A status"));
    await this.#fresh();
    const all = [...this.#newest.values()].filter((mission) =>
      isKnownTo(version, mission) && mission.at >= since && (!only || mission.id === only) &&
      (!statuses || statuses.includes(mission.status))
    ).sort(latestFirst);
    const [at, id] = cursor?.split("-") ?? [];
    const rest = id ? all.filter((each) => latestFirst({ at: Number(at), id }, each) < 0) : all;
    const last = rest.length > limit ? rest[limit - 1] : undefined;
    return {
      missions: rest.slice(0, limit).map(({ id }) => id),
      total: all.length,
      cursor: last && `${last.at}-${last.id}`,
    };
  }

  /** Ends after a refresh that began after the call. Those who wait together share one. */
  #fresh(): Promise<void> {
    return this.#nextRefresh ??= this.#refreshing.then(() => {
      this.#nextRefresh = undefined;
      const refresh = this.#refresh();
      this.#refreshing = refresh.catch(() => {});
      return refresh;
    });
  }

  async #refresh(): Promise<void> {
    const open = [...this.#newest.values()].filter(({ length }) => length !== undefined);
    const next = await this.store.getMany(open.map(({ id, length }) => endsAt(id, length!).key));
    const changed = [...open.filter((_, index) => next[index]!.value), ...await this.#newCards()];
    const read: Newest[] = [];
    for (const mission of changed) read.push(await this.#read(mission));
    // All or none, since the search for new cards stops where the known ones begin.
    for (const mission of read) this.#newest.set(mission.id, mission);
  }

  /** Instances commit posts slightly out of order, so this reads on until a whole page is known. */
  async #newCards(): Promise<(Card & Versioned)[]> {
    const prefix = ["board", "all"];
    const found: (Card & Versioned)[] = [];
    let end: Deno.KvKey | undefined;
    for (;;) {
      const page = await this.store.page<Card & Versioned>(end ? { prefix, end } : { prefix }, {
        limit: CARDS_AT_ONCE,
        reverse: true,
      });
      const fresh = page.map(({ value }) => value).filter(({ id }) => !this.#newest.has(id));
      if (fresh.length === 0) return found;
      found.push(...fresh);
      end = page.at(-1)!.key;
    }
  }

  async #read({ id, status, rulesVersion }: Omit<Newest, "at">): Promise<Newest> {
    if (Outcome.safeParse(status).success) {
      const { at }: Event = JSON.parse(fromUtf8(await lastLink(this.store, id))!);
      return { id, status, rulesVersion, at };
    }
    const { events, mission } = (await this.missions.read(id)).chain;
    const length = mission!.stage.phase === "closed" ? undefined : events.length;
    // An open mission's version rises when it is guarded.
    return {
      id,
      status: statusOf(mission!),
      ...versionOf(mission!),
      at: events.at(-1)!.at,
      length,
    };
  }
}

function latestFirst(a: { at: number; id: string }, b: { at: number; id: string }): number {
  return b.at - a.at || (a.id < b.id ? 1 : a.id > b.id ? -1 : 0);
}
