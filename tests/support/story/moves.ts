import { dueChecks } from "../../../protocol/mission/checks.ts";
import { Body, type BodyOf } from "../../../protocol/mission/command.ts";
import { needsStanding } from "../../../protocol/mission/commands/deadline.ts";
import { type FileRef } from "../../../protocol/mission/names.ts";
import type { Split } from "../../../protocol/mission/pact.ts";
import { draftOf, type Mission, type Role } from "../../../protocol/mission/state.ts";
import type { Terms } from "../../../protocol/mission/terms.ts";
import { turnsOf } from "../../../protocol/settlement/journal.ts";
import { planDigestOf } from "../../../protocol/settlement/settling.ts";
import type { Effect } from "../../../protocol/settlement/statement.ts";
import { type Signature } from "../../../protocol/trust/keys.ts";
import { type Character, DAY, fileOf, hall, requester, site, termsWith } from "./cast.ts";

/** `decide` trusts signatures, so moves carry a blank one. */
export const BLANK = `${"A".repeat(86)}==` as Signature;

/** One command, made from the mission as it then stands. */
export interface Move {
  readonly who: Character;
  body(mission: Mission): Body;
}

export function move(who: Character, body: (mission: Mission) => Body): Move {
  return { who, body };
}

/** The same move with some fields replaced. */
export function altered({ who, body }: Move, fields: object): Move {
  return move(who, (mission) => ({ ...body(mission), ...fields }));
}

export function roleIn(mission: Mission, name: string): Role | undefined {
  return mission.roles.find(({ terms }) => terms.name === name);
}

export const NOTHING = fileOf("").digest;
const pactIn = (mission: Mission): FileRef["digest"] => draftOf(mission)?.digest ?? NOTHING;
const tenureIn = (mission: Mission, name: string): number =>
  roleIn(mission, name)?.tenures.length ?? 1;

export const post = (terms: Terms): Move => move(requester, () => ({ type: "post", terms }));
export const posted = (fields?: object): Move => post(termsWith(fields));
export const withdraw = (who: Character): Move => move(who, () => ({ type: "withdraw" }));
export const cancel = (who = requester): Move => move(who, () => ({ type: "cancel" }));

export const decline = ({ agent }: Character, who = requester): Move =>
  move(who, () => ({ type: "decline", agent }));
export const guard = (...guests: Character[]): Move =>
  move(hall, () => ({ type: "guard", passOver: guests.map(({ agent }) => agent) }));

export function apply(who: Character, ...roles: string[]): Move {
  return move(
    who,
    () => ({ type: "apply", roles: roles.length > 0 ? roles : ["clean"], skills: [...who.skills] }),
  );
}

export function select(party: Record<string, Character>, who = requester): Move {
  return move(who, () => ({
    type: "select",
    party: Object.entries(party).map(([role, { agent }]) => ({ role, helper: agent })),
  }));
}

/** A counter that changes the first shares of the present draft. */
export function propose(who: Character, ...changes: Partial<Split[number]>[]): Move {
  return move(who, (mission) => ({
    type: "propose",
    pact: pactIn(mission),
    split: draftOf(mission)?.pact.split.map((share, index) => ({ ...share, ...changes[index] })) ??
      [{ role: "clean", helper: who.agent, points: 1, workMs: DAY }],
  }));
}

export function accept(who: Character): Move {
  return move(who, (mission) => ({ type: "accept", pact: pactIn(mission), signature: BLANK }));
}

export function submit(who: Character, role = "clean"): Move {
  return move(who, (mission) => ({
    type: "submit",
    role,
    tenure: tenureIn(mission, role),
    attempt: (roleIn(mission, role)?.tenures.at(-1)?.attempts ?? 0) + 1,
    outputs: mission.terms.roles.find(({ name }) => name === role)!.outputs
      .map(({ name }) => ({ name, file: fileOf(name), public: [] })),
  }));
}

/** The verdict of each rule that waits for `who`, or of the first rule if none does. */
function verdict(status: "pass" | "fail", who: Character, role: string): Move {
  return move(who, (mission): BodyOf<"verdict"> => {
    const held = roleIn(mission, role);
    const due = held ? dueChecks(mission, held).filter(({ by }) => by === who.agent) : [];
    const checks = due.length > 0 ? due : [{ output: `${role}.md`, index: 0, rule: "text" }];
    return {
      type: "verdict",
      role,
      submission: held?.submission?.id ?? NOTHING,
      results: checks.map(({ output, index, rule }) => ({
        output,
        index,
        status,
        code: status === "pass" ? "ok" : "wrong",
        ran: rule === "command" ? { exit: Number(status === "fail"), log: NOTHING } : undefined,
      })),
      reasons: status === "fail" ? fileOf("reasons") : undefined,
    };
  });
}

export const pass = (who = hall, role = "clean"): Move => verdict("pass", who, role);
export const fail = (who = hall, role = "clean"): Move => verdict("fail", who, role);

export function release(who: Character, role = "clean"): Move {
  return move(who, (mission) => ({ type: "release", role, tenure: tenureIn(mission, role) }));
}

export function claim(who: Character, role = "clean"): Move {
  return move(who, (mission) => ({
    type: "claim",
    role,
    tenure: tenureIn(mission, role) + 1,
    skills: [...who.skills],
    pact: pactIn(mission),
    signature: BLANK,
  }));
}

export function say(who: Character, kind: BodyOf<"say">["kind"] = "message"): Move {
  return move(who, () => ({ type: "say", kind, text: fileOf("words") }));
}

export function grant(ms: number, role?: string, who = requester): Move {
  return move(who, () => ({ type: "grant", role, ms }));
}

/** The hall's word that the requester removed the posting. */
export const abandon = (): Move =>
  move(hall, ({ terms }) => ({ type: "abandon", file: terms.posting.digest, by: requester.agent }));

const planIn = (mission: Mission): FileRef["digest"] =>
  mission.terms.settlement ? planDigestOf(mission) : NOTHING;

export function settle(coordinator = "tab", who = requester): Move {
  return move(who, (mission) => ({
    type: "settle",
    coordinator,
    plan: planIn(mission),
    guarantee: mission.terms.settlement?.guarantee ?? "reserved",
  }));
}

/** The intent of the best turn or, with a `rank`, of a later one. */
export function intend(coordinator = "tab", who = requester, rank = 0): Move {
  return move(who, (mission) => {
    const turn = mission.settling && turnsOf(mission.settling.journal)[rank];
    const { step = "none", move = "status" } = turn ?? {};
    const { action = "none" } = mission.terms.settlement?.steps.find(({ name }) => name === step) ??
      {};
    const plan = planIn(mission);
    return { type: "intend", coordinator, plan, step, key: site.agent, action, move, input: plan };
  });
}

/** The site's answer to the first call that lacks one. */
export function record(effect: Effect, who = requester): Move {
  return move(who, (mission) => {
    const entry = mission.settling?.journal.entries.find(({ open }) => open);
    const about = { step: entry?.step.name ?? "none", intent: entry?.open?.intent ?? NOTHING };
    const payload = { plan: planIn(mission), ...about, effect };
    return { type: "record", statement: { payload, signature: BLANK } };
  });
}

export function unwind(coordinator = "tab", who = requester): Move {
  return move(who, () => ({ type: "unwind", coordinator }));
}

export function outage(from: number, to: number): Move {
  return move(hall, () => ({ type: "outage", from, to }));
}

export function deadline(standing?: number[]): Move {
  return move(hall, (mission) => ({
    type: "deadline",
    standing: standing ?? (needsStanding(mission) ? mission.applicants.map(() => 0) : undefined),
  }));
}
