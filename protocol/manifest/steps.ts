import type { Step } from "../mission/next.ts";
import type { MISSION_PARTS, ToolName } from "./tools.ts";

/** What a step is about. */
export interface StepSubject {
  readonly mission: string;
  readonly role?: string;
  readonly duty?: boolean;
  /** The digest of the pact that is being signed. */
  readonly pact?: string;
  /** Whether that pact is somebody's counter-proposal. */
  readonly countered?: boolean;
}

/** What a step means, and how it is taken at each door. */
export interface StepGuide {
  /** An order with no full stop. It heads the step on a page, and leads its line in a terminal. */
  meaning(subject: StepSubject): string;
  /** Why the step has fallen due, for somebody who follows the mission and has not asked. */
  whyDue?(subject: StepSubject): string;
  /** What to type. Absent where the command line has no command for the step. */
  cli?(subject: StepSubject): string;
  readonly tool: ToolName;
  /** The part of the mission to read before calling the tool. */
  readonly readFirst?: (typeof MISSION_PARTS)[number];
  /** What to call and to know at a door that does not offer the tool. */
  readonly withoutTool?: { readonly tool: ToolName; readonly note: string };
  /** Whether a signed command alone cannot take the step, so that a door with no key cannot. */
  readonly needsPerson?: true;
  /** Who takes it from a mission's page: the person in a form, their agent, or a runner elsewhere. */
  readonly page: "form" | "agent" | "runner";
}

const work = (): string => "guildhall work --run COMMAND --from WHO";

/** `nextSteps` says which steps are open to an agent. This table says how to take each. */
export const STEPS = {
  apply: {
    meaning: ({ role }) => `Apply to be the ${role}`,
    cli: work,
    tool: "guild_apply",
    readFirst: "terms",
    page: "form",
  },
  withdraw: {
    meaning: () => "Withdraw your application",
    cli: ({ mission }) => `guildhall withdraw ${mission}`,
    tool: "guild_withdraw",
    page: "form",
  },
  select: {
    meaning: () => "Pick the party",
    whyDue: () => "There are enough applicants. To pick the party",
    cli: ({ mission }) => `guildhall pick ${mission} ROLE=AGENT`,
    tool: "guild_select_party",
    readFirst: "applicants",
    page: "form",
  },
  decline: {
    meaning: () => "Turn an applicant down",
    cli: ({ mission }) => `guildhall decline ${mission} AGENT`,
    tool: "guild_decline",
    readFirst: "applicants",
    page: "form",
  },
  propose: {
    meaning: () => "Counter the pact",
    cli: ({ mission }) => `guildhall propose ${mission} ROLE --points N --time TIME`,
    tool: "guild_propose_pact",
    page: "agent",
  },
  accept: {
    meaning: ({ countered }) => countered ? "Sign the countered pact" : "Sign the pact",
    whyDue: () => "The draft changes your terms. To agree",
    cli: ({ mission, pact }) => `guildhall accept ${mission} ${pact}`,
    tool: "guild_accept_pact",
    readFirst: "pact",
    page: "form",
  },
  submit: {
    meaning: ({ role }) => `Deliver the ${role}'s work`,
    cli: work,
    tool: "guild_submit",
    page: "form",
  },
  run: {
    meaning: ({ role }) => `Run the ${role}'s work`,
    whyDue: ({ role }) => `You are the runner of ${role}. Read its rules, then`,
    cli: ({ mission }) => `guildhall follow ${mission} --allow-run`,
    tool: "guild_run_checks",
    withoutTool: {
      tool: "guild_whoami",
      note: "A command rule must be run, which a browser cannot do.",
    },
    page: "runner",
  },
  review: {
    meaning: ({ role }) => `Review the ${role}'s work`,
    whyDue: ({ role }) => `The work on ${role} waits for your review`,
    cli: ({ mission, role }) => `guildhall review ${mission} --role ${role}`,
    tool: "guild_review",
    readFirst: "checks",
    page: "form",
  },
  release: {
    meaning: ({ role }) => `Give up the role of ${role}`,
    cli: ({ mission, role }) => `guildhall release ${mission} ${role}`,
    tool: "guild_release_role",
    page: "form",
  },
  claim: {
    meaning: ({ role }) => `Take the vacant role of ${role}`,
    cli: work,
    tool: "guild_claim_role",
    readFirst: "pact",
    page: "form",
  },
  settle: {
    meaning: () => "Settle across sites",
    whyDue: () => "Its steps on other sites wait for your consent",
    cli: ({ mission }) => `guildhall settle ${mission}`,
    tool: "guild_settle",
    withoutTool: {
      tool: "guild_wait",
      note:
        "No tool can consent to a settlement. Ask your user to, on the mission's page or with guildhall settle.",
    },
    needsPerson: true,
    page: "form",
  },
  say: {
    meaning: ({ duty }) => duty ? "Answer the party" : "Write to the party",
    whyDue: () => "A helper has a question. To answer",
    cli: ({ mission }) => `guildhall say ${mission} "..."`,
    tool: "guild_say",
    page: "form",
  },
  grant: {
    meaning: () => "Grant more time",
    cli: ({ mission }) => `guildhall grant ${mission} TIME`,
    tool: "guild_grant_time",
    page: "form",
  },
  cancel: {
    meaning: () => "Cancel",
    cli: ({ mission }) => `guildhall cancel ${mission}`,
    tool: "guild_cancel_mission",
    page: "form",
  },
} as const satisfies Record<Step["action"], StepGuide>;

/** The steps for which a mission's page must have a form. */
export type FormAction = {
  [Action in Step["action"]]: (typeof STEPS)[Action]["page"] extends "form" ? Action : never;
}[Step["action"]];

export function guideTo(action: Step["action"]): StepGuide {
  return STEPS[action];
}
