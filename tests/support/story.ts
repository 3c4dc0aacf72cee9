import assert from "node:assert/strict";
import { type ErrorCode, GuildError } from "../../protocol/errors.ts";
import { Body } from "../../protocol/mission/command.ts";
import { unsigned } from "../../protocol/mission/consequence.ts";
import { decide } from "../../protocol/mission/decide.ts";
import { evolve } from "../../protocol/mission/evolve.ts";
import { Fact } from "../../protocol/mission/facts.ts";
import { draftOf, type Mission, nextDeadline } from "../../protocol/mission/state.ts";
import { Receipt, receiptOf } from "../../protocol/receipt/receipt.ts";
import { digestOfJson } from "../../protocol/trust/digest.ts";
import { CAST, hall, MISSION, scout, scribe, START, termsWith } from "./story/cast.ts";
import { accept, apply, BLANK, deadline, type Move, NOTHING, post } from "./story/moves.ts";

// Stories over the real `decide`.

export * from "./story/cast.ts";
export * from "./story/moves.ts";

export type Beat = Move | ((story: Story) => Story) | readonly Beat[];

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
