import { LIMITS, limitsOf } from "../../protocol/limits.ts";
import type { Duty, Engagement, Offer } from "../../protocol/manifest/operations.ts";
import { batchMissionOf } from "../../protocol/mission/batch.ts";
import { cardOf } from "../../protocol/mission/card.ts";
import { checksOf, dueChecks } from "../../protocol/mission/checks.ts";
import { guestsHoldingUp } from "../../protocol/mission/commands/guard.ts";
import { hasSigned } from "../../protocol/mission/consequence.ts";
import { type Eligibility, eligibilityOf } from "../../protocol/mission/eligibility.ts";
import { needsOf, placesTaken } from "../../protocol/mission/guard.ts";
import { nextSteps } from "../../protocol/mission/next.ts";
import {
  hasEnded,
  holderOf,
  lastTenure,
  type Mission,
  nextDeadline,
} from "../../protocol/mission/state.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import type { Write } from "../runtime/commits.ts";
import { changes, type Projection } from "../runtime/projection.ts";
import { timer } from "../runtime/timers.ts";
import { contestOf, entrants } from "./contests.ts";

// Everything that the hall finds missions by is a pure function of a mission's state. The commit
// that changes the state writes the difference, so no index can lag behind a chain.

/** The prefixes of the indexes, besides their timers. */
export const INDEXES = [
  "board",
  "agenda",
  "offer",
  "holds",
  "batch",
  "batches",
  "entrant",
] as const;

/** What lets a reader leave out missions that its client is too old for. */
export interface Versioned {
  /** Absent for version 1. */
  readonly rulesVersion?: number;
}

export function isKnownTo(version: number, { rulesVersion = 1 }: Versioned): boolean {
  return rulesVersion <= version;
}

export function versionOf(mission: Mission): Versioned {
  const { rulesVersion } = needsOf(mission);
  return rulesVersion > 1 ? { rulesVersion } : {};
}

/** Under `["agenda", agent, mission]`. */
export interface Agenda extends Versioned {
  readonly duties: Duty[];
  readonly engagements: Engagement[];
}

/**
 * Under `["offer", the role's first skill, 0 for a vacancy or 1, deadline, mission, role]`, which
 * is the order in which they are offered.
 */
export interface OpenRole extends Versioned {
  readonly offer: Offer;
  /** The name is that of the stored field. */
  readonly gate: Eligibility;
  readonly applied: readonly AgentId[];
  readonly contest?: string;
}

/** One command's `after` is the next one's `before`. */
const lastIndexes = new WeakMap<Mission, Projection>();

export function indexChanges(before: Mission | undefined, after: Mission): Write[] {
  const parts = ["stage", "roles", "applicants", "questioned", "settling", "guard"] as const;
  if (before && parts.every((part) => before[part] === after[part])) return [];
  const old = before ? lastIndexes.get(before) ?? indexesOf(before) : [];
  const indexes = indexesOf(after);
  if (after.stage.phase !== "closed") lastIndexes.set(after, indexes);
  return changes(old, indexes);
}

/** The topic that tells waiters of a write to an index. */
export function topicOf({ key: [index, name] }: Write): string[] {
  if (index === "agenda" || index === "entrant") return [`agent ${name as string}`];
  if (index === "offer") return [`skill ${name as string}`];
  return index === "board" ? ["board"] : [];
}

export function indexesOf(mission: Mission): Projection {
  const card = { ...cardOf(mission), ...versionOf(mission) };
  const board = ["all", card.status]
    .map((status) => ({ key: ["board", status, mission.postedAt, mission.id], value: card }));
  const lasting = [...board, ...batchEntries(mission), ...entrants(mission)];
  if (mission.stage.phase === "closed") return lasting;
  return [
    ...lasting,
    ...timers(mission),
    ...agendas(mission),
    ...openRoles(mission),
    ...holdings(mission),
  ];
}

/** Every mission of a batch writes the same second key, and none ever deletes it. */
function batchEntries(mission: Mission): Projection {
  const { id, requester: { agent }, terms: { batch } } = mission;
  if (!batch) return [];
  return [
    { key: ["batch", agent, batch.name, id], value: batchMissionOf(mission, batch) },
    { key: ["batches", agent, batch.name], value: true },
  ];
}

