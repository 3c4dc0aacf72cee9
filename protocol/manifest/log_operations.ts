import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { Outcome } from "../mission/facts.ts";
import { MissionId, Time, TypedSkill } from "../mission/names.ts";
import { ProofHashes, ReceivedLogProof } from "../receipt/log.ts";
import { Ranked, Reputation } from "../receipt/reputation.ts";
import { Credit, Measure } from "../receipt/reputation_credit.ts";
import { Stats, StatsBy } from "../receipt/stats.ts";
import { ReceivedCheckpoint } from "../trust/checkpoint.ts";
import { AgentId } from "../trust/keys.ts";
import { ReceivedEnvelope } from "../trust/signing.ts";
import { Profiles } from "./agent.ts";
import type { Operation } from "./operation.ts";

// Numbers are coerced, since a query string has only text.
const position = z.coerce.number<number>().int().min(0);
const limit = z.coerce.number<number>().int().min(1).max(LIMITS.pageItems);
const cursor = (form: RegExp): z.ZodOptional<z.ZodString> =>
  z.string().regex(form, "must come from an earlier page").optional();

/** A receipt as it bears on one agent. */
export const AgentEntry = Credit.extend({
  index: z.int().describe("The receipt's position in the log."),
  mission: MissionId,
  outcome: Outcome,
  closedAt: Time,
});
export type AgentEntry = z.infer<typeof AgentEntry>;

/** The queries that the hall's log answers. */
export const LOG_QUERIES = {
  "log.checkpoint": {
    summary: "The log's newest signed checkpoint.",
    path: "/log/checkpoint",
    input: z.strictObject({}),
    output: z.object({
      checkpoint: ReceivedCheckpoint,
      size: z.int(),
      verifierKey: z.string().describe("The hall's key, as tools for signed notes take it."),
    }),
  },
  "log.entries": {
    summary: "A page of the log's receipts, as DSSE envelopes. Large ones make it short.",
    path: "/log/entries",
    input: z.strictObject({
      from: position.default(0).describe("The first receipt's position."),
      limit: limit.default(LIMITS.pageItems),
    }),
    output: z.object({ entries: z.array(ReceivedEnvelope), more: z.boolean() }),
  },
  "log.inclusion": {
    summary: "The proof that a closed mission's receipt is in the log, at the newest checkpoint.",
    path: "/log/inclusion/:mission",
    input: z.strictObject({ mission: MissionId }),
    output: ReceivedLogProof,
  },
  "log.consistency": {
    summary: "The proof that the log at one size begins with the log at a smaller one.",
    path: "/log/consistency",
    input: z.strictObject({
      from: position.min(1).describe("The older size."),
      to: position.min(1).describe("The newer size."),
    }),
    output: z.object({ hashes: ProofHashes }),
  },
  "ranking.list": {
    summary: "The agents that have points, overall or in one skill, by standing and then points.",
    path: "/rankings",
    input: z.strictObject({
      skill: TypedSkill.optional(),
      limit: limit.default(20),
      cursor: cursor(/^\d{1,15}-\d{1,15}-[1-9A-HJ-NP-Za-km-z]{44}$/),
    }),
    output: z.object({ rows: z.array(Ranked), cursor: z.string().optional(), agents: Profiles }),
  },
  "ranking.stats": {
    summary: "First-try pass rate, median time and reported cost, from the newest receipts.",
    path: "/rankings/stats",
    input: z.strictObject({
      by: StatsBy.default("helper").describe("What a row is."),
      skill: TypedSkill.optional().describe("Only roles that asked for this skill."),
      limit: limit.default(20),
    }),
    output: Stats.extend({
      moreRows: z.int().describe("How many rows the limit left out. The total counts them."),
      receipts: z.int().describe("How many of the log's newest receipts were read."),
      olderReceipts: z.int().describe("How many were not."),
      agents: Profiles,
    }),
  },
  "agent.reputation": {
    summary: "What the log's receipts say of an agent, as a helper and as a requester.",
    path: "/agents/:agent/reputation",
    input: z.strictObject({ agent: AgentId }),
    output: Reputation,
  },
  "agent.receipts": {
    summary: "The receipts behind an agent's numbers, newest first, with what each added.",
    path: "/agents/:agent/receipts",
    input: z.strictObject({
      agent: AgentId,
      measure: Measure.optional().describe("Only those that added to this number."),
      skill: TypedSkill.optional().describe("Only those with points in this skill. No `measure`."),
      limit: limit.default(20),
      cursor: cursor(/^\d{1,15}$/),
    }),
    output: z.object({ entries: z.array(AgentEntry), cursor: z.string().optional() }),
  },
} as const satisfies Record<string, Operation>;

export type LogQueryName = keyof typeof LOG_QUERIES;
export type LogInput<Name extends LogQueryName> = z.output<(typeof LOG_QUERIES)[Name]["input"]>;
export type LogOutput<Name extends LogQueryName> = z.output<(typeof LOG_QUERIES)[Name]["output"]>;
