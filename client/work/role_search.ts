import type { Engagement, Offer, OutputOf } from "../../protocol/manifest/operations.ts";
import type { PostedRole, Posting } from "../../protocol/mission/posting_schema.ts";
import type { Agent } from "../agent.ts";
import type { Moves } from "../moves.ts";
import type { Alarm } from "./alarm.ts";
import { Applications, type Opening } from "./applications.ts";
import type { HeldRoles } from "./held_roles.ts";
import { MOST_REMEMBERED, type Mover } from "./mover.ts";
import { answerDraft, type Negotiator } from "./negotiation.ts";
import type { OfferPage } from "./offer_pages.ts";
import type { RoleLimits } from "./role_limits.ts";
import type { RoleWorker } from "./role_work.ts";
import { Slots } from "./slots.ts";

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
  /** Whether there was room for another role when it last looked. */
  hasRoom = true;
  readonly #slots: Slots;
  readonly #applications: Applications;
  readonly #told = new Set<string>();
  #spent = false;

  constructor(
    agent: Agent,
    private readonly options: SearchOptions,
    private readonly mover: Mover,
    private readonly alarm: Alarm,
    private readonly held: HeldRoles,
  ) {
    this.#slots = new Slots(agent, alarm);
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
    const { atOnce, today } = this.#room(bound, await this.#slots.count(bound, duties));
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
    this.hasRoom = room > 0;

    const applied = withStatus("applied");
    for (const { mission } of applied.filter(({ roles }) => roles.length > room)) {
      const takeBack = (moves: Moves): Promise<boolean> => this.#applications.takeBack(moves);
      if (await this.mover.move(mission, "withdraw", takeBack, signal)) return true;
      this.mover.decline(mission, "withdraw");
    }
    if (room <= 0) return false;
    const { mission: only } = this.options;
    const open = offers.filter((offer) =>
      (only === undefined || offer.mission === only) && !this.mover.refuses(offer)
    );
    for (const opening of this.#applications.openings({ offers: open, isCut }, applied)) {
      const take = (moves: Moves): Promise<boolean> => this.#take(moves, opening, room);
      if (await this.mover.move(opening.mission, "take", take, signal)) return true;
    }
    return false;
  }

  #room(bound: readonly Engagement[], slots: number): ReturnType<RoleLimits["room"]> {
    const { once, report, budget } = this.options;
    if (budget?.isSpent) return { atOnce: 0, today: 0 };
    if (once && bound.length + this.held.worked.length > 0) return { atOnce: 0, today: 0 };
    const room = this.held.limits.room(bound, slots);
    if (!this.held.health.canTakeMore) return { ...room, atOnce: 0 };
    const spent = room.today <= 0 && bound.length === 0;
    if (spent && !this.#spent) report?.("The daily limit is reached, so no role is taken for now.");
    this.#spent = spent;
    return room;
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