function* timers(mission: Mission): Iterable<Projection[number]> {
  yield timer(nextDeadline(mission)!, "deadline", mission.id);
  const { stage, terms, used } = mission;
  // A guest that the requester picked is the requester's to turn down.
  if (stage.phase === "signing" && terms.select !== "pick" && guestsHoldingUp(mission).length > 0) {
    yield timer(stage.clock.since + LIMITS.guestSignMs, "unsigned", `${mission.id} ${used.rounds}`);
  }
  const { aliveMs } = terms.time;
  for (const role of mission.roles) {
    // This is only the first look for signs of life. Each look sets the timer of the next.
    if (role.state.status === "working" && aliveMs !== undefined) {
      yield timer(role.state.clock.since + aliveMs, "alive", `${mission.id} ${role.terms.name}`);
    }
    if (role.state.status !== "checking") continue;
    if (dueChecks(mission, role).some(({ by }) => by === mission.hall)) {
      yield timer(role.state.clock.since, "check", `${mission.id} ${role.terms.name}`);
    }
  }
}

function* agendas(mission: Mission): Iterable<Projection[number]> {
  const { id, requester, terms } = mission;
  const engaged = Map.groupBy(engagements(mission), ({ agent }) => agent);
  const checkers = terms.roles.flatMap((role) => checksOf(mission, role).map(({ by }) => by));
  for (const agent of new Set([requester.agent, ...checkers, ...engaged.keys()])) {
    if (agent === mission.hall) continue;
    const value: Agenda = {
      ...versionOf(mission),
      duties: nextSteps(mission, { agent, skills: [] }).filter(({ duty }) => duty)
        .map(({ action, role, deadline }) => ({ mission: id, action, role, deadline })),
      engagements: (engaged.get(agent) ?? []).map(({ roles, status }) => ({
        mission: id,
        roles,
        status,
      })),
    };
    if (value.duties.length + value.engagements.length > 0) {
      yield { key: ["agenda", agent, id], value };
    }
  }
}

function* engagements(
  mission: Mission,
): Iterable<Omit<Engagement, "mission"> & { agent: AgentId }> {
  const { stage, applicants, roles } = mission;
  if (stage.phase === "working") {
    const held = Map.groupBy(roles.filter((role) => !hasEnded(role)), holderOf);
    for (const [agent, its] of held) {
      if (agent) yield { agent, status: "holding", roles: its.map(({ terms }) => terms.name) };
    }
    return;
  }
  const split = stage.phase === "signing" ? stage.draft.pact.split : [];
  for (const { agent, roles } of applicants) {
    const drafted = split.filter(({ helper }) => helper === agent).map(({ role }) => role);
    yield drafted.length > 0
      ? { agent, status: "drafted", roles: drafted }
      : { agent, status: "applied", roles: [...roles] };
  }
}

/** How many roles each agent, and each owner, holds or has signed for. */
function holdings({ id, stage, applicants, roles }: Mission): Projection {
  const holders = stage.phase === "signing"
    ? stage.draft.pact.split.filter(({ helper }) => hasSigned(stage.draft, helper))
      .map(({ helper }) => applicants.find(({ agent }) => agent === helper)!)
    : roles.filter((role) => !hasEnded(role) && holderOf(role)).map(lastTenure);
  const names = holders.flatMap(({ agent, owner }) => owner ? [agent, owner] : [agent]);
  return [...Map.groupBy(names, (name) => name)].map(([name, { length }]) => ({
    key: ["holds", name, id],
    value: length,
  }));
}

function* openRoles(mission: Mission): Iterable<Projection[number]> {
  const { id, stage, terms, applicants, requester } = mission;
  const contest = contestOf(mission);
  const recruits = stage.phase === "recruiting" &&
    placesTaken(mission) < limitsOf(mission.terms).applicants;
  for (const [index, role] of terms.roles.entries()) {
    const { name, skills } = role;
    const held = mission.roles[index];
    const clock = recruits ? stage.clock : held?.state.status === "vacant" && held.state.clock;
    if (!clock) continue;
    const value: OpenRole = {
      ...versionOf(mission),
      offer: {
        mission: id,
        action: held ? "claim" : "apply",
        role: name,
        skills,
        points: (held ?? role).points,
        requester,
        drill: terms.drill,
        deadline: clock.until,
      },
      ...contest && { contest },
      gate: eligibilityOf(mission, role),
      applied: held
        ? []
        : applicants.filter(({ roles }) => roles.includes(name)).map(({ agent }) => agent),
    };
    yield { key: ["offer", skills[0]!, held ? 0 : 1, clock.until, id, name], value };
  }
}
