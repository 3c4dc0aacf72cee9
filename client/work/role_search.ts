import { type GuildError, isOutOfTurn } from "../../protocol/errors.ts";
import type { Engagement, Offer, OutputOf } from "../../protocol/manifest/operations.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import type { PostedRole, Posting } from "../../protocol/mission/posting_schema.ts";
import type { Agent } from "../agent.ts";
import type { Moves } from "../moves.ts";
import type { Alarm } from "./alarm.ts";
import { Applications, type Opening } from "./applications.ts";
import type { HeldRoles } from "./held_roles.ts";
import { MOST_REMEMBERED, type Mover, TROUBLE_PAUSE_MS } from "./mover.ts";
import { answerDraft, type Negotiator } from "./negotiation.ts";
import type { OfferPage } from "./offer_pages.ts";
import type { RoleLimits } from "./role_limits.ts";
import type { RoleWorker } from "./role_work.ts";
import { Slots } from "./slots.ts";
import { StalledDrafts } from "./stalled_drafts.ts";

export interface SearchOptions extends Negotiator, Pick<RoleWorker, "budget"> {
  /** Stop after the roles of one mission. */
  readonly once?: boolean;
  /** Take roles in this mission alone. */
  readonly mission?: string;
  /** Whether to go for an open role. Default: any that fits the agent's skills. */
  suits?(role: PostedRole, posting: Posting, action: Offer["action"]): boolean;
}

/** How a helper comes by roles: it applies, signs and claims, as far as it has room. */
export class RoleSearch {
  /** Whether there was room for another role when it last looked, or room could be made. */
  hasRoom = true;
  readonly #slots: Slots;
  readonly #applications: Applications;
  readonly #stalled: StalledDrafts;
  /** Missions in which it is other helpers' turn, and until when. */
  readonly #postponed = new Map<MissionId, number>();
  readonly #told = new Set<string>();
  #spent = false;

  constructor(
    private readonly agent: Agent,
    private readonly options: SearchOptions,
    private readonly mover: Mover,
    private readonly alarm: Alarm,
    private readonly held: HeldRoles,
  ) {
    this.#slots = new Slots(agent, alarm);
    this.#stalled = new StalledDrafts(agent, mover, alarm, options.report);
    this.#applications = new Applications(this.#slots, alarm, this.#tell, options.report);
  }

