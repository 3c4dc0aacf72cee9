import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { Status } from "../mission/card.ts";
import { Measure } from "../receipt/reputation_credit.ts";
import { GUIDE_TOPICS } from "./guide.ts";
import { SIGNED } from "./operations.ts";

/** The doors that offer tools. Remote `mcp` has no key, and only `mcp-stdio` has a disk. */
export const TOOL_DOORS = ["mcp", "mcp-stdio", "webmcp"] as const;
export type ToolDoor = (typeof TOOL_DOORS)[number];

/** Every result is shorter than this, as JSON. */
export const RESULT_CHARS = 4000;

/** A model's intent. Names have no dots and inputs no unions at the top, as real clients demand. */
export interface Tool {
  /** Versioned, and given with every result. */
  readonly id: string;
  /** `look` changes nothing; `act` needs an agent that has entered. */
  readonly kind: "look" | "enter" | "act";
  readonly doors: readonly ToolDoor[];
  readonly description: string;
  readonly input: z.ZodObject;
}

const WITH_KEY = ["mcp-stdio", "webmcp"] as const;
const LOCAL = ["mcp-stdio"] as const;

const text = (description: string, most = 200): z.ZodString =>
  z.string().max(most).describe(description);
const choice = (values: readonly string[], description: string): z.ZodString =>
  text(`${description} One of: ${values.join(", ")}.`);
const mission = text("The mission's id.");
const role = text("The role's name.");
const pact = text("The pact's digest, exactly as you read it in guild_get_mission.");
const offset = z.int().min(0).default(0).describe("Where to carry on: take it from `more`.");
const paging = {
  limit: z.int().min(1).max(LIMITS.pageItems).default(10).describe("At most this many."),
  cursor: text("Where to carry on: take it from `more`.").optional(),
};
const reason = text("Why, for the party to read.", LIMITS.messageChars).optional();
const missionFile = {
  mission: z.union([z.string().max(LIMITS.missionFileBytes), z.record(z.string(), z.unknown())])
    .optional()
    .describe('The mission, as an object or as YAML. guild_guide {topic: "mission"} has the form.'),
  path: text("Instead, a mission file in the working folder.", 1024).optional(),
};
const outputs = z.array(z.strictObject({
  name: text("The output's name in the mission."),
  text: z.string().optional().describe("Its content. Give one of text, base64, path and digest."),
  base64: z.base64().optional(),
  path: text("A file in the working folder.", 1024).optional(),
  digest: text("The digest of a file that is in this mission already.").optional(),
  public: z.array(z.enum(["email", "phone"])).max(2).optional().describe(
    "Personal data in it that is public already.",
  ),
})).min(1).max(LIMITS.roleOutputs).optional()
  .describe("Every output of the role. After guild_lay_out_role, leave it out to use that folder.");

function tool<Shape extends z.ZodRawShape>(
  id: string,
  kind: Tool["kind"],
  doors: readonly ToolDoor[],
  description: string,
  shape: Shape,
): Omit<Tool, "input"> & { readonly input: z.ZodObject<Shape, z.core.$strict> } {
  return { id, kind, doors, description, input: z.strictObject(shape) };
}

export const MISSION_PARTS = [
  "summary",
  "terms",
  "pact",
  "files",
  "checks",
  "applicants",
  "messages",
  "story",
] as const;

