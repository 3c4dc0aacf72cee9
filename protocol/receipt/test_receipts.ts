import { sha256 } from "@noble/hashes/sha2.js";
import { LIMITS } from "../limits.ts";
import { ENDINGS } from "../mission/facts.ts";
import { missionIdOf } from "../mission/names.ts";
import type { Party } from "../mission/state.ts";
import { utf8 } from "../text/decode.ts";
import { agentIdOf, type Signer } from "../trust/keys.ts";
import { type Envelope, envelopeOf, sign } from "../trust/signing.ts";
import { Receipt, type RoleRecord } from "./receipt.ts";

// Receipts made up for tests of what follows from them, with no mission behind them.

type Holder = Party & Partial<RoleRecord["holders"][number]>;

export function party(name: string, owner?: string): Party {
  return { agent: agentIdOf(sha256(utf8(name))), owner };
}

/** A role of 100 points that the last of `holders` delivered, unless `changes` says otherwise. */
export function role(holders: Holder[], changes: Partial<RoleRecord> = {}): RoleRecord {
  const { status = "accepted", points = 100 } = changes;
  return {
    role: "writer",
    skills: ["writing"],
    status,
    points,
    earned: status === "accepted" ? points : 0,
    workMs: 1000,
    holders: holders.map((holder) => ({ attempts: 1, workedMs: 500, ...holder })),
    checks: [],
    silent: [],
    ...changes,
  };
}

let made = 0;

export function receipt(
  requester: Party,
  roles: RoleRecord[],
  changes: Partial<Receipt["predicate"]> = {},
): Receipt {
  const { ending = "all_accepted" } = changes;
  return Receipt.parse({
    _type: "https://in-toto.io/Statement/v1",
    subject: [],
    predicateType: "urn:guildhall:receipt:v1",
    predicate: {
      hall: party("hall").agent,
      mission: missionIdOf(requester.agent, `sample-${++made}`),
      requester,
      outcome: ENDINGS[ending],
      ending,
      difficulty: "expert",
      drill: false,
      postedAt: 0,
      closedAt: made,
      events: 1,
      outageMs: 0,
      transports: [],
      pact: null,
      dropped: [],
      roles,
      ...changes,
    },
  });
}

/** A receipt that touches as many agents, owners and skills as the limits allow. */
export function largestReceipt(round = 0): Receipt {
  const range = (length: number): number[] => Array.from({ length }, (_, at) => at);
  const owned = (name: string): Party => party(name, name.padEnd(48, "x"));
  const roles = range(LIMITS.roles).map((at) => {
    const holders = range(LIMITS.replacements + 1).map((turn): Holder => ({
      ...owned(`holder-${at}-${turn}`),
      left: turn < LIMITS.replacements ? "silent" : undefined,
    }));
    return role(holders, {
      points: 12,
      skills: range(LIMITS.roleSkills).map((each) => `s${round}-${at}-${each}`.padEnd(40, "x")),
      silent: range(LIMITS.missionRules / LIMITS.roles)
        .map((each) => party(`reviewer-${at}-${each}`).agent),
    });
  });
  return receipt(owned("requester"), roles);
}

/** `count` receipts of every kind among a few agents, the same on each call but for their ids. */
export function variedReceipts(count: number): Receipt[] {
  const skills = ["writing", "data", "code"];
  const someone = (at: number): Party =>
    party(`agent-${at % 7}`, [undefined, "ash", "birch", "cedar"][at % 7 % 4]);
  return Array.from({ length: count }, (_, at) => {
    const left = ([undefined, "silent", "released", "rejected"] as const)[at % 4];
    const first = role([...left ? [{ ...someone(at + 1), left }] : [], someone(at + 2 + at % 3)], {
      points: 10 + at % 90,
      skills: skills.slice(at % 3),
    });
    const second = role([someone(at + 5)], { status: "unverified", silent: [someone(at).agent] });
    if (at % 5 > 0) return receipt(someone(at), [first], { drill: at % 11 === 0 });
    return receipt(someone(at), [first, second], { ending: "role_not_accepted" });
  });
}

/** `statement` as `hall` would issue it. */
export async function issued(hall: Signer, statement: Receipt): Promise<Envelope> {
  const own = { ...statement, predicate: { ...statement.predicate, hall: hall.id } };
  const { signature } = await sign(hall, "receipt", own);
  return envelopeOf("receipt", own, [{ keyid: hall.id, sig: signature }]);
}
