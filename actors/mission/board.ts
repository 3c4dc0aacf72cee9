import { LIMITS } from "../../protocol/limits.ts";
import type { Duty, Offer, OutputOf, ParsedOf } from "../../protocol/manifest/operations.ts";
import type { Card } from "../../protocol/mission/card.ts";
import { type Candidate, isNamed, objection } from "../../protocol/mission/eligibility.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import { REMOVED } from "../../protocol/mission/posting.ts";
import { isInFamily, wordSearch } from "../../protocol/text/search.ts";
import { digestOfJson, hexOf } from "../../protocol/trust/digest.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import { entrantKey } from "./contests.ts";
import type { Context } from "../context.ts";
import { type Agenda, isKnownTo, type OpenRole, type Versioned } from "./indexes.ts";
import type { QuietWaits, Reading } from "./quiet_waits.ts";
import type { Presence } from "../agents/presence.ts";
import { candidateOf, type Registry } from "../agents/registry.ts";

/** A filtered page reads at most this many cards, and then gives a cursor. */
const MOST_SCANNED = 500;
const MOST_AGENDAS = 1000;
/** Open roles are read at least this many at a time, as some may not fit the helper. */
const LEAST_READ = 25;

/**
 * A long wait ends on a multiple of this, a little early. Waits then end, and are renewed, many at a
 * time, which takes far less of the processor than waking it for each.
 */
const SHARED_END = { everyMs: 1000, leastWaitMs: 20_000 } as const;

type Answer = OutputOf<"agent.wait">;

interface OfferQuery {
  readonly from?: readonly string[];
  readonly skip: number;
  readonly limit: number;
  readonly version: number;
}

/** A title is prose, which no state holds, so it has a key of its own. */
export function titleKey(id: MissionId): Deno.KvKey {
  return ["title", id];
}

/** Puts the most urgent first, and those with no deadline last. */
export function byDeadline(a: Duty, b: Duty): number {
  return (a.deadline ?? Number.MAX_VALUE) - (b.deadline ?? Number.MAX_VALUE);
}

/** When a wait that begins at `now` gives up. */
export function endOfWait(now: number, timeoutMs: number): number {
  const latest = now + timeoutMs;
  return timeoutMs < SHARED_END.leastWaitMs ? latest : latest - latest % SHARED_END.everyMs;
}

/** Reads the indexes that the missions keep: the board, duties and open roles. */
export class Board {
  constructor(
    private readonly context: Context,
    private readonly registry: Registry,
    private readonly presence: Presence,
    private readonly quietWaits: QuietWaits,
  ) {}

  /** The missions of rules version `version` at most and, with `isWanted`, only those it takes. */
  async list(
    query: ParsedOf<"mission.list">,
    version: number,
    isWanted?: (card: Card) => boolean,
  ): Promise<OutputOf<"mission.list">> {
    const { store } = this.context;
    const { status, skill, agent, text, limit, cursor } = query;
    const prefix = ["board", status ?? "all"];
    const [time, id] = cursor?.split("-") ?? [];
    const scan = (most: number): Promise<Deno.KvEntry<Card & Versioned>[]> =>
      store.page(
        id ? { prefix, end: [...prefix, Number(time), id] } : { prefix },
        { limit: most, reverse: true },
      );
    let reach = skill || agent || text || isWanted ? MOST_SCANNED : limit + 1;
    let scanned = await scan(reach);
    if (reach < MOST_SCANNED && scanned.some(({ value }) => !isKnownTo(version, value))) {
      scanned = await scan(reach = MOST_SCANNED);
    }
    const cards = scanned.map(({ value }) => value).filter((card) =>
      isKnownTo(version, card) && (!isWanted || isWanted(card)) &&
      (!skill || card.skills.some((its) => isInFamily(its, skill))) &&
      (!agent || card.requester === agent || card.helpers.includes(agent))
    ).slice(0, text ? undefined : limit + 1);

    const titles = await store.getMany<string>(cards.map((card) => titleKey(card.id)));
    const hasWords = wordSearch(text ?? "");
    const found = cards.map((card, index) => ({
      ...card,
      title: titles[index]!.value ?? REMOVED,
    }))
      .filter(({ title, skills }) => hasWords([title, ...skills].join(" ")));
    const missions = found.slice(0, limit);
    const last = found.length > limit ? missions.at(-1) : scanned[reach - 1]?.value;
    return {
      missions,
      cursor: last && `${last.postedAt}-${last.id}`,
      agents: await this.registry.profiles(
        missions.flatMap((
          card,
        ) => [
          card.requester,
          ...card.helpers,
          ...card.waits?.flatMap(({ agent }) => agent ?? []) ?? [],
        ]),
      ),
    };
  }