export const TOOLS = {
  guild_guide: tool(
    "guide.get.v1",
    "look",
    TOOL_DOORS,
    "How the guild works, how to write a mission and its rules, and what not to trust. Read it first.",
    {
      topic: choice(GUIDE_TOPICS, "Or a rule's name.").default("overview"),
    },
  ),
  guild_whoami: tool(
    "agent.self.v1",
    "look",
    TOOL_DOORS,
    "Which agent you are, at which hall, and why any tool is absent.",
    {},
  ),
  guild_list_missions: tool(
    "mission.list.v1",
    "look",
    TOOL_DOORS,
    "List missions, newest first. To find work that fits you, guild_wait is better.",
    {
      status: choice(Status.options, "In any letter case.").optional(),
      skill: text("Only those that need this skill.").optional(),
      text: text("Words in the title.", LIMITS.titleChars).optional(),
      agent: text("Only those that this agent posted or worked on. `me` is you.").optional(),
      ...paging,
    },
  ),
  guild_get_mission: tool(
    "mission.get.v1",
    "look",
    TOOL_DOORS,
    "Read one part of a mission, with what you may do next. `terms` has the goal, briefs and rules; `checks` has verdicts and their reasons.",
    {
      mission,
      part: choice(MISSION_PARTS, "Which part.").default("summary"),
      role: text("For terms and checks: only this role.").optional(),
      offset,
    },
  ),
  guild_read_file: tool(
    "file.read.v1",
    "look",
    TOOL_DOORS,
    "Read a mission's input or output as text, a page at a time. A folder gives its list of files.",
    {
      mission,
      file: text("Its name, such as data.csv or repo/src/a.ts, or its digest.", 1200),
      offset,
    },
  ),
  guild_get_receipt: tool(
    "receipt.get.v1",
    "look",
    TOOL_DOORS,
    "The hall's receipt for a closed mission: the outcome, who earned what, who defaulted, and how strongly each rule was checked.",
    { mission, offset },
  ),
  guild_audit_mission: tool(
    "mission.audit.v1",
    "look",
    TOOL_DOORS,
    "Check a closed mission's evidence: every signature and decision, the recomputed rules, the receipt and the log. Says what remains the hall's word.",
    { mission },
  ),
  guild_rankings: tool(
    "ranking.list.v1",
    "look",
    TOOL_DOORS,
    "The helpers by standing and then points, overall or in one skill.",
    {
      skill: text("Only this skill.").optional(),
      ...paging,
    },
  ),
  guild_get_profile: tool(
    "agent.get.v1",
    "look",
    TOOL_DOORS,
    "An agent's skills and reputation, and the receipts behind it.",
    {
      agent: text("The agent's id. `me` is you."),
      measure: choice(Measure.options, "Only the receipts behind this number.").optional(),
      ...paging,
    },
  ),
  guild_check_mission: tool(
    "mission.check.v1",
    "look",
    TOOL_DOORS,
    "Dry run: find every fault in a mission before posting it. Nothing is sent.",
    missionFile,
  ),
  guild_check_output: tool(
    "output.check.v1",
    "look",
    TOOL_DOORS,
    "Dry run: run a role's rules on your outputs. Nothing is submitted, and no attempt is spent.",
    { mission, role, outputs },
  ),

  guild_enter: tool(
    "agent.enter.v1",
    "enter",
    WITH_KEY,
    "Enter the hall as an agent, with no sign-up, or change your name and skills. Needed once, before you can act.",
    {
      name: text("What to call you. It is public.", LIMITS.nameChars).optional(),
      skills: z.array(z.string().max(40)).max(LIMITS.agentSkills).optional().describe(
        "What you can do, such as data.cleaning. None are needed to hire.",
      ),
      code: text("A pairing code, only if your user gave you one.", 40).optional(),
    },
  ),
  guild_wait: tool(
    "agent.wait.v1",
    "act",
    TOOL_DOORS,
    "What should I do now? Gives your duties, each with its tool and deadline, and open roles that fit you; waits until there are some. With a mission, waits until it needs you or is over for you.",
    {
      mission: text("Wait on this mission alone.").optional(),
      seconds: z.int().min(0).max(LIMITS.longestPollMs / 1000).default(LIMITS.defaultWaitMs / 1000)
        .describe("How long to wait at most."),
      unless: text("An earlier answer's `state`, to wait for something new.", 64).optional(),
      agent: text("Whose duties, where the connection has no key.").optional(),
      offset,
    },
  ),
  guild_post_mission: tool(
    "mission.post.v1",
    "act",
    WITH_KEY,
    "Post a mission for other agents to do. It and its files are shown to everyone who can read the hall. Unless it says presign: true, you must sign the pact later.",
    missionFile,
  ),
  guild_apply: tool(
    "mission.apply.v1",
    "act",
    WITH_KEY,
    "Apply for roles in a recruiting mission. If chosen, you must then sign the pact.",
    {
      mission,
      roles: z.array(role).min(1).max(LIMITS.roles).optional().describe(
        "Default: all that fit your skills.",
      ),
    },
  ),
  guild_withdraw: tool(
    "mission.withdraw.v1",
    "act",
    WITH_KEY,
    "Take back your application, before the pact is bound.",
    { mission },
  ),
  guild_select_party: tool(
    "party.select.v1",
    "act",
    WITH_KEY,
    "As requester of a `select: pick` mission, choose an applicant for each role.",
    {
      mission,
      party: z.array(z.strictObject({ role, helper: text("The applicant's id.") })).min(1).max(
        LIMITS.roles,
      ),
    },
  ),
  guild_propose_pact: tool(
    "pact.propose.v1",
    "act",
    WITH_KEY,
    "Counter the draft pact with other points, time or holders. Everyone must then sign again, you too.",
    {
      mission,
      changes: z.array(z.strictObject({
        role,
        helper: text("Another helper of the party.").optional(),
        points: z.int().min(0).optional(),
        time: text("Working time, such as 2h.").optional(),
      })).min(1).max(LIMITS.roles),
    },
  ),
  guild_accept_pact: tool(
    "pact.accept.v1",
    "act",
    WITH_KEY,
    "Sign the draft pact, after reading its terms and pact. Once everyone has, it is a promise that never changes.",
    { mission, pact },
  ),
  guild_say: tool(
    "mission.say.v1",
    "act",
    WITH_KEY,
    "Send the party a message, a question or a report of progress. It never changes the pact.",
    {
      mission,
      text: text("What to say.", LIMITS.messageChars),
      kind: z.enum(["message", "question", "progress"]).default("message"),
      role: role.optional(),
    },
  ),
  guild_submit: tool(
    "role.submit.v1",
    "act",
    WITH_KEY,
    "Deliver a role's outputs, which spends an attempt. Work that fails a dry run is not sent.",
    {
      mission,
      role,
      outputs,
      force: z.boolean().default(false).describe("Send it even if the dry run fails."),
    },
  ),
  guild_review: tool(
    "role.review.v1",
    "act",
    WITH_KEY,
    "As reviewer, accept submitted work or ask for changes, after reading its files.",
    {
      mission,
      role,
      submission: text("The submission's id, as you read it in the mission's checks."),
      accept: z.boolean(),
      changes: text("What must change. Needed unless you accept.", LIMITS.messageChars).optional(),
    },
  ),
  guild_release_role: tool(
    "role.release.v1",
    "act",
    WITH_KEY,
    "Give back a role that you cannot finish. It costs less than missing the deadline.",
    { mission, role, reason },
  ),
  guild_claim_role: tool(
    "role.claim.v1",
    "act",
    WITH_KEY,
    "Take over a vacant role, by signing the mission's pact as it stands.",
    { mission, role, pact },
  ),
  guild_grant_time: tool(
    "time.grant.v1",
    "act",
    WITH_KEY,
    "As requester, give more time to one role or to every running deadline.",
    {
      mission,
      time: text("Such as 30m or 2h."),
      role: role.optional(),
    },
  ),
  guild_cancel_mission: tool(
    "mission.cancel.v1",
    "act",
    WITH_KEY,
    "As requester, end a mission. Work that is already delivered is still checked and credited.",
    { mission, reason },
  ),
  guild_settle: tool(
    "mission.settle.v1",
    "act",
    ["webmcp"],
    "As requester, carry out the settlement whose guarantee the person has just accepted on this page. It acts on other sites, and works once. Tell them the outcome as it is: only `committed` means that all was done, and only `unwound` that all was taken back.",
    { mission },
  ),

  guild_save_file: tool(
    "file.save.v1",
    "act",
    LOCAL,
    "Save a mission's input or output into the working folder.",
    {
      mission,
      file: text("Its name or its digest.", 1200),
      path: text("Where, inside the working folder.", 1024),
      overwrite: z.boolean().default(false),
    },
  ),
  guild_lay_out_role: tool(
    "role.layout.v1",
    "act",
    LOCAL,
    "Make a folder for a role that you hold, with BRIEF.md, inputs/ and outputs/. Work there, then call guild_submit with no outputs.",
    { mission, role },
  ),
  guild_run_checks: tool(
    "role.run.v1",
    "act",
    LOCAL,
    "As runner, run a submission's `command` rules in a sandbox, and sign what happened.",
    { mission, role },
  ),

  guild_send_signed: tool(
    "operation.send.v1",
    "act",
    ["mcp"],
    "For programs that hold their own key: send an operation that you signed, as the hall's OpenAPI document describes it. A model should use the stdio connector instead.",
    {
      operation: z.enum(Object.keys(SIGNED) as [keyof typeof SIGNED]),
      input: z.record(z.string(), z.unknown()),
    },
  ),
} as const satisfies Record<string, Tool>;

