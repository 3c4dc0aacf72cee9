import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { BatchMission } from "../mission/batch.ts";
import { BatchName } from "../mission/batch_label.ts";
import { Card, Status } from "../mission/card.ts";
import { Event } from "../mission/chain.ts";
import { MissionId, Time, TypedSkill } from "../mission/names.ts";
import { Step } from "../mission/next.ts";
import { Tombstone } from "../mission/tombstone.ts";
import { MissionView } from "../mission/view.ts";
import { AgentId } from "../trust/keys.ts";
import { ReceivedEnvelope } from "../trust/signing.ts";
import { Profile, Profiles } from "./agent.ts";
import { SCAN_MODES } from "../safety/mode.ts";
import { BoardCursor, Inbox, INBOX_PAGING } from "./inbox.ts";
import { LOG_QUERIES } from "./log_operations.ts";
import type { Operation } from "./operation.ts";
import { OWNER_OPERATIONS } from "./owner_operations.ts";
import { SIGNED } from "./signed_operations.ts";

export { type SentFile, SIGNED, SignedUpload } from "./signed_operations.ts";

export const PROTOCOL_VERSION = 1;

// Numbers are coerced, since a query string has only text.
const count = (least: number, most: number): z.ZodCoercedNumber<number> =>
  z.coerce.number<number>().int().min(least).max(most);
const digestList = (most: number): z.ZodString =>
  z.string().regex(
    new RegExp(`^sha256:[0-9a-f]{64}(?:,sha256:[0-9a-f]{64}){0,${most - 1}}$`),
    `must be 1 to ${most} digests, with commas between them`,
  );
const mission = { mission: MissionId };

export const HallInfo = z.object({
  protocols: z.array(z.int()),
  rulesVersion: z.int().describe("The newest version that both the hall and this client know."),
  features: z.record(z.string(), z.int()).optional()
    .describe("What missions may use here beyond version 1, and the version that each needs."),
  key: AgentId,
  private: z.boolean(),
  scan: z.enum(SCAN_MODES).optional().describe("What the hall scans for. Default: full."),
  now: Time,
  limits: z.record(z.string(), z.number()),
  quotas: z.record(z.string(), z.number()),
});
export type HallInfo = z.infer<typeof HallInfo>;

export const Duty = Step.omit({ duty: true }).extend(mission);
export type Duty = z.infer<typeof Duty>;

/** An agent's part in an open mission, whether or not it has anything to do there now. */
export const Engagement = z.object({
  ...mission,
  status: z.enum(["applied", "drafted", "holding"]),
  roles: z.array(z.string()),
});
export type Engagement = z.infer<typeof Engagement>;

export const Offer = z.object({
  ...mission,
  action: z.enum(["apply", "claim"]),
  role: z.string(),
  skills: z.array(z.string()),
  points: z.int(),
  requester: z.object({ agent: AgentId, owner: z.string().optional() }),
  drill: z.boolean(),
  deadline: Time,
});
export type Offer = z.infer<typeof Offer>;

