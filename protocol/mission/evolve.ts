import { evolveSettling } from "../settlement/settling.ts";
import type { AgentId } from "../trust/keys.ts";
import { about, dueChecks } from "./checks.ts";
import type { Fact, FactOf } from "./facts.ts";
import type { MissionId } from "./names.ts";
import type { Pact, Split } from "./pact.ts";
import {
  type Clock,
  clock,
  draftOf,
  lastTenure,
  type LimitCounts,
  type Mission,
  type Party,
  type Role,
  type RoleState,
  type Tenure,
} from "./state.ts";
import type { Terms } from "./terms.ts";
import { addUsage } from "./usage.ts";

/** The state of a mission that was just posted. */
export function begin(
  post: { id: MissionId; hall: AgentId; requester: Party; terms: Terms },
  at: number,
): Mission {
  return {
    ...post,
    postedAt: at,
    stage: { phase: "recruiting", clock: clock(at, post.terms.time.recruitMs) },
    applicants: [],
    dropped: [],
    roles: [],
    questioned: false,
    outageUntil: 0,
    used: {
      rounds: 0,
      parties: 0,
      counters: 0,
      grants: 0,
      outageMs: 0,
      applications: {},
      messages: {},
    },
  };
}

/** The pact that `split` would make as the mission's next draft. */
export function nextPact(mission: Mission, split: Split): Pact {
  const { hall, id, requester, terms, used } = mission;
  return { hall, mission: id, round: used.rounds + 1, requester: requester.agent, terms, split };
}

/** The mission after `fact`, which `decide` yielded at time `at`. It judges nothing. */
export function evolve(mission: Mission, fact: Fact, at: number): Mission {
  const { stage, terms, applicants, used } = mission;
  switch (fact.type) {
    case "posted":
      return mission;
    case "applied": {
      const { type: _, ...applicant } = fact;
      const index = applicants.findIndex(({ agent }) => agent === fact.agent);
      return {
        ...mission,
        applicants: index < 0 ? [...applicants, applicant] : applicants.with(index, applicant),
        used: { ...used, applications: counted(used.applications, fact.agent) },
      };
    }
    case "withdrew":
      return { ...mission, applicants: applicants.filter(({ agent }) => agent !== fact.agent) };
    case "drafted": {
      const { split, digest, proposer } = fact;
      const draft = { pact: nextPact(mission, split), digest, proposer, signatures: [] };
      const count = proposer
        ? { counters: used.counters + 1 }
        : { counters: 0, parties: used.parties + 1 };
      return {
        ...mission,
        stage: { phase: "signing", clock: clock(at, terms.time.signMs), draft },
        used: { ...used, ...count, rounds: used.rounds + 1 },
      };
    }
    case "signed": {
      if (stage.phase !== "signing") throw misplaced(fact, stage.phase);
      const signatures = [...stage.draft.signatures, { keyid: fact.agent, sig: fact.signature }];
      return { ...mission, stage: { ...stage, draft: { ...stage.draft, signatures } } };
    }
    case "dropped": {
      const gone = applicants.filter(({ agent }) => fact.agents.includes(agent));
      return {
        ...mission,
        stage: { phase: "recruiting", clock: clock(at, terms.time.recruitMs) },
        applicants: applicants.filter((applicant) => !gone.includes(applicant)),
        dropped: [...mission.dropped, ...gone.map(({ agent, owner }) => ({ agent, owner }))],
      };
    }
    case "guarded":
      return { ...mission, guard: { declined: [] } };
    case "dismissed": {
      const breaksParty = draftOf(mission)?.pact.split.some(({ helper }) =>
        fact.agents.includes(helper)
      );
      return {
        ...mission,
        stage: breaksParty
          ? { phase: "recruiting", clock: clock(at, terms.time.recruitMs) }
          : stage,
        applicants: applicants.filter(({ agent }) => !fact.agents.includes(agent)),
        guard: { declined: [...mission.guard!.declined, ...fact.barred ? fact.agents : []] },
      };
    }
    case "bound": {
      const bound = draftOf(mission)!;
      const roles = bound.pact.split.map(({ helper, points, workMs }, index): Role => ({
        terms: terms.roles[index]!,
        points,
        workMs,
        tenures: [tenure(applicants.find(({ agent }) => agent === helper)!, at)],
        state: { status: "waiting", leftMs: workMs },
      }));
      return { ...mission, stage: { phase: "working", bound, cancelled: false }, roles };
    }
    case "said": {
      const answers = fact.agent === mission.requester.agent;
      return {
        ...mission,
        questioned: !answers && (mission.questioned || fact.kind === "question"),
        used: { ...used, messages: counted(used.messages, fact.agent) },
      };
    }
    case "granted": {
      const next = { ...mission, used: { ...used, grants: used.grants + 1 } };
      if (fact.role === undefined) return withClocks(next, (running) => later(running, fact.ms));
      return withRole(
        next,
        fact.role,
        (role) => ({ ...role, state: granted(role.state, fact.ms) }),
      );
    }
    case "paused":
      return {
        ...withClocks(mission, (running) => later(running, pauseMs(running, fact))),
        outageUntil: fact.to,
        used: { ...used, outageMs: used.outageMs + fact.to - fact.from },
      };
    case "settling":
    case "consented":
    case "intended":
    case "stated":
    case "unwinding":
      return { ...mission, settling: evolveSettling(mission, fact, at) };
    case "cancelled":
      if (stage.phase !== "working") throw misplaced(fact, stage.phase);
      return { ...mission, stage: { ...stage, cancelled: true } };
    case "closed": {
      const bound = stage.phase === "working" ? stage.bound : undefined;
      return {
        ...mission,
        stage: { phase: "closed", ending: fact.ending, at, by: fact.by, bound },
      };
    }
    default:
      return withRole(mission, fact.role, (role) => evolveRole(mission, role, fact, at));
  }
}

