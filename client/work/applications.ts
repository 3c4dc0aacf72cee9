import { limitsOf } from "../../protocol/limits.ts";
import type { Engagement, Offer } from "../../protocol/manifest/operations.ts";
import { isApplicant } from "../../protocol/mission/eligibility.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import { draftOf } from "../../protocol/mission/state.ts";
import type { Moves } from "../moves.ts";
import type { Alarm } from "./alarm.ts";
import { MOST_REMEMBERED } from "./mover.ts";
import type { OfferPage } from "./offer_pages.ts";
import { planApplication } from "./party_plan.ts";
import type { Slots } from "./slots.ts";

/** Of the applications that wait, at most this many are younger than this. */
const SLOW_APPLICATIONS = { most: 8, withinMs: 60_000 };
/** No news comes of others' applications, so a mission is read again, less often as it ages. */
const REREAD_MS = { least: 500, most: 30_000 };
/** A helper that loses races picks among up to this many of the first missions. */
const WIDEST_CHOICE = 8;

/** One mission's offers, and the roles in it that the helper has applied for. */
export interface Opening {
  readonly mission: MissionId;
  readonly offers: readonly Offer[];
  readonly applied: readonly string[];
  /** Whether to apply even if no party comes of it yet. */
  readonly patient: boolean;
}

/**
 * What a helper applies for. An application that gets it drafted is signed before the next is made,
 * so it never has more of those than room. One that has to wait takes no room, is made only when
 * nothing can start at once, and is taken back when the room is gone.
 */
export class Applications {
  /** Missions in which an application would wait, and when to read each again. */
  readonly #slow = new Map<MissionId, { since: number; rereadAt: number; unsigned: boolean }>();
  /** When each of the newest applications that wait was made. */
  #waiting: { mission: MissionId; at: number }[] = [];
  #choice = 1;

  constructor(
    private readonly slots: Slots,
    private readonly alarm: Alarm,
    /** Says a line, unless it has been said. */
    private readonly tell: (line: string) => void,
    private readonly report?: (line: string) => void,
  ) {}

  /** The missions to try, in order: vacancies, those that may start at once, those that must wait. */
  *openings({ offers, isCut }: OfferPage, applications: readonly Engagement[]): Iterable<Opening> {
    const all = [...new Set(offers.map(({ mission }) => mission))].map((mission) => ({
      mission,
      offers: offers.filter((offer) => offer.mission === mission),
      applied: applications.find((each) => each.mission === mission)?.roles ?? [],
      patient: false,
    }));
    const due = all.filter(({ mission, offers: [offer] }) => {
      const slow = this.#slow.get(mission);
      if (!slow || offer!.action === "claim") return true;
      if (slow.unsigned) return !this.slots.waitsFor(offer!.requester.agent);
      return !this.alarm.isAhead(slow.rereadAt);
    });
    const alike = due.filter(({ offers }) => offers[0]!.action === due[0]!.offers[0]!.action);
    const first = Math.floor(Math.random() * Math.min(this.#choice, alike.length));
    yield* [...due.slice(first, first + 1), ...due.toSpliced(first, 1)];

    if (isCut) return;
    this.#waiting = this.#waiting.filter(({ mission }) =>
      applications.some((each) => each.mission === mission)
    ).slice(-SLOW_APPLICATIONS.most);
    for (const opening of all) {
      const slow = this.#slow.get(opening.mission);
      if (!slow || slow.unsigned) continue;
      this.alarm.isAhead(slow.rereadAt);
      if (opening.applied.length > 0 || opening.offers[0]!.action === "claim") continue;
      const oldest = this.#waiting.at(-SLOW_APPLICATIONS.most)?.at ?? -Infinity;
      if (!this.alarm.isAhead(oldest + SLOW_APPLICATIONS.withinMs)) {
        yield { ...opening, patient: true };
      } else this.tell("Several applications wait already, so more like them are made gradually.");
    }
  }

  /** Claims the first offer if it is a vacancy, or applies. Says whether to look at the hall again. */
  async take(moves: Moves, { offers, applied, patient }: Opening, room: number): Promise<boolean> {
    const { agent, mirror } = moves;
    const { mission, id } = mirror;
    const { title } = await mirror.posting();
    if (offers[0]!.action === "claim") {
      await this.#race(async () => {
        await moves.claim(offers[0]!.role, draftOf(mission)!.digest);
        return true;
      });
      this.report?.(`${id}: took over ${offers[0]!.role} in "${title}".`);
      return true;
    }
    if (mission.stage.phase !== "recruiting") {
      await this.#race(() => Promise.resolve(false));
      return true;
    }

    const { terms, requester } = mission;
    const now = agent.now();
    if (!terms.presign && this.slots.waitsFor(requester.agent)) {
      this.#remember(id, { since: now, rereadAt: now, unsigned: true });
      this.tell(`${id}: skipped until its requester has signed an earlier pact.`);
      return false;
    }
    const fitting = terms.roles.map(({ name }) => name)
      .filter((name) => applied.includes(name) || offers.some(({ role }) => role === name));
    const { roles, completes } = planApplication(mission, agent.id, fitting, room);
    const starts = completes && terms.select === "first";
    if (!starts) {
      const since = this.#slow.get(id)?.since ?? now;
      const afterMs = Math.min(Math.max(now - since, REREAD_MS.least), REREAD_MS.most);
      const mayChange = terms.select === "first" || applied.length > 0 || patient;
      this.#remember(id, {
        since,
        rereadAt: mayChange ? now + afterMs : Infinity,
        unsigned: false,
      });
      const isNew = applied.length === 0;
      if (isNew ? !patient : roles.every((role) => applied.includes(role))) return false;
      if (isNew) this.#waiting.push({ mission: id, at: now });
    }

    await this.#race(async () => {
      const { next } = await moves.apply(roles);
      return !starts || next.some(({ action }) => action === "accept");
    });
    if (starts) this.#slow.delete(id);
    this.report?.(`${id}: applied for ${roles.join(", ")} in "${title}".`);
    if (!completes && roles.length < fitting.length) {
      this.tell(
        `${id}: has room for only ${roles.length} of the ${fitting.length} roles that fit.`,
      );
    }
    return true;
  }

  /** Takes back an application that there is no room for, while that costs nothing. */
  async takeBack(moves: Moves): Promise<boolean> {
    const { agent: { id: self }, mirror: { mission } } = moves;
    const split = draftOf(mission)?.pact.split ?? [];
    // The hall's next answer shows that it is drafted, or that the party is bound without it.
    if (!isApplicant(mission, self) || split.some(({ helper }) => helper === self)) return true;
    // It could not apply again, so the application stays, and a draft would wait for room.
    if (mission.used.applications[self]! >= limitsOf(mission.terms).applicantCommands) return false;
    await moves.withdraw();
    this.tell(`${mission.id}: withdrew until there is room for it.`);
    return true;
  }

  /** Helpers that go for the same first offer spread out, and close up again when they stop meeting. */
  async #race(move: () => Promise<boolean>): Promise<void> {
    let won = false;
    try {
      won = await move();
    } finally {
      this.#choice = won
        ? Math.max(1, this.#choice - 1)
        : Math.min(2 * this.#choice, WIDEST_CHOICE);
    }
  }

  #remember(id: MissionId, slow: { since: number; rereadAt: number; unsigned: boolean }): void {
    if (this.#slow.size >= MOST_REMEMBERED) this.#slow.clear();
    this.#slow.set(id, slow);
  }
}
