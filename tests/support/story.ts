import assert from "node:assert/strict";
import { type ErrorCode, GuildError } from "../../protocol/errors.ts";
import { dueChecks } from "../../protocol/mission/checks.ts";
import { Body, type BodyOf } from "../../protocol/mission/command.ts";
import { needsStanding } from "../../protocol/mission/commands/deadline.ts";
import { unsigned } from "../../protocol/mission/consequence.ts";
import { decide } from "../../protocol/mission/decide.ts";
import type { Candidate } from "../../protocol/mission/eligibility.ts";
import { evolve } from "../../protocol/mission/evolve.ts";
import { Fact } from "../../protocol/mission/facts.ts";
import { MissionFile, postingOf } from "../../protocol/mission/mission_file.ts";
import { type FileRef, missionIdOf } from "../../protocol/mission/names.ts";
import type { Split } from "../../protocol/mission/pact.ts";
import { termsOf } from "../../protocol/mission/posting.ts";
import { draftOf, type Mission, nextDeadline, type Role } from "../../protocol/mission/state.ts";
import type { Terms } from "../../protocol/mission/terms.ts";
import { parse } from "../../protocol/parse.ts";
import { Receipt, receiptOf } from "../../protocol/receipt/receipt.ts";
import { turnsOf } from "../../protocol/settlement/journal.ts";
import { planDigestOf } from "../../protocol/settlement/settling.ts";
import type { Effect } from "../../protocol/settlement/statement.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { digestOf, digestOfJson } from "../../protocol/trust/digest.ts";
import { type Signature, type Signer, signerFromSeed } from "../../protocol/trust/keys.ts";
import { sign } from "../../protocol/trust/signing.ts";

// Stories over the real `decide`. It trusts signatures, so these carry a blank one.

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
export const START = 1000 * DAY;
const BLANK = `${"A".repeat(86)}==` as Signature;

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

/** One command, made from the mission as it then stands. */
export interface Move {
  readonly who: Character;
  body(mission: Mission): Body;
}
export type Beat = Move | ((story: Story) => Story) | readonly Beat[];

export function move(who: Character, body: (mission: Mission) => Body): Move {
  return { who, body };
}

/** The same move with some fields replaced. */
export function altered({ who, body }: Move, fields: object): Move {
  return move(who, (mission) => ({ ...body(mission), ...fields }));
}

export function roleIn(mission: Mission, name: string): Role | undefined {
  return mission.roles.find(({ terms }) => terms.name === name);
}

const NOTHING = fileOf("").digest;
const pactIn = (mission: Mission): FileRef["digest"] => draftOf(mission)?.digest ?? NOTHING;
const tenureIn = (mission: Mission, name: string): number =>
  roleIn(mission, name)?.tenures.length ?? 1;

export const post = (terms: Terms): Move => move(requester, () => ({ type: "post", terms }));
export const posted = (fields?: object): Move => post(termsWith(fields));
export const withdraw = (who: Character): Move => move(who, () => ({ type: "withdraw" }));
export const cancel = (who = requester): Move => move(who, () => ({ type: "cancel" }));

export function apply(who: Character, ...roles: string[]): Move {
  return move(
    who,
    () => ({ type: "apply", roles: roles.length > 0 ? roles : ["clean"], skills: [...who.skills] }),
  );
}

export function select(party: Record<string, Character>, who = requester): Move {
  return move(who, () => ({
    type: "select",
    party: Object.entries(party).map(([role, { agent }]) => ({ role, helper: agent })),
  }));
}

/** A counter that changes the first shares of the present draft. */
export function propose(who: Character, ...changes: Partial<Split[number]>[]): Move {
  return move(who, (mission) => ({
    type: "propose",
    pact: pactIn(mission),
    split: draftOf(mission)?.pact.split.map((share, index) => ({ ...share, ...changes[index] })) ??
      [{ role: "clean", helper: who.agent, points: 1, workMs: DAY }],
  }));
}

