import { base64 } from "@scure/base";
import * as z from "zod";
import { tooNew } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import type { Chain } from "../mission/chain.ts";
import { about, checksOf } from "../mission/checks.ts";
import { isPresigned } from "../mission/consequence.ts";
import { Ending, ENDINGS, Leaving, Outcome, RoleEnd } from "../mission/facts.ts";
import { cappedParties } from "../mission/guard.ts";
import { MissionId, Time } from "../mission/names.ts";
import { shownBy } from "../mission/shown.ts";
import { draftOf, type Mission, type Party, type Role, type Tenure } from "../mission/state.ts";
import { Difficulty, Terms } from "../mission/terms.ts";
import { Usage } from "../mission/usage.ts";
import { parse, parseJson } from "../parse.ts";
import { RuleKind, STRENGTHS } from "../rules/kinds.ts";
import { TestCounts } from "../rules/tests/counts.ts";
import { Score } from "../rules/tests/score.ts";
import { SettlementRecord, settlementRecordOf } from "../settlement/settling.ts";
import { sameJson } from "../trust/canonical.ts";
import { Digest, digestOfJson, hexOf } from "../trust/digest.ts";
import { AgentId, type Signer } from "../trust/keys.ts";
import { type Envelope, envelopeOf, sign, verify } from "../trust/signing.ts";
import {
  describeNeeds,
  RULES_VERSIONS,
  type RulesVersion,
  unknownNeeds,
  versionIn,
} from "../versions.ts";

const PREDICATE_TYPE = "urn:guildhall:receipt:v";

export function predicateTypeOf(version: RulesVersion): string {
  return PREDICATE_TYPE + version;
}

const PartyRecord = z.strictObject({ agent: AgentId, owner: z.string().optional() });

const RoleRecord = z.strictObject({
  role: z.string(),
  skills: z.array(z.string()),
  status: RoleEnd,
  points: z.int().describe("What the pact offered."),
  earned: z.int().describe("What the last holder earned: all of the points, or none."),
  workMs: z.int(),
  holders: z.array(PartyRecord.extend({
    attempts: z.int(),
    workedMs: z.int(),
    left: Leaving.optional(),
    usage: Usage.optional(),
  })),
  checks: z.array(z.strictObject({
    output: z.string(),
    rule: RuleKind,
    strength: z.enum(STRENGTHS),
    by: AgentId.optional().describe("The runner or reviewer. Absent where the hall checked."),
    status: z.enum(["pass", "fail", "pending"]),
    code: z.string().optional(),
    counts: TestCounts.optional(),
    score: Score.optional(),
    shown: z.string().optional().describe("From version 2 on: what a runner's verdict shows."),
  })).describe("Of the last holder's last submission."),
  silent: z.array(AgentId).describe("Whose verdict never came."),
});
export type RoleRecord = z.infer<typeof RoleRecord>;

/** What happened in a mission, as an in-toto Statement. It holds all that rankings need. */
export const Receipt = z.strictObject({
  _type: z.literal("https://in-toto.io/Statement/v1"),
  subject: z.array(
    z.strictObject({ name: z.string(), digest: z.strictObject({ sha256: z.string() }) }),
  )
    .describe("The chain's head, then each accepted output."),
  predicateType: z.literal(RULES_VERSIONS.map(predicateTypeOf)),
  predicate: z.strictObject({
    rulesVersion: Terms.shape.rulesVersion.optional().describe("Absent for version 1."),
    features: Terms.shape.features,
    hall: AgentId,
    mission: MissionId,
    requester: PartyRecord,
    outcome: Outcome,
    ending: Ending,
    removedBy: AgentId.optional().describe("Who removed what the mission needed."),
    difficulty: Difficulty,
    drill: z.boolean(),
    postedAt: Time,
    closedAt: Time,
    events: z.int(),
    outageMs: z.int(),
    transports: z.array(z.strictObject({ agent: AgentId, seen: z.string(), declared: z.string() }))
      .describe("How each signer reached the hall, as the hall saw it and as the signer said."),
    pact: z.strictObject({ digest: Digest, round: z.int(), presigned: z.boolean() }).nullable(),
    dropped: z.array(PartyRecord),
    roles: z.array(RoleRecord),
    settlement: SettlementRecord.optional(),
  }),
});
export type Receipt = z.infer<typeof Receipt>;

/** A chain up to and with its closing event. */
type ClosedChain = Pick<Chain, "events" | "head" | "mission">;

