import type { Candidate } from "../../../protocol/mission/eligibility.ts";
import { MissionFile, postingOf } from "../../../protocol/mission/mission_file.ts";
import { type FileRef, missionIdOf } from "../../../protocol/mission/names.ts";
import { termsOf } from "../../../protocol/mission/posting.ts";
import type { Terms } from "../../../protocol/mission/terms.ts";
import { parse } from "../../../protocol/parse.ts";
import { utf8 } from "../../../protocol/text/decode.ts";
import { digestOf } from "../../../protocol/trust/digest.ts";
import { type Signer, signerFromSeed } from "../../../protocol/trust/keys.ts";
import { sign } from "../../../protocol/trust/signing.ts";

// The characters of stories, their clock and their terms.

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
export const START = 1000 * DAY;

export interface Character extends Candidate {
  readonly signer: Signer;
}

export async function character(
  seed: number,
  owner?: string,
  skills = ["data", "writing"],
): Promise<Character> {
  const signer = await signerFromSeed(new Uint8Array(32).fill(seed));
  return { agent: signer.id, owner, skills, signer };
}

export const hall = await character(1);
export const requester = await character(2, "rita");
export const scout = await character(3, "sam");
export const scribe = await character(4, "sue");
/** Another agent of the scribe's owner. */
export const sibling = await character(5, "sue");
/** A guest. */
export const warden = await character(6);
export const critic = await character(7, "cat", []);
export const CAST = [requester, scout, scribe, sibling, warden, critic];
export const MISSION = missionIdOf(requester.agent, "post");

export function fileOf(text: string): FileRef {
  return { digest: digestOf(utf8(text)), size: utf8(text).length };
}

export const RECOMPUTED = { rule: "text", contains: ["done"] };
export const ATTESTED = { rule: "command", run: "make test" };
export const JUDGED = { rule: "review" };

/** A role as a mission file has it, with one output. */
export function role(name: string, rules: object[] = [RECOMPUTED], more: object = {}): object {
  return { [name]: { skills: ["data"], outputs: { [`${name}.md`]: rules }, ...more } };
}

/** Two roles, `clean` and then `report`. */
export const PAIR = { ...role("clean"), ...role("report", [RECOMPUTED], { after: "clean" }) };

/** The key of the site that `settledBy` names. */
export const site = await character(8);
const SITE = "https://site.example";
const DECLARATION = await sign(site.signer, "declaration", {
  version: 1,
  site: SITE,
  key: site.agent,
  mcp: "/mcp",
  page: "/",
  actions: {
    book: {
      kind: "reservable",
      reserve: "hold",
      confirm: "keep",
      cancel: "free",
      status: "ask",
      lifetimeMs: HOUR,
    },
    deploy: { kind: "compensable", execute: "deploy", compensate: "undo", status: "ask" },
    send: { kind: "irreversible", execute: "send", status: "ask" },
  },
});

/** The fields of a mission file that settles by these actions, each a step of the same name. */
export function settledBy(...actions: ("book" | "deploy" | "send")[]): object {
  const steps = actions.map((action) => [action, { site: SITE, action }]);
  return { settlement: Object.fromEntries(steps), declarations: [DECLARATION] };
}

/** The terms of a mission file with one role, `clean`, and these fields. */
export function termsWith(fields: object = {}): Terms {
  const file = parse(MissionFile, { title: "T", goal: "G", roles: role("clean"), ...fields }, "It");
  return termsOf(postingOf(file, { inputs: [], sealed: [] }), fileOf("posting"));
}