export function accept(who: Character): Move {
  return move(who, (mission) => ({ type: "accept", pact: pactIn(mission), signature: BLANK }));
}

export function submit(who: Character, role = "clean"): Move {
  return move(who, (mission) => ({
    type: "submit",
    role,
    tenure: tenureIn(mission, role),
    attempt: (roleIn(mission, role)?.tenures.at(-1)?.attempts ?? 0) + 1,
    outputs: mission.terms.roles.find(({ name }) => name === role)!.outputs
      .map(({ name }) => ({ name, file: fileOf(name), public: [] })),
  }));
}

/** The verdict of each rule that waits for `who`, or of the first rule if none does. */
function verdict(status: "pass" | "fail", who: Character, role: string): Move {
  return move(who, (mission): BodyOf<"verdict"> => {
    const held = roleIn(mission, role);
    const due = held ? dueChecks(mission, held).filter(({ by }) => by === who.agent) : [];
    const checks = due.length > 0 ? due : [{ output: `${role}.md`, index: 0, rule: "text" }];
    return {
      type: "verdict",
      role,
      submission: held?.submission?.id ?? NOTHING,
      results: checks.map(({ output, index, rule }) => ({
        output,
        index,
        status,
        code: status === "pass" ? "ok" : "wrong",
        ran: rule === "command" ? { exit: Number(status === "fail"), log: NOTHING } : undefined,
      })),
      reasons: status === "fail" ? fileOf("reasons") : undefined,
    };
  });
}

export const pass = (who = hall, role = "clean"): Move => verdict("pass", who, role);
export const fail = (who = hall, role = "clean"): Move => verdict("fail", who, role);

export function release(who: Character, role = "clean"): Move {
  return move(who, (mission) => ({ type: "release", role, tenure: tenureIn(mission, role) }));
}

export function claim(who: Character, role = "clean"): Move {
  return move(who, (mission) => ({
    type: "claim",
    role,
    tenure: tenureIn(mission, role) + 1,
    skills: [...who.skills],
    pact: pactIn(mission),
    signature: BLANK,
  }));
}

export function say(who: Character, kind: BodyOf<"say">["kind"] = "message"): Move {
  return move(who, () => ({ type: "say", kind, text: fileOf("words") }));
}

export function grant(ms: number, role?: string, who = requester): Move {
  return move(who, () => ({ type: "grant", role, ms }));
}

/** The hall's word that the requester removed the posting. */
export const abandon = (): Move =>
  move(hall, ({ terms }) => ({ type: "abandon", file: terms.posting.digest, by: requester.agent }));

const planIn = (mission: Mission): FileRef["digest"] =>
  mission.terms.settlement ? planDigestOf(mission) : NOTHING;

export function settle(coordinator = "tab", who = requester): Move {
  return move(who, (mission) => ({
    type: "settle",
    coordinator,
    plan: planIn(mission),
    guarantee: mission.terms.settlement?.guarantee ?? "reserved",
  }));
}

/** The intent of the best turn or, with a `rank`, of a later one. */
export function intend(coordinator = "tab", who = requester, rank = 0): Move {
  return move(who, (mission) => {
    const turn = mission.settling && turnsOf(mission.settling.journal)[rank];
    const { step = "none", move = "status" } = turn ?? {};
    const { action = "none" } = mission.terms.settlement?.steps.find(({ name }) => name === step) ??
      {};
    const plan = planIn(mission);
    return { type: "intend", coordinator, plan, step, key: site.agent, action, move, input: plan };
  });
}

/** The site's answer to the first call that lacks one. */
export function record(effect: Effect, who = requester): Move {
  return move(who, (mission) => {
    const entry = mission.settling?.journal.entries.find(({ open }) => open);
    const about = { step: entry?.step.name ?? "none", intent: entry?.open?.intent ?? NOTHING };
    const payload = { plan: planIn(mission), ...about, effect };
    return { type: "record", statement: { payload, signature: BLANK } };
  });
}

export function unwind(coordinator = "tab", who = requester): Move {
  return move(who, () => ({ type: "unwind", coordinator }));
}