  /** Makes at most one move. Says whether it made one. */
  async move(
    { duties, engagements }: OutputOf<"agent.wait">,
    { offers, isCut }: OfferPage,
    signal: AbortSignal,
  ): Promise<boolean> {
    const withStatus = (status: Engagement["status"]): Engagement[] =>
      engagements.filter((engagement) => engagement.status === status);
    const owesSignature = ({ mission }: Engagement): boolean =>
      duties.some((duty) => duty.mission === mission && duty.action === "accept");
    const unsigned = withStatus("drafted").filter(owesSignature);
    const bound = engagements.filter((each) =>
      each.status !== "applied" && !unsigned.includes(each)
    );
    await this.#stalled.note(bound.filter(({ status }) => status === "drafted"));
    if (await this.#stalled.leaveOverdue(signal)) return true;
    const slots = await this.#slots.count(bound, duties);
    const { atOnce, today } = this.#room(bound, slots);
    this.#tellIfSpent(bound, slots);
    let room = Math.min(atOnce, today);
    for (const { mission, roles } of unsigned) {
      const fit = roles.length <= room ? "now" : roles.length <= today ? "later" : "never";
      const answer = (moves: Moves): Promise<boolean> =>
        answerDraft(moves, fit, this.options, this.alarm);
      if (await this.mover.move(mission, "sign", answer, signal)) return true;
    }
    // Slots that come free are kept for the drafts that wait for them.
    room -= unsigned.filter(({ mission }) => !this.mover.hasDeclined(mission, "sign"))
      .flatMap(({ roles }) => roles).length;
    const freed = this.#room(bound.filter(({ mission }) => !this.#stalled.has(mission)), slots);
    const isHeldUp = Math.min(atOnce, today) <= 0 && Math.min(freed.atOnce, freed.today) > 0;
    this.hasRoom = room > 0 || isHeldUp;

    const applied = withStatus("applied");
    for (const { mission } of applied.filter(({ roles }) => roles.length > room)) {
      const takeBack = (moves: Moves): Promise<boolean> => this.#applications.takeBack(moves);
      if (await this.mover.move(mission, "withdraw", takeBack, signal)) return true;
      this.mover.decline(mission, "withdraw");
    }
    const { mission: only } = this.options;
    const open = offers.filter((offer) =>
      (only === undefined || offer.mission === only) && !this.mover.refuses(offer) &&
      !this.#isPostponed(offer.mission)
    );
    if (room <= 0) {
      if (isHeldUp && await this.#stalled.leaveFor(open, signal)) return true;
      if (open.length > 0) this.#tellWhyFull(bound, slots);
      return false;
    }
    for (const opening of this.#applications.openings({ offers: open, isCut }, applied)) {
      const take = (moves: Moves): Promise<boolean> =>
        this.#take(moves, opening, room).catch((error) => this.#postpone(opening.mission, error));
      if (await this.mover.move(opening.mission, "take", take, signal)) return true;
    }
    return false;
  }

  #room(bound: readonly Engagement[], slots: number): ReturnType<RoleLimits["room"]> {
    const { once, budget } = this.options;
    if (budget?.isSpent) return { atOnce: 0, today: 0 };
    if (once && bound.length + this.held.worked.length > 0) return { atOnce: 0, today: 0 };
    const room = this.held.limits.room(bound, slots);
    return this.held.health.canTakeMore ? room : { ...room, atOnce: 0 };
  }

  #tellIfSpent(bound: readonly Engagement[], slots: number): void {
    const { once, report } = this.options;
    if (once && this.held.worked.length > 0) return;
    const spent = this.held.limits.room(bound, slots).today <= 0 && bound.length === 0;
    if (spent && !this.#spent) report?.("The daily limit is reached, so no role is taken for now.");
    this.#spent = spent;
  }

  /** A spent budget and a failing worker are told of where they arise. */
  #tellWhyFull(bound: readonly Engagement[], slots: number): void {
    if (this.#spent || this.options.budget?.isSpent || !this.held.health.canTakeMore) return;
    const { atOnce, today } = this.held.limits.room(bound, slots);
    const limit = today <= 0 ? "in a day" : atOnce <= 0 ? "at once" : undefined;
    if (!limit && !this.options.once) return;
    const why = limit ? `it has as many as it takes ${limit}` : "it takes only one mission";
    const drafts = bound.filter(({ mission }) => this.#stalled.has(mission)).length;
    const unsigned = drafts > 0 ? `, counting ${drafts} pact(s) that others have not signed` : "";
    this.#tell(`Open roles are skipped while ${why}${unsigned}.`);
  }

  #isPostponed(mission: MissionId): boolean {
    const isAhead = this.alarm.isAhead(this.#postponed.get(mission) ?? -Infinity);
    if (!isAhead) this.#postponed.delete(mission);
    return isAhead;
  }

  #postpone(mission: MissionId, error: unknown): false {
    if (!isOutOfTurn(error)) throw error;
    const { message, retryAfterMs = TROUBLE_PAUSE_MS } = error as GuildError;
    if (this.#postponed.size >= MOST_REMEMBERED) this.#postponed.clear();
    const until = this.agent.now() + retryAfterMs;
    if (this.alarm.isAhead(until)) this.#postponed.set(mission, until);
    this.#tell(`${mission}: skipped for now. ${message}`);
    return false;
  }

  async #take(moves: Moves, opening: Opening, room: number): Promise<boolean> {
    const posting = await moves.mirror.posting();
    const offers = opening.offers.filter(({ mission, role, action }) => {
      const posted = posting.roles.find(({ name }) => name === role)!;
      if (this.options.suits?.(posted, posting, action) ?? true) return true;
      this.mover.decline(mission, `${action} ${role}`);
      this.#tell(`${mission} ${role}: skipped, as it does not suit this helper.`);
      return false;
    });
    if (!offers[0]) return false;
    const moved = await this.#applications.take(moves, { ...opening, offers }, room);
    if (offers[0].action === "claim") this.held.add(moves.mirror.id);
    return moved;
  }

  /** Reports a line once. */
  readonly #tell = (line: string): void => {
    if (this.#told.has(line)) return;
    if (this.#told.size >= MOST_REMEMBERED) this.#told.clear();
    this.#told.add(line);
    this.options.report?.(line);
  };
}