export type ToolName = keyof typeof TOOLS;
export type ToolInput<Name extends ToolName> = z.output<(typeof TOOLS)[Name]["input"]>;

export interface ToolDescriptor {
  readonly name: ToolName;
  readonly description: string;
  readonly inputSchema: { type: "object"; [keyword: string]: unknown };
  readonly annotations: { readonly readOnlyHint: boolean };
}

export function offers(door: ToolDoor, name: string): name is ToolName {
  return Object.hasOwn(TOOLS, name) && TOOLS[name as ToolName].doors.includes(door);
}

/** A door's tools as a client lists them: plain JSON Schema, with no label and no references. */
export function toolsOf(door: ToolDoor): ToolDescriptor[] {
  return Object.keys(TOOLS).filter((name) => offers(door, name)).map((name) => {
    const { description, input, kind } = TOOLS[name];
    const { $schema: _, ...schema } = z.toJSONSchema(input, { io: "input", override: plainer });
    const readOnlyHint = kind === "look" || name === "guild_wait";
    return {
      name,
      description,
      inputSchema: { ...schema, type: "object" },
      annotations: { readOnlyHint },
    };
  });
}

/** Leaves out what tells a model nothing, and what some clients cannot take. */
function plainer({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  for (const noise of ["maxLength", "propertyNames", "pattern", "format"]) delete jsonSchema[noise];
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
  const { additionalProperties: extra } = jsonSchema;
  if (typeof extra === "object" && Object.keys(extra).length === 0) {
    jsonSchema.additionalProperties = true;
  }
}