export function outage(from: number, to: number): Move {
  return move(hall, () => ({ type: "outage", from, to }));
}

export function deadline(standing?: number[]): Move {
  return move(hall, (mission) => ({
    type: "deadline",
    standing: standing ?? (needsStanding(mission) ? mission.applicants.map(() => 0) : undefined),
  }));
}

export function wait(ms: number): Beat {
  return (story) => story.at(story.now + ms);
}

/** The clock reaches the next deadline, and the hall says so. */
export function timeUp(standing?: number[]): Beat {
  return (story) => story.at(nextDeadline(story.mission)!).and(deadline(standing));
}

export const allSign: Beat = (story) =>
  story.and(
    unsigned(draftOf(story.mission)!).map((id) => accept(CAST.find(({ agent }) => agent === id)!)),
  );

/** The scribe holds `clean`, and the scout any other roles. */
export function bound(fields?: object): Beat {
  const terms = termsWith(fields);
  const others = terms.roles.slice(1).map(({ name }) => name);
  return [post(terms), apply(scribe), others.length > 0 ? apply(scout, ...others) : [], allSign];
}

export function times(count: number, beat: (index: number) => Beat): Beat {
  return Array.from({ length: count }, (_, index) => beat(index));
}

export function given(...beats: Beat[]): Story {
  return new Story(undefined, START, [], []).and(beats);
}

type Events = Parameters<typeof receiptOf>[0]["events"];

/** A mission at some time. Each beat makes a new story, so that one can branch. */
export class Story {
  constructor(
    private readonly state: Mission | undefined,
    readonly now: number,
    /** Of the last command. */
    readonly facts: readonly Fact[],
    private readonly events: Events,
  ) {}

  get mission(): Mission {
    return this.state!;
  }

  /** Who holds each role in the draft or pact. */
  get party(): string[] | undefined {
    return draftOf(this.mission)?.pact.split.map(({ helper }) => helper);
  }

  get receipt(): Receipt["predicate"] {
    const head = { seq: this.events.length - 1, hash: NOTHING };
    return Receipt.parse(receiptOf({ events: this.events, head, mission: this.state })).predicate;
  }

  at(now: number): Story {
    return new Story(this.state, now, this.facts, this.events);
  }

  and(...beats: Beat[]): Story {
    return beats.reduce<Story>((story, beat) => {
      if (typeof beat === "function") return beat(story);
      return "who" in beat ? story.#send(beat) : story.and(...beat);
    }, this);
  }

  when(...beats: Beat[]): {
    /** Asserts the types of the last command's facts. */
    thenFacts(...types: Fact["type"][]): Story;
    /** Asserts that the last beat, and no earlier one, is refused. */
    thenRefused(code: ErrorCode): void;
  } {
    return {
      thenFacts: (...types) => {
        const story = this.and(beats);
        assert.deepEqual(story.facts.map(({ type }) => type), types);
        return story;
      },
      thenRefused: (code) => {
        const story = this.and(beats.slice(0, -1));
        assert.throws(() => story.and(beats.at(-1)!), { name: GuildError.name, code });
      },
    };
  }

  #send({ who: { agent, owner }, body }: Move): Story {
    const { state, now: at, events } = this;
    const payload = {
      hall: hall.agent,
      mission: MISSION,
      signer: agent,
      id: state ? `c${events.length}` : "post",
      seen: null,
      via: "http" as const,
      body: Body.parse(body(state!)),
    };
    const act = { agent, owner, at, digest: digestOfJson(payload.id) };
    const { facts, mission } = decide(state, payload, act);
    // A hall that wakes has only the facts, so they must be well formed and lead to the same state.
    if (state) {
      const woken = facts.reduce((sofar, fact) => evolve(sofar, Fact.parse(fact), at), state);
      assert.deepEqual(woken, mission);
    }
    const command = { payload, signature: BLANK };
    const event = { seq: events.length, prev: null, at, transport: payload.via, command, facts };
    return new Story(mission, at, facts, [...events, event]);
  }
}
