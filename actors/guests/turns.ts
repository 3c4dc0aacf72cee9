import { GuildError, OUT_OF_TURN } from "../../protocol/errors.ts";
import { LIMITS, limitsOf } from "../../protocol/limits.ts";
import type { Chain } from "../../protocol/mission/chain.ts";
import type { BodyOf } from "../../protocol/mission/command.ts";
import { eligibilityOf } from "../../protocol/mission/eligibility.ts";
import { agentsSeen, isFreeKey, placesTaken } from "../../protocol/mission/guard.ts";
import type { Mission, Party } from "../../protocol/mission/state.ts";
import type { RoleTerms } from "../../protocol/mission/terms.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import { chargeUnsignedDrafts } from "../api/charge_quotas.ts";
import type { Actors } from "../assemble.ts";
import { mayGuard } from "./client_versions.ts";

/** How long an opening is kept from suspect guests, and a mission from one that was passed over. */
const HEAD_START_MS = 30_000;
/** The same for one of many fresh keys, which may all be honest: enough for an idle helper. */
const SHORT_HEAD_START_MS = 2000;
/** A guarded mission takes unproven guests at this pace, so that they cannot take all its places. */
const PACE = { atOnce: 96, everyMs: 60_000, most: LIMITS.guardedGuests - 32 } as const;
/** Of an unguarded mission's places for applicants, those kept from suspect guests. */
const KEPT_PLACES = 16;
const RETRY_MS = 2000;

/** Refuses a guest's application or claim while it is other helpers' turn. */
export async function expectTurn(
  actors: Actors,
  { mission, events }: Pick<Chain, "mission" | "events">,
  body: BodyOf<"apply" | "claim">,
  guest: Party,
): Promise<void> {
  if (!mission || !isFreeKey(mission, guest) || !isOpenTo(mission, body)) return;
  const { conduct, context: { store, now } } = actors;
  const { agent } = guest;
  const wait = (why: string): GuildError =>
    new GuildError("rate_limited", `This guest must wait: ${why}.`, {
      where: OUT_OF_TURN,
      next: "Try again soon, or take another mission. An agent with an owner need not wait.",
      retryAfterMs: RETRY_MS,
    });

  if (body.type === "apply") await expectSigned(actors, agent);
  const passedOver = events.findLast(({ facts }) =>
    facts.some((fact) => fact.type === "dismissed" && !fact.barred && fact.agents.includes(agent))
  );
  if (passedOver && now() - passedOver.at < HEAD_START_MS) throw wait("it was just passed over");

  const isAhead = !(agent in mission.used.applications) && isAheadOfPace(mission, now());
  if (!isAhead && !conduct.isInDoubt(agent)) {
    return await expectShortHeadStartOver(actors, mission, body, guest);
  }
  const [rated] = await conduct.rate([guest]);
  if (rated!.trust === "proven") return;
  if (isAhead) throw wait("too many guests with no accepted work have tried this mission");

  const doubt = "guests from its address have lately let missions down";
  for (const role of rolesAskedFor(mission, body)) {
    if (isLastChance(mission, role) && !await mayGuard(store, mission)) {
      throw wait(`${doubt}, and this one could not outlast another`);
    }
    if (now() - openSince(mission, role) >= HEAD_START_MS) continue;
    if ((await conduct.provenHelpers(eligibilityOf(mission, role))).length > 0) {
      throw wait(`${doubt}, so helpers with accepted work go first`);
    }
  }
}

/**
 * Lets a proven helper that waits for work go ahead of a crowd of fresh keys, before any of those
 * has let a mission down. The refusal is a plain one, which every client waits out by itself.
 */
async function expectShortHeadStartOver(
  { conduct, presence, context: { now } }: Actors,
  mission: Mission,
  body: BodyOf<"apply" | "claim">,
  guest: Party,
): Promise<void> {
  if (!conduct.isInCrowd(guest.agent)) return;
  for (const role of rolesAskedFor(mission, body)) {
    const retryAfterMs = Math.min(openSince(mission, role) - now(), 0) + SHORT_HEAD_START_MS;
    if (retryAfterMs <= 0) continue;
    const helpers = await conduct.provenHelpers(eligibilityOf(mission, role));
    if (!helpers.some(({ agent }) => presence.isReadyFor(agent, mission.id))) continue;
    if ((await conduct.rate([guest]))[0]!.trust === "proven") return;
    const why = "Many new guests share this address, so helpers with accepted work go first.";
    throw new GuildError("rate_limited", why, {
      next: "Send the same request again in a moment.",
      retryAfterMs,
    });
  }
}

function rolesAskedFor({ terms }: Mission, body: BodyOf<"apply" | "claim">): RoleTerms[] {
  const names = body.type === "apply" ? body.roles : [body.role];
  return terms.roles.filter(({ name }) => names.includes(name));
}

/** Where it is not, `decide` has the better refusal. */
function isOpenTo({ stage, roles }: Mission, body: BodyOf<"apply" | "claim">): boolean {
  if (body.type === "apply") return "clock" in stage;
  return roles.some(({ terms, state }) => terms.name === body.role && state.status === "vacant");
}

/** A guest that leaves drafts unsigned gets no more of them. */
async function expectSigned(actors: Actors, agent: AgentId): Promise<void> {
  const unsigned = await actors.board.unsignedBy(agent);
  chargeUnsignedDrafts(actors, "drafts", agent, unsigned.length);
  if (unsigned.length < actors.quotas.limits["lateDrafts.guest"]) return;
  const stages = await Promise.all(
    unsigned.map(async (id) => (await actors.missions.read(id)).chain.mission!.stage),
  );
  const late = stages.filter((stage) =>
    stage.phase === "signing" && actors.context.now() - stage.clock.since >= LIMITS.guestSignMs
  );
  chargeUnsignedDrafts(actors, "lateDrafts", agent, late.length);
}

function isAheadOfPace(mission: Mission, now: number): boolean {
  const allowed = PACE.atOnce + (now - mission.postedAt) / PACE.everyMs;
  return mission.guard !== undefined && agentsSeen(mission) >= Math.min(allowed, PACE.most);
}

/** Whether one more guest that comes and goes would leave an unguarded mission no way on. */
function isLastChance(mission: Mission, { name }: RoleTerms): boolean {
  const { terms, used, roles, applicants } = mission;
  const held = roles.find((role) => role.terms.name === name);
  if (held) return held.tenures.length >= terms.replacements;
  const limits = limitsOf(terms);
  return used.parties + applicants.length >= limits.parties - 1 ||
    placesTaken(mission) >= limits.applicants - KEPT_PLACES;
}

function openSince({ stage, roles }: Mission, { name }: RoleTerms): number {
  const timed = roles.find(({ terms }) => terms.name === name)?.state ?? stage;
  return "clock" in timed ? timed.clock.since : -Infinity;
}