/** The one receipt that follows from a closed chain. */
export function receiptOf({ events, head, mission }: ClosedChain): Receipt {
  if (mission?.stage.phase !== "closed") throw new Error("Cannot derive a receipt: not closed");
  const { stage, terms, roles } = mission;
  const { bound } = stage;
  const outputs = roles.filter(({ state }) => state.status === "accepted")
    .flatMap(({ submission }) => submission!.outputs);
  return {
    _type: "https://in-toto.io/Statement/v1",
    subject: [
      { name: `missions/${mission.id}`, digest: { sha256: hexOf(head!.hash) } },
      ...outputs.map(({ name, file }) => ({ name, digest: { sha256: hexOf(file.digest) } })),
    ],
    predicateType: predicateTypeOf(terms.rulesVersion),
    predicate: {
      ...terms.rulesVersion > 1 && { rulesVersion: terms.rulesVersion, features: terms.features },
      hall: mission.hall,
      mission: mission.id,
      requester: partyRecord(mission.requester),
      outcome: ENDINGS[stage.ending],
      ending: stage.ending,
      removedBy: stage.by,
      difficulty: terms.difficulty,
      drill: terms.drill,
      postedAt: mission.postedAt,
      closedAt: stage.at,
      events: events.length,
      outageMs: mission.used.outageMs,
      transports: transportsOf({ events, head, mission }),
      pact: bound
        ? { digest: bound.digest, round: bound.pact.round, presigned: isPresigned(bound) }
        : null,
      dropped: cappedParties(mission.dropped, LIMITS.applicants).map(partyRecord),
      roles: roles.map((role) => roleRecord(mission, role)),
      settlement: settlementRecordOf(mission),
    },
  };
}

function roleRecord(mission: Mission, role: Role): RoleRecord {
  const { state, terms, points, workMs } = role;
  if (!("silent" in state)) throw new Error(`Cannot record the role ${terms.name}: not ended`);
  return {
    role: terms.name,
    skills: terms.skills,
    status: state.status,
    points,
    earned: state.status === "accepted" ? points : 0,
    workMs,
    holders: listedHolders(role).map(({ attempts, workedMs, left, usage, ...party }) => (
      { ...partyRecord(party), attempts, workedMs, left, ...usage && { usage } }
    )),
    checks: checksOf(mission, terms).map((check) => {
      const { output, rule, strength } = check;
      const { status = "pending", code, counts, score } =
        about(role.submission?.results ?? [], check) ??
          {};
      const by = check.by === mission.hall ? undefined : check.by;
      const shown = mission.terms.rulesVersion > 1 && shownBy({ rule, status, counts, score });
      return {
        output,
        rule,
        strength,
        by,
        status,
        code,
        ...shown && { counts, shown },
        ...score && { score },
      };
    }),
    silent: [...state.silent],
  };
}

function listedHolders({ tenures }: Role): Tenure[] {
  return cappedParties(tenures, LIMITS.replacements + 1);
}

function transportsOf({ events, mission }: ClosedChain): Receipt["predicate"]["transports"] {
  const used = new Map(events.map(({ transport: seen, command: { payload } }) => {
    const { signer: agent, via: declared } = payload;
    return [`${agent} ${seen} ${declared}`, { agent, seen, declared }];
  }));
  const holders = mission!.roles.flatMap(listedHolders).map(({ agent }) => agent);
  const parties = [mission!.requester.agent, ...holders];
  return [...used.values()].filter(({ agent }) => parties.includes(agent));
}

function partyRecord({ agent, owner }: Party): Party {
  return { agent, owner };
}

export async function signReceipt(hall: Signer, receipt: Receipt): Promise<Envelope> {
  const { payload, signature } = await sign(hall, "receipt", receipt);
  return envelopeOf("receipt", payload, [{ keyid: hall.id, sig: signature }]);
}

/** Whether `envelope` holds just `derived`, signed by the hall that it names. */
export async function isReceipt(envelope: Envelope, derived: Receipt): Promise<boolean> {
  const { hall } = derived.predicate;
  const sig = envelope.signatures[0]?.sig;
  return sig !== undefined &&
    sameJson(envelope, envelopeOf("receipt", derived, [{ keyid: hall, sig }])) &&
    await verify(hall, "receipt", { payload: derived, signature: sig });
}

/**
 * The statement in an envelope. It checks no signature: an audit does. Throws `unsupported_version`
 * for one that is too new.
 */
export function openReceipt({ payload }: Envelope): Receipt {
  const statement = parseJson(base64.decode(payload), "The receipt");
  const { predicate, predicateType } = (statement ?? {}) as Record<string, unknown>;
  const needs = unknownNeeds(predicate) ??
    unknownNeeds({ rulesVersion: versionIn(predicateType, PREDICATE_TYPE) });
  if (needs) throw tooNew(`The receipt is of ${describeNeeds(needs)}`);
  return parse(Receipt, statement, "The receipt");
}

/**
 * The name of a receipt: the SHA-256 of its statement, which is how the log's summary pins it. It
 * does not depend on the signature, and checks none.
 */
export function receiptDigestOf({ payload }: Envelope): Digest {
  return digestOfJson(parseJson(base64.decode(payload), "The receipt"));
}

/** The bound pact with every signature on it, replacements' too, or `null` if none was bound. */
export function pactEnvelope(mission: Mission): Envelope | null {
  const bound = mission.stage.phase === "signing" ? undefined : draftOf(mission);
  if (!bound) return null;
  const later = mission.roles.flatMap(({ tenures }) =>
    tenures.flatMap(({ agent, signature }) => signature ? [{ keyid: agent, sig: signature }] : [])
  );
  return envelopeOf("pact", bound.pact, [...bound.signatures, ...later]);
}
