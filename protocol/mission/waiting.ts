import * as z from "zod";
import { AgentId } from "../trust/keys.ts";
import { dueChecks } from "./checks.ts";
import { unsigned } from "./consequence.ts";
import { assignRoles } from "./selection.ts";
import { holderOf, type Mission } from "./state.ts";

/** One thing that a mission cannot go on without. */
export const Wait = z.object({
  what: z.enum([
    "helpers",
    "pick",
    "signature",
    "work",
    "answer",
    "replacement",
    "check",
    "run",
    "review",
    "consent",
  ]),
  agent: AgentId.optional().describe("From whom. Absent where anyone would do, or the hall."),
  role: z.string().optional(),
});
export type Wait = z.infer<typeof Wait>;

/** Whom an open mission waits for, and for what. */
export function waitsOf(mission: Mission): Wait[] {
  const { stage, terms, roles, applicants, requester: { agent: requester } } = mission;
  if (stage.phase === "closed") return [];
  if (mission.settling) return [{ what: "consent", agent: requester }];
  const answer: Wait[] = mission.questioned ? [{ what: "answer", agent: requester }] : [];
  if (stage.phase === "recruiting") {
    const mayPick = terms.select === "pick" && assignRoles(terms, applicants);
    return [...answer, mayPick ? { what: "pick", agent: requester } : { what: "helpers" }];
  }
  if (stage.phase === "signing") {
    return [
      ...answer,
      ...unsigned(stage.draft).map((agent): Wait => ({ what: "signature", agent })),
    ];
  }
  return [
    ...answer,
    ...roles.flatMap((held): Wait[] => {
      const role = held.terms.name;
      if (held.state.status === "working") return [{ what: "work", agent: holderOf(held), role }];
      if (held.state.status === "vacant") return [{ what: "replacement", role }];
      const due = new Map(dueChecks(mission, held).map(({ by, strength }) => [by, strength]));
      return [...due].map(([agent, strength]) =>
        agent === mission.hall
          ? { what: "check", role }
          : { what: strength === "judged" ? "review" : "run", agent, role }
      );
    }),
  ];
}

/** `Tidy to work on cleaner`, to follow "waits for". */
export function describeWait(
  { what, agent, role }: Wait,
  nameOf: (agent: AgentId) => string,
): string {
  const who = agent ? nameOf(agent) : "the hall";
  return {
    helpers: "helpers to apply",
    pick: `${who} to pick the party`,
    signature: `${who} to sign`,
    work: `${who} to work on ${role}`,
    answer: `${who} to answer a question`,
    replacement: `another helper to take ${role}`,
    check: `the hall to check ${role}`,
    run: `${who} to run the checks of ${role}`,
    review: `${who} to review ${role}`,
    consent: `${who} to consent to the settlement`,
  }[what];
}

/** All of a mission's waits in one phrase, to follow "waits for". Undefined if there are none. */
export function describeWaits(
  waits: readonly Wait[] | undefined,
  nameOf: (agent: AgentId) => string,
  most: number = Infinity,
): string | undefined {
  if (!waits?.length) return undefined;
  const named = waits.slice(0, most).map((wait) => describeWait(wait, nameOf));
  return [...named, ...waits.length > most ? [`${waits.length - most} more`] : []].join("; ");
}
