import type { Journal } from "../settlement/journal.ts";
import type { Digest } from "../trust/digest.ts";
import type { AgentId, Signature } from "../trust/keys.ts";
import type { Delivery, Ending, Leaving, Result, RoleEnd } from "./facts.ts";
import type { FileRef, MissionId } from "./names.ts";
import type { Pact } from "./pact.ts";
import type { RoleTerms, Terms } from "./terms.ts";
import type { Usage } from "./usage.ts";

/** A running deadline. It has passed once the time reaches `until`. */
export interface Clock {
  readonly since: number;
  readonly until: number;
}

/** An agent, with its owner as the hall knew it at the time. A guest has none. */
export interface Party {
  readonly agent: AgentId;
  readonly owner?: string;
}

export interface Applicant extends Party {
  readonly roles: readonly string[];
  readonly skills: readonly string[];
}

export interface Draft {
  readonly pact: Pact;
  readonly digest: Digest;
  /** Who countered with it. Absent on the hall's own draft. */
  readonly proposer?: AgentId;
  readonly signatures: readonly { readonly keyid: AgentId; readonly sig: Signature }[];
}

interface Submission {
  /** The digest of the command that delivered it. */
  readonly id: Digest;
  readonly outputs: readonly Delivery[];
  readonly results: readonly Result[];
  /** Why it failed. */
  readonly reasons?: FileRef;
}

/** One holder's time in a role. */
export interface Tenure extends Party {
  readonly since: number;
  /** How many submissions it has made. */
  readonly attempts: number;
  /** Whether a reviewer's opinion cost it an attempt. */
  readonly rejected: boolean;
  readonly workedMs: number;
  /** The sum of what it has reported, which is its own word. Never in rules version 1. */
  readonly usage?: Usage;
  readonly left?: Leaving;
  /** A replacement's signature on the pact. The first holder's is on the draft. */
  readonly signature?: Signature;
}

export type RoleState =
  | { readonly status: "waiting"; readonly leftMs: number }
  | { readonly status: "working"; readonly clock: Clock }
  | { readonly status: "checking"; readonly clock: Clock; readonly leftMs: number }
  | { readonly status: "vacant"; readonly clock: Clock }
  | { readonly status: RoleEnd; readonly silent: readonly AgentId[] };

export interface Role {
  readonly terms: RoleTerms;
  readonly points: number;
  readonly workMs: number;
  /** Never empty. The last one is the holder's, unless it has left. */
  readonly tenures: readonly Tenure[];
  /** The newest submission. A replacement starts with none. */
  readonly submission?: Submission;
  readonly state: RoleState;
}

export type Stage =
  | { readonly phase: "recruiting"; readonly clock: Clock }
  | { readonly phase: "signing"; readonly clock: Clock; readonly draft: Draft }
  | { readonly phase: "working"; readonly bound: Draft; readonly cancelled: boolean }
  | {
    readonly phase: "closed";
    readonly ending: Ending;
    readonly at: number;
    /** Who removed what it needed. */
    readonly by?: AgentId;
    readonly bound?: Draft;
  };

/** A mission's state once all its roles are accepted and its plan is to be carried out. */
export interface Settling {
  readonly clock: Clock;
  readonly journal: Journal;
  /** Who coordinates. Absent until there is consent. */
  readonly lease?: { readonly coordinator: string; readonly until: number };
  readonly leases: number;
}

/** A mission as its events leave it. Immutable, so that unchanged parts keep their identity. */
export interface Mission {
  readonly id: MissionId;
  readonly hall: AgentId;
  readonly requester: Party;
  readonly terms: Terms;
  readonly postedAt: number;
  readonly stage: Stage;
  /** In the order of their applying. */
  readonly applicants: readonly Applicant[];
  /** Helpers who were drafted and did not sign. */
  readonly dropped: readonly Party[];
  /** Present once the mission is guarded, with those whom its requester has turned down. */
  readonly guard?: { readonly declined: readonly AgentId[] };
  /** Empty until the pact binds. */
  readonly roles: readonly Role[];
  /** Present from when every role is accepted, if the terms have a plan. */
  readonly settling?: Settling;
  /** Whether somebody has asked a question since the requester last spoke. */
  readonly questioned: boolean;
  /** Where the last recorded outage ended. */
  readonly outageUntil: number;
  readonly used: LimitCounts;
}

/** What counts against a mission's limits. */
export interface LimitCounts {
  readonly rounds: number;
  readonly parties: number;
  /** Counter-proposals by the present party. */
  readonly counters: number;
  readonly grants: number;
  readonly outageMs: number;
  readonly applications: Readonly<Record<AgentId, number>>;
  readonly messages: Readonly<Record<AgentId, number>>;
}

export function clock(at: number, lengthMs: number): Clock {
  return { since: at, until: at + lengthMs };
}

export function lastTenure(role: Role): Tenure {
  return role.tenures.at(-1)!;
}

/** Who holds `role` now, or held it when it ended. */
export function holderOf(role: Role): AgentId | undefined {
  const tenure = lastTenure(role);
  return tenure.left ? undefined : tenure.agent;
}

export function hasEnded(role: Role): boolean {
  return "silent" in role.state;
}

/** The draft that is being signed, or the pact that was. */
export function draftOf({ stage }: Mission): Draft | undefined {
  if (stage.phase === "recruiting") return undefined;
  return stage.phase === "signing" ? stage.draft : stage.bound;
}

export function clocksOf(mission: Mission): Clock[] {
  if ("clock" in mission.stage) return [mission.stage.clock];
  if (mission.settling) return mission.stage.phase === "closed" ? [] : [mission.settling.clock];
  return mission.roles.flatMap(({ state }) => "clock" in state ? [state.clock] : []);
}

/** When the next deadline passes. Only a closed mission has none. */
export function nextDeadline(mission: Mission): number | undefined {
  const deadlines = clocksOf(mission).map(({ until }) => until);
  return deadlines.length === 0 ? undefined : Math.min(...deadlines);
}
