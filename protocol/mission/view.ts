import * as z from "zod";
import { RuleKind, STRENGTHS } from "../rules/kinds.ts";
import { SettlementRecord, settlementRecordOf } from "../settlement/settling.ts";
import { Digest } from "../trust/digest.ts";
import { AgentId } from "../trust/keys.ts";
import { Status, statusOf } from "./card.ts";
import type { Chain } from "./chain.ts";
import { about, checksOf } from "./checks.ts";
import { isPresigned, unsigned } from "./consequence.ts";
import type { Candidate } from "./eligibility.ts";
import { Delivery, Ending, Leaving, MessageKind, RoleEnd } from "./facts.ts";
import type { ReadFile } from "./files.ts";
import { MissionId, Time } from "./names.ts";
import { nextSteps, Step } from "./next.ts";
import { parseMessage, parseReasons, Reasons } from "./note.ts";
import { Pact } from "./pact.ts";
import { REMOVED } from "./posting.ts";
import { type Posting, ShownPosting } from "./posting_schema.ts";
import { shownBy } from "./shown.ts";
import { draftOf, holderOf, type Mission, nextDeadline } from "./state.ts";
import type { RoleTerms } from "./terms.ts";
import { Usage } from "./usage.ts";
import { Wait, waitsOf } from "./waiting.ts";

const SHOWN_MESSAGES = 50;

const RoleView = z.object({
  name: z.string(),
  status: z.enum([
    "open",
    "drafted",
    "waiting",
    "working",
    "checking",
    "vacant",
    ...RoleEnd.options,
  ]),
  holder: AgentId.optional(),
  points: z.int(),
  deadline: Time.optional(),
  tenures: z.array(
    z.object({
      agent: AgentId,
      attempts: z.int(),
      left: Leaving.optional(),
      usage: Usage.optional(),
    }),
  ),
  submission: z.object({ id: Digest, outputs: z.array(Delivery), reasons: Reasons.optional() })
    .optional(),
  checks: z.array(z.object({
    output: z.string(),
    index: z.int(),
    rule: RuleKind,
    strength: z.enum(STRENGTHS),
    by: AgentId,
    status: z.enum(["pass", "fail", "pending"]),
    code: z.string().optional(),
    shown: z.string().optional().describe("What a runner's verdict shows, in one line."),
  })),
});
export type RoleView = z.infer<typeof RoleView>;

const MessageView = z.object({
  seq: z.int(),
  at: Time,
  agent: AgentId,
  kind: z.enum([...MessageKind.options, "release", "cancel"]),
  role: z.string().optional(),
  text: z.string(),
});
export type MessageView = z.infer<typeof MessageView>;

/** A mission as it stands, for reading. Whoever must be sure replays its events instead. */
export const MissionView = z.object({
  id: MissionId,
  status: Status,
  ending: Ending.optional(),
  head: z.object({ seq: z.int(), hash: Digest }),
  postedAt: Time,
  deadline: Time.optional(),
  requester: AgentId,
  posting: ShownPosting,
  applicants: z.array(z.object({ agent: AgentId, roles: z.array(z.string()) })),
  pact: z.object({
    digest: Digest,
    text: Pact,
    proposer: AgentId.optional(),
    signed: z.array(AgentId),
    unsigned: z.array(AgentId),
    presigned: z.boolean(),
  }).optional(),
  roles: z.array(RoleView),
  waits: z.array(Wait).optional().describe("Absent at a hall of the first release."),
  settlement: SettlementRecord.optional(),
  messages: z.array(MessageView).describe(`The newest ${SHOWN_MESSAGES}, oldest first.`),
  next: z.array(Step).describe("What the agent named in the query may do now."),
});
export type MissionView = z.infer<typeof MissionView>;

export async function viewOf(
  chain: Chain,
  posting: Posting,
  read: ReadFile,
  who?: Candidate,
): Promise<MissionView> {
  // The chain may grow while notes are read, so all of it is taken now.
  const [mission, head] = [chain.mission!, chain.head!];
  const messages = messagesOf(chain, read);
  const roles = Promise.all(mission.terms.roles.map((role) => roleView(mission, role, read)));
  const draft = draftOf(mission);
  return {
    id: mission.id,
    status: statusOf(mission),
    ending: mission.stage.phase === "closed" ? mission.stage.ending : undefined,
    head,
    postedAt: mission.postedAt,
    deadline: nextDeadline(mission),
    requester: mission.requester.agent,
    posting,
    applicants: mission.applicants.map(({ agent, roles }) => ({ agent, roles: [...roles] })),
    pact: draft && {
      digest: draft.digest,
      text: draft.pact,
      proposer: draft.proposer,
      signed: draft.signatures.map(({ keyid }) => keyid),
      unsigned: unsigned(draft),
      presigned: isPresigned(draft),
    },
    ...await Promise.all([roles, messages]).then(([roles, messages]) => ({ roles, messages })),
    waits: waitsOf(mission),
    settlement: settlementRecordOf(mission),
    next: who ? nextSteps(mission, who) : [],
  };
}

async function roleView(mission: Mission, terms: RoleTerms, read: ReadFile): Promise<RoleView> {
  const role = mission.roles.find((role) => role.terms.name === terms.name);
  const share = draftOf(mission)?.pact.split.find((share) => share.role === terms.name);
  const submission = role?.submission;
  const reasons = submission?.reasons && await read(submission.reasons);
  return {
    name: terms.name,
    status: role?.state.status ?? (share ? "drafted" : "open"),
    holder: role ? holderOf(role) : share?.helper,
    points: share?.points ?? terms.points,
    deadline: role && "clock" in role.state ? role.state.clock.until : undefined,
    tenures: role?.tenures.map(({ agent, attempts, left, usage }) => ({
      agent,
      attempts,
      left,
      ...usage && { usage },
    })) ?? [],
    submission: submission && {
      id: submission.id,
      outputs: [...submission.outputs],
      reasons: reasons && parseReasons(reasons),
    },
    checks: checksOf(mission, terms).map((check) => {
      const result = about(submission?.results ?? [], check);
      const shown = result && shownBy({ ...check, ...result });
      return { ...check, status: result?.status ?? "pending", code: result?.code, shown };
    }),
  };
}

function messagesOf({ events }: Chain, read: ReadFile): Promise<MessageView[]> {
  const spoken = events.flatMap(({ seq, at, command: { payload: { signer: agent, body } } }) => {
    if (!("text" in body) || !body.text) return [];
    const kind = body.type === "say" ? body.kind : body.type;
    return [{
      seq,
      at,
      agent,
      kind,
      role: "role" in body ? body.role : undefined,
      note: body.text,
    }];
  });
  return Promise.all(
    spoken.slice(-SHOWN_MESSAGES).map(async ({ note, ...message }) => {
      const bytes = await read(note);
      return { ...message, text: bytes ? parseMessage(bytes) : REMOVED };
    }),
  );
}