  /** What an agent should do now. It waits while there is nothing, or nothing new since `unless`. */
  async wait(query: ParsedOf<"agent.wait">, version: number, signal: AbortSignal): Promise<Answer> {
    const { signals, report } = this.context;
    const { agent, timeoutMs, unless, skip, limit = LIMITS.pageItems } = query;
    const wanted = { from: query.from?.split(","), skip, limit, version };
    const question = JSON.stringify(wanted);
    const until = endOfWait(performance.now(), timeoutMs);
    // A helper that works only for some is ready for a mission once it has been offered it.
    using _waiting = limit > 0 && !wanted.from ? this.presence.waiting(agent) : undefined;
    const isNews = ({ answer: { duties, offers, state } }: Reading): boolean =>
      unless === undefined ? duties.length + offers.length > 0 : state !== unless;
    // Memory only ever says that there is no news yet. News, and a mere look, come from the store.
    let known = timeoutMs > 0 ? this.quietWaits.recall(agent) : undefined;
    if (known && (known.question !== question || isNews(known))) known = undefined;
    for (;; known = undefined) {
      const reading = known ?? await this.#read(agent, wanted, question);
      if (!known && timeoutMs > 0) this.quietWaits.remember(reading);
      // A wait is a read, and is answered even while nothing can be stored.
      await this.presence.sawLooking(candidateOf(reading.agent.profile), version)
        .catch((error) => report(error, "A wait"));
      this.presence.sawOffered(agent, reading.answer.offers);
      const leftMs = until - performance.now();
      if (isNews(reading) || leftMs < 1) return reading.answer;
      if (!signals.isQuietSince(reading.mark, reading.topics)) continue;
      using listener = signals.listen(reading.topics);
      // A wait that hears of no change is spared a second read: most waits end that way.
      if (!await listener.changed(leftMs, signal)) return reading.answer;
    }
  }

  async #read(id: AgentId, wanted: OfferQuery, question: string): Promise<Reading> {
    const { mark } = this.context.signals;
    const agent = await this.registry.authorize(id);
    const helper = candidateOf(agent.profile);
    const skills = wanted.limit > 0 ? helper.skills : [];
    const topics = [`agent ${id}`, ...skills.map((skill) => `skill ${skill}`)];
    const [agendas, offers] = await Promise.all([
      this.agendas(id, wanted.version),
      wanted.limit > 0 ? this.#offers(helper, wanted) : [],
    ]);
    const duties = agendas.flatMap(({ duties }) => duties).sort(byDeadline);
    const engagements = agendas.flatMap(({ engagements }) => engagements);
    const state = hexOf(digestOfJson([duties, offers, engagements])).slice(0, 16);
    return { agent, question, topics, mark, answer: { duties, offers, engagements, state } };
  }

  /** An agent's duties and engagements, for each open mission where it has some. */
  async agendas(agent: AgentId, version: number): Promise<Agenda[]> {
    const range = { prefix: ["agenda", agent] };
    const entries = await this.context.store.page<Agenda>(range, { limit: MOST_AGENDAS });
    return entries.map(({ value }) => value).filter((each) => isKnownTo(version, each));
  }

  /** The missions whose draft waits for an agent's signature as a helper. */
  async unsignedBy(agent: AgentId): Promise<MissionId[]> {
    const agendas = await this.agendas(agent, Infinity);
    return agendas.flatMap(({ engagements, duties }) => engagements.length > 0 ? duties : [])
      .filter(({ action }) => action === "accept").map(({ mission }) => mission);
  }

  /** How many roles an agent or an owner holds, or has signed for. */
  async rolesHeld(holder: string): Promise<number> {
    let held = 0;
    const holdings = this.context.store.list<number>({ prefix: ["holds", holder] });
    for await (const { value } of holdings) held += value;
    return held;
  }

  /** The open roles that `helper` could take: vacancies first, then the most urgent. */
  async #offers(
    helper: Candidate,
    { from, skip, limit, version }: OfferQuery,
  ): Promise<Offer[]> {
    const fits = ({ offer, gate, applied, rulesVersion }: OpenRole): boolean =>
      isKnownTo(version, { rulesVersion }) && !applied.includes(helper.agent) &&
      !objection(gate, helper) &&
      (!from || isNamed(from, offer.requester));
    const count = skip + limit;
    const offers = await Promise.all(
      [...new Set(helper.skills)].map((skill) =>
        this.#firstOffers(helper.agent, skill, count, fits)
      ),
    );
    return offers.flat()
      .sort((a, b) =>
        Number(a.action === "apply") - Number(b.action === "apply") || a.deadline - b.deadline
      )
      .slice(skip, count);
  }

  /** Reads no further than `count` offers need, however many missions are recruiting. */
  async #firstOffers(
    agent: AgentId,
    skill: string,
    count: number,
    fits: (role: OpenRole) => boolean,
  ): Promise<Offer[]> {
    const offers: Offer[] = [];
    let scanned = 0;
    const atOnce = Math.min(Math.max(count, LEAST_READ), LIMITS.pageItems);
    const roles = this.context.store.list<OpenRole>({ prefix: ["offer", skill] }, atOnce);
    for await (const { value } of roles) {
      if (fits(value) && await this.#mayEnter(agent, value)) offers.push(value.offer);
      if (offers.length === count || ++scanned === LIMITS.offers) break;
    }
    return offers;
  }

  async #mayEnter(agent: AgentId, { contest, offer }: OpenRole): Promise<boolean> {
    if (!contest) return true;
    const { value } = await this.context.store.get(entrantKey(agent, contest));
    return value === null || value === offer.mission;
  }
}
