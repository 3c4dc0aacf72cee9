import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { TestCounts } from "../rules/tests/counts.ts";
import { Score } from "../rules/tests/score.ts";
import { Effect, Move } from "../settlement/statement.ts";
import { Digest } from "../trust/digest.ts";
import { AgentId, Signature } from "../trust/keys.ts";
import {
  CommandId,
  FileName,
  FileRef,
  GitCommit,
  NoteRef,
  OwnerName,
  PublicKinds,
  RoleName,
  Skill,
  StepName,
  Time,
} from "./names.ts";
import { Split } from "./pact.ts";
import { Usage } from "./usage.ts";

export const Delivery = z.strictObject({ name: FileName, file: FileRef, public: PublicKinds });
export type Delivery = z.infer<typeof Delivery>;

/** The verdict of one rule: the one at `index` among the rules of `output`. */
export const Result = z.strictObject({
  output: FileName,
  index: z.int().min(0).max(LIMITS.outputRules - 1),
  status: z.enum(["pass", "fail"]),
  code: z.string().regex(/^[a-z][a-z0-9_]{0,39}$/, "must be a short code in snake_case"),
  ran: z.strictObject({ exit: z.int().min(-1).max(0xffffffff), log: Digest }).optional()
    .describe("For a command rule: its exit status (-1 if it was stopped) and its log's digest."),
  counts: TestCounts.optional().describe("For a tests rule, where the tests ran."),
  score: Score.optional().describe("For a tests rule that has a score command, and passes."),
  saw: z.strictObject({ repoId: z.int(), number: z.int(), head: GitCommit, author: z.int() })
    .optional().describe("For a pull-request rule: what GitHub showed, by its numeric ids."),
});
export type Result = z.infer<typeof Result>;

/**
 * How a holder lost its role. `silent` and `attempts` are defaults. `rejected` is using up the
 * attempts where a reviewer's opinion took at least one, and is no default.
 */
export const Leaving = z.enum(["silent", "attempts", "rejected", "released"]);
export type Leaving = z.infer<typeof Leaving>;

export function isDefault(leaving: string | undefined): boolean {
  return leaving === "silent" || leaving === "attempts";
}

/** `blocked` is a role that could not start, because one before it was not accepted. */
export const RoleEnd = z.enum(["accepted", "unverified", "unfilled", "blocked", "cancelled"]);
export type RoleEnd = z.infer<typeof RoleEnd>;

export const Outcome = z.enum(["completed", "failed", "cancelled", "expired"]);
export type Outcome = z.infer<typeof Outcome>;

/** Each way for a mission to end, with its outcome. */
export const ENDINGS = {
  all_accepted: "completed",
  role_not_accepted: "failed",
  not_settled: "failed",
  requester_cancelled: "cancelled",
  removed: "cancelled",
  no_party: "expired",
  requester_silent: "expired",
} as const satisfies Record<string, Outcome>;
export const Ending = z.enum(Object.keys(ENDINGS) as [keyof typeof ENDINGS]);
export type Ending = z.infer<typeof Ending>;

export const MessageKind = z.enum(["message", "question", "progress"]);

function fact<const Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type> } & Shape, z.core.$strict> {
  return z.strictObject({ type: z.literal(type), ...shape });
}

const party = { agent: AgentId, owner: OwnerName.optional() };
const role = RoleName;
const usage = Usage.optional();

/** What a command changed. An event holds one command and the facts that `decide` drew from it. */
export const Fact = z.discriminatedUnion("type", [
  fact("posted", {}),
  fact("applied", { ...party, roles: z.array(RoleName), skills: z.array(Skill) }),
  fact("withdrew", { agent: AgentId }),
  fact("drafted", { split: Split, digest: Digest, proposer: AgentId.optional() }),
  fact("signed", { agent: AgentId, signature: Signature }),
  fact("dropped", { agents: z.array(AgentId) }),
  fact("guarded", {}),
  fact("dismissed", { agents: z.array(AgentId), barred: z.boolean() }),
  fact("bound", { digest: Digest, presigned: z.boolean() }),
  fact("started", { role }),
  fact("submitted", { role, submission: Digest, outputs: z.array(Delivery), usage }),
  fact("checked", { role, by: AgentId, results: z.array(Result), reasons: NoteRef.optional() }),
  fact("returned", { role, byOpinion: z.boolean() }),
  fact("vacated", { role, agent: AgentId, cause: Leaving, usage }),
  fact("claimed", { role, ...party, signature: Signature }),
  fact("ended", { role, status: RoleEnd, silent: z.array(AgentId) }),
  fact("said", { agent: AgentId, kind: MessageKind, role: role.optional(), text: NoteRef }),
  fact("granted", { role: role.optional(), ms: z.int() }),
  fact("paused", { from: Time, to: Time }),
  fact("settling", {}),
  fact("consented", { coordinator: CommandId }),
  fact("intended", { step: StepName, move: Move, intent: Digest }),
  fact("stated", { step: StepName, effect: Effect }),
  fact("unwinding", {}),
  fact("cancelled", {}),
  fact("closed", { outcome: Outcome, ending: Ending, by: AgentId.optional() }),
]);
export type Fact = z.infer<typeof Fact>;
export type FactOf<Type extends Fact["type"]> = Extract<Fact, { type: Type }>;

export function closed(ending: Ending): Fact {
  return { type: "closed", outcome: ENDINGS[ending], ending };
}

export function ended(role: string, status: RoleEnd, silent: AgentId[] = []): Fact {
  return { type: "ended", role, status, silent };
}
