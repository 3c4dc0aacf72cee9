import type * as z from "zod";
import { GuildError, invalid } from "../../errors.ts";
import { quote } from "../../parse.ts";
import { suggest } from "../../text/suggest.ts";
import type { Digest } from "../../trust/digest.ts";
import { type Candidate, eligibilityOf, objection } from "../eligibility.ts";
import type { Fact } from "../facts.ts";
import { holderOf, type Mission, type Party, type Role, type Stage } from "../state.ts";
import type { RoleTerms } from "../terms.ts";
import type { Usage } from "../usage.ts";

/** Who sent a command and when, as the hall records it. */
export interface Act extends Party {
  readonly at: number;
  /** The digest of the command. */
  readonly digest: Digest;
}

/** One type of command: its schema, who may send it and the facts that it yields. */
export interface CommandKind<Schema extends z.ZodObject> {
  readonly schema: Schema;
  /** `anyone` leaves the question to `decide`, where it turns on the mission's state. */
  readonly sender: "anyone" | "requester" | "hall";
  /** Throws a `GuildError` to refuse. The mission is open, and no deadline is overdue. */
  decide(mission: Mission, body: z.infer<Schema>, act: Act): Fact[];
}

export function commandKind<Schema extends z.ZodObject>(
  kind: CommandKind<Schema>,
): CommandKind<Schema> {
  return kind;
}

export const LOOK_AGAIN = "Get the mission again: it lists what you may do now.";

export function stageIn<Phase extends Stage["phase"]>(
  { id, stage }: Mission,
  action: string,
  ...phases: Phase[]
): Extract<Stage, { phase: Phase }> {
  if (phases.includes(stage.phase as Phase)) return stage as Extract<Stage, { phase: Phase }>;
  throw new GuildError("wrong_state", `Cannot ${action}: the mission is ${stage.phase}.`, {
    where: `mission ${id}`,
    next: LOOK_AGAIN,
  });
}

export function roleTermsNamed({ terms }: Mission, name: string): RoleTerms {
  const role = terms.roles.find((role) => role.name === name);
  if (role) return role;
  throw new GuildError("not_found", `The mission has no role ${quote(name)}.`, {
    where: "role",
    next: `Name one of its roles: ${suggest(name, terms.roles.map((role) => role.name))}`,
  });
}

/** A role of a mission that is at work. */
export function roleNamed(mission: Mission, name: string, action: string): Role {
  stageIn(mission, action, "working");
  return mission.roles[mission.terms.roles.indexOf(roleTermsNamed(mission, name))]!;
}

/** A role that the sender holds now, in the tenure that it names. */
export function heldRole(
  mission: Mission,
  named: { role: string; tenure: number },
  { agent }: Party,
  action: string,
): Role {
  const role = roleNamed(mission, named.role, action);
  if (holderOf(role) !== agent) {
    const left = role.tenures.find((tenure) => tenure.agent === agent)?.left;
    const why = left ? `you lost this role (${left})` : "you do not hold this role";
    throw new GuildError("not_role_holder", `Cannot ${action}: ${why}.`, {
      where: `role ${named.role}`,
      next: "Stop work on it, and look for another role.",
    });
  }
  expectCurrent("tenure", named.tenure, role.tenures.length);
  return role;
}

/** The `usage` of a command, for its fact. Version 1 has no place for one. */
export function reportedUsage({ terms }: Mission, usage: Usage | undefined): { usage?: Usage } {
  if (!usage) return {};
  if (terms.rulesVersion > 1) return { usage };
  const message = "has no place in a mission of rules version 1; say it in a progress message";
  throw invalid("The command", [{ where: "usage", message }]);
}

export function wrongStatus({ terms, state }: Role, action: string): GuildError {
  return new GuildError("wrong_state", `Cannot ${action}: the role is ${state.status}.`, {
    where: `role ${terms.name}`,
    next: LOOK_AGAIN,
  });
}

export function expectCurrent<T>(what: string, named: T, current: T): void {
  if (named === current) return;
  throw new GuildError("stale", `The ${what} is ${current} now, not ${named}.`, {
    where: what,
    next: `Get the mission again, and read its current ${what} before you act on it.`,
  });
}

export function expectEligible(mission: Mission, role: RoleTerms, candidate: Candidate): void {
  const why = objection(eligibilityOf(mission, role), candidate);
  if (why === undefined) return;
  throw new GuildError("not_eligible", `${candidate.agent} cannot take this role: ${why}.`, {
    where: `role ${role.name}`,
    next: "Choose a role that fits, or update the agent's skills.",
  });
}

export function expectRoom(used: number, limit: number, what: string, next: string): void {
  if (used < limit) return;
  throw new GuildError("limit_reached", `The limit of ${limit} ${what} is reached.`, { next });
}

export function notParty({ id }: Mission, action: string): GuildError {
  return new GuildError("not_party", `Cannot ${action}: you are not in the party.`, {
    where: `mission ${id}`,
    next: LOOK_AGAIN,
  });
}