/** How much of an outage fell on a clock: none, if its deadline had passed before. */
export function pauseMs({ since, until }: Clock, outage: { from: number; to: number }): number {
  return until <= outage.from ? 0 : Math.max(0, outage.to - Math.max(outage.from, since));
}

type RoleFact = FactOf<
  "started" | "submitted" | "checked" | "returned" | "vacated" | "claimed" | "ended"
>;

function evolveRole(mission: Mission, role: Role, fact: RoleFact, at: number): Role {
  const { state } = role;
  const { time } = mission.terms;
  const { attempts, rejected, workedMs, usage } = lastTenure(role);
  const used = "usage" in fact && fact.usage ? { usage: addUsage(usage, fact.usage) } : {};
  const worked = workedMs + (state.status === "working" ? at - state.clock.since : 0);
  switch (fact.type) {
    case "started":
      if (state.status !== "waiting") throw misplaced(fact, state.status);
      return { ...role, state: { status: "working", clock: clock(at, state.leftMs) } };
    case "submitted": {
      if (state.status !== "working") throw misplaced(fact, state.status);
      const leftMs = state.clock.until - at;
      return {
        ...withTenure(role, { attempts: attempts + 1, workedMs: worked, ...used }),
        submission: { id: fact.submission, outputs: fact.outputs, results: [] },
        state: { status: "checking", clock: clock(at, time.checkMs), leftMs },
      };
    }
    case "checked": {
      if (state.status !== "checking") throw misplaced(fact, state.status);
      const results = [...role.submission!.results, ...fact.results];
      // The checkers of each strength get the whole time, however long the ones before took,
      // and keep any more that was granted.
      const handedOn = dueChecks(mission, role).every((check) => about(results, check));
      const until = Math.max(state.clock.until, at + time.checkMs);
      return {
        ...role,
        submission: { ...role.submission!, results, reasons: fact.reasons },
        state: handedOn ? { ...state, clock: { since: at, until } } : state,
      };
    }
    case "returned": {
      if (state.status !== "checking") throw misplaced(fact, state.status);
      // A helper cannot foresee an opinion, so one never leaves it short of time.
      const leftMs = fact.byOpinion ? Math.max(state.leftMs, role.workMs) : state.leftMs;
      return {
        ...withTenure(role, { rejected: rejected || fact.byOpinion }),
        state: { status: "working", clock: clock(at, leftMs) },
      };
    }
    case "vacated":
      return {
        ...withTenure(role, { left: fact.cause, workedMs: worked, ...used }),
        state: { status: "vacant", clock: clock(at, time.recruitMs) },
      };
    case "claimed":
      return {
        ...role,
        tenures: [...role.tenures, { ...tenure(fact, at), signature: fact.signature }],
        submission: undefined,
        state: { status: "waiting", leftMs: role.workMs },
      };
    case "ended":
      return {
        ...withTenure(role, { workedMs: worked }),
        state: { status: fact.status, silent: fact.silent },
      };
  }
}

function tenure({ agent, owner }: Party, at: number): Tenure {
  return { agent, owner, since: at, attempts: 0, rejected: false, workedMs: 0 };
}

/** More time for whatever the role waits for: its holder's work, a check or a replacement. */
function granted(state: RoleState, ms: number): RoleState {
  const longer = "clock" in state ? { ...state, clock: later(state.clock, ms) } : state;
  return "leftMs" in longer ? { ...longer, leftMs: longer.leftMs + ms } : longer;
}

function later({ since, until }: Clock, ms: number): Clock {
  return { since, until: until + ms };
}

function counted(counts: LimitCounts["messages"], agent: AgentId): LimitCounts["messages"] {
  return { ...counts, [agent]: (counts[agent] ?? 0) + 1 };
}

function withTenure(role: Role, change: Partial<Tenure>): Role {
  return { ...role, tenures: role.tenures.with(-1, { ...lastTenure(role), ...change }) };
}

function withRole(mission: Mission, name: string, change: (role: Role) => Role): Mission {
  const roles = mission.roles.map((role) => role.terms.name === name ? change(role) : role);
  return { ...mission, roles };
}

function withClocks(mission: Mission, change: (running: Clock) => Clock): Mission {
  const moved = <T extends object>(timed: T): T =>
    "clock" in timed ? { ...timed, clock: change(timed.clock as Clock) } : timed;
  const roles = mission.roles.map((role) => ({ ...role, state: moved(role.state) }));
  const settling = mission.settling && { settling: moved(mission.settling) };
  return { ...mission, stage: moved(mission.stage), roles, ...settling };
}

function misplaced(fact: Fact, state: string): Error {
  return new Error(`Cannot apply "${fact.type}" while ${state}`);
}