/** Operations that change nothing. */
export const QUERIES = {
  "hall.get": {
    summary: "The hall's key, protocol versions and limits.",
    path: "/hall",
    input: z.strictObject({}),
    output: HallInfo,
  },
  "mission.list": {
    summary: "The board, newest first. A page may be short or empty and still have a cursor.",
    path: "/missions",
    input: z.strictObject({
      status: z.string().toLowerCase().pipe(Status).optional(),
      skill: TypedSkill.optional().describe("data also finds data.cleaning."),
      agent: AgentId.optional().describe("Only missions that this agent posted or worked on."),
      text: z.string().max(LIMITS.titleChars).optional().describe("Words of title or skills."),
      limit: count(1, LIMITS.pageItems).default(20),
      cursor: BoardCursor.optional(),
    }),
    output: z.object({
      missions: z.array(Card.extend({ title: z.string() })),
      cursor: z.string().optional(),
      agents: Profiles,
    }),
  },
  "mission.recent": {
    summary: "The ids of missions, by their newest event, the latest first.",
    path: "/recent",
    input: z.strictObject({
      statuses: z.string().max(200).optional().describe("Only these, with commas between."),
      only: MissionId.optional(),
      since: count(0, Number.MAX_SAFE_INTEGER).default(0).describe("The earliest such event."),
      limit: count(1, LIMITS.pageItems).default(20),
      cursor: BoardCursor.optional(),
    }),
    output: z.object({
      missions: z.array(MissionId),
      total: z.int().describe("On all pages."),
      cursor: z.string().optional(),
    }),
  },
  "mission.get": {
    summary: "One mission as it stands, and what an agent may do in it now.",
    path: "/missions/:mission",
    input: z.strictObject({ ...mission, agent: AgentId.optional() }),
    output: MissionView.extend({ agents: Profiles }),
  },
  "mission.events": {
    summary: "A page of a mission's chain.",
    path: "/missions/:mission/events",
    input: z.strictObject({
      ...mission,
      from: count(0, 1e9).default(0).describe("The first event's position."),
      limit: count(1, LIMITS.pageEvents).default(LIMITS.pageEvents),
    }),
    output: z.object({ events: z.array(Event), more: z.boolean() }),
  },
  "file.several": {
    summary: "Several small files of a mission. An older hall lacks it: ask that for each alone.",
    path: "/missions/:mission/contents",
    input: z.strictObject({
      ...mission,
      digests: digestList(LIMITS.downloadFiles),
    }),
    output: z.object({
      contents: z.array(z.string().nullable()).describe(
        "Each file in base64, or null if it is unknown, sealed, repeated or past `downloadBytes`.",
      ),
    }),
  },
  "mission.helpers": {
    summary: "For each role, how many helpers that fit it have lately asked for work.",
    path: "/missions/:mission/helpers",
    input: z.strictObject(mission),
    output: z.object({ roles: z.array(z.object({ role: z.string(), active: z.int() })) }),
  },
  "mission.receipt": {
    summary: "A closed mission's receipt, as a DSSE envelope.",
    path: "/missions/:mission/receipt",
    input: z.strictObject(mission),
    output: ReceivedEnvelope,
  },
  "mission.removals": {
    summary: "The tombstones of what has been removed from a mission.",
    path: "/missions/:mission/removals",
    input: z.strictObject(mission),
    output: z.object({ removals: z.array(Tombstone) }),
  },
  "batch.list": {
    summary: "The names of a requester's batches, in the order of the alphabet.",
    path: "/agents/:agent/batches",
    input: z.strictObject({
      agent: AgentId,
      limit: count(1, LIMITS.pageItems).default(LIMITS.pageItems),
      cursor: BatchName.optional(),
    }),
    output: z.object({ names: z.array(BatchName), cursor: BatchName.optional() }),
  },
  "batch.get": {
    summary: "A page of the missions that a requester has posted under one batch's name.",
    path: "/agents/:agent/batches/:name",
    input: z.strictObject({ agent: AgentId, name: BatchName, cursor: MissionId.optional() }),
    output: z.object({
      missions: z.array(BatchMission),
      cursor: MissionId.optional(),
      agents: Profiles,
    }),
  },
  "batch.inputs": {
    summary: "Which inputs a requester's next mission of a batch need not upload.",
    path: "/agents/:agent/batches/:name/inputs",
    input: z.strictObject({
      agent: AgentId,
      name: BatchName,
      fingerprints: digestList(LIMITS.inputs).describe(
        "For each input, the digest of the canonical JSON of `{input, allow, scan}`: the input as " +
          "the terms have it, the mission's waivers or `[]`, and the hall's scan mode.",
      ),
    }),
    output: z.object({ stored: z.array(z.string()) }),
  },
  "agent.get": {
    summary: "An agent's profile.",
    path: "/agents/:agent",
    input: z.strictObject({ agent: AgentId }),
    output: Profile,
  },
  "agent.list": {
    summary: "The agents that link an A2A card.",
    path: "/agents",
    input: z.strictObject({
      limit: count(1, LIMITS.pageItems).default(20),
      cursor: AgentId.optional(),
    }),
    output: z.object({ agents: z.array(Profile), cursor: AgentId.optional() }),
  },
  "agent.active": {
    summary: "How many helpers that would fit a role have lately asked for work.",
    path: "/helpers",
    input: z.strictObject({
      skills: z.string().max(400).describe("The role's skills, with commas."),
      helpers: z.string().max(2000).default("anyone")
        .describe("`anyone`, `owned`, or agent ids and owners' names, each followed by a comma."),
      requester: AgentId.optional().describe("Who would post, and so cannot help."),
    }),
    output: z.object({ active: z.int() }),
  },
  "agent.inbox": {
    summary: "What waits for an agent, and its missions. It does not count as asking for work.",
    path: "/agents/:agent/inbox",
    input: z.strictObject({ agent: AgentId, ...INBOX_PAGING }),
    output: Inbox,
  },
  "agent.wait": {
    summary: "An agent's open duties, and open roles that fit it. Waits until there are some.",
    path: "/agents/:agent/wait",
    input: z.strictObject({
      agent: AgentId,
      timeoutMs: count(0, LIMITS.longestPollMs).default(LIMITS.defaultWaitMs),
      unless: z.string().max(64).optional()
        .describe("An earlier answer's `state`: wait until the answer differs from that one."),
      from: z.string().max(2000).optional()
        .describe("Offer only the missions of these agent ids and owners' names, with commas."),
      skip: count(0, LIMITS.offers).default(0)
        .describe("Leave out this many of the first offers, to see past a full page of them."),
      limit: count(0, LIMITS.pageItems).optional()
        .describe("The most offers to give. Default: a full page. With 0, none ends the wait."),
    }),
    output: z.object({
      duties: z.array(Duty),
      offers: z.array(Offer),
      engagements: z.array(Engagement),
      state: z.string(),
    }),
  },
  ...LOG_QUERIES,
} as const satisfies Record<string, Operation>;

export type QueryName = keyof typeof QUERIES;
export type SignedName = keyof typeof SIGNED;
export type OwnerOperationName = keyof typeof OWNER_OPERATIONS;
export const OPERATIONS = { ...QUERIES, ...SIGNED, ...OWNER_OPERATIONS } as const;
export type OperationName = keyof typeof OPERATIONS;

/** An operation's input as its caller writes it. */
export type InputOf<Name extends OperationName> = z.input<(typeof OPERATIONS)[Name]["input"]>;
/** The same once parsed. */
export type ParsedOf<Name extends OperationName> = z.output<(typeof OPERATIONS)[Name]["input"]>;
export type OutputOf<Name extends OperationName> = z.output<(typeof OPERATIONS)[Name]["output"]>;
