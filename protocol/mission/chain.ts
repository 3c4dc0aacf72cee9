import * as z from "zod";
import { GuildError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { utf8 } from "../text/decode.ts";
import { canonical, CanonicalText, sameJson } from "../trust/canonical.ts";
import { Digest, digestOf } from "../trust/digest.ts";
import { type AgentId, verifyBytes } from "../trust/keys.ts";
import { signedBytes, verify } from "../trust/signing.ts";
import { type Command, SignedCommand, Transport } from "./command.ts";
import { decide, open } from "./decide.ts";
import { evolve } from "./evolve.ts";
import { Fact } from "./facts.ts";
import { type MissionId, OwnerName, Time } from "./names.ts";
import { draftOf, type Mission } from "./state.ts";

/** One link of a mission's chain. Its hash is the digest of its canonical form. */
export const Event = z.strictObject({
  seq: z.int().min(0),
  prev: Digest.nullable(),
  at: Time,
  transport: Transport.describe("The transport, as the hall saw it."),
  owner: OwnerName.optional().describe("The signer's owner, by the hall's word."),
  command: SignedCommand,
  facts: z.array(Fact),
});
export type Event = z.infer<typeof Event>;

declare const verified: unique symbol;

/** A command whose signature holds. Only `verifyCommand` and `ownCommand` make one. */
export interface VerifiedCommand {
  readonly signed: SignedCommand;
  /** The canonical form of its payload, and the digest of that. */
  readonly text: string;
  readonly digest: Digest;
  readonly [verified]: true;
}

/** Throws unless `signed` is for `hall`, within its size, and signed by the signer it names. */
export async function verifyCommand(
  hall: AgentId,
  signed: SignedCommand,
): Promise<VerifiedCommand> {
  const { payload, signature } = signed;
  expectHall(hall, payload.hall);
  const text = canonical(payload);
  const bytes = utf8(text);
  if (bytes.length > LIMITS.commandBytes) {
    throw new GuildError("too_large", `The command is over ${LIMITS.commandBytes} bytes.`, {
      where: "command",
      next: "Use shorter names, or split the mission in two.",
    });
  }
  if (!await verifyBytes(payload.signer, signedBytes("command", bytes), signature)) {
    throw badSignature("command");
  }
  return { signed, text, digest: digestOf(bytes) } as VerifiedCommand;
}

/** A command that the caller has just signed itself. */
export function ownCommand(signed: SignedCommand): VerifiedCommand {
  const text = canonical(signed.payload);
  return { signed, text, digest: digestOf(utf8(text)) } as VerifiedCommand;
}

export function expectHall(hall: AgentId, named: AgentId): void {
  if (named === hall) return;
  throw new GuildError("wrong_hall", `This was signed for the hall ${named}.`, {
    where: "hall",
    next: `Sign it for this hall, whose key is ${hall}.`,
  });
}

export function badSignature(what: string): GuildError {
  return new GuildError("bad_signature", `The signature on the ${what} does not verify.`, {
    where: "signature",
    next: `Sign the DSSE encoding of the ${what}'s canonical JSON, with the key that it names.`,
  });
}

/** An event that is ready to be appended, with the state that it leads to. */
export interface Link {
  readonly event: Event;
  /** The canonical form, which is what is hashed and stored. */
  readonly bytes: Uint8Array;
  readonly hash: Digest;
  readonly mission: Mission;
}

/** What the hall alone knows about a command's arrival. */
export type Arrival = Pick<Event, "at" | "transport" | "owner">;

/**
 * A mission's events and the state that they lead to. The hall extends it, and a client or an
 * audit replays it, through the same `link`.
 */
export class Chain {
  readonly #events: Event[] = [];
  readonly #hashes: Digest[] = [];
  readonly #positions = new Map<string, number>();
  #mission: Mission | undefined;

  constructor(readonly hall: AgentId, readonly id: MissionId) {}

  get events(): readonly Event[] {
    return this.#events;
  }

  /** `undefined` while the chain is empty. */
  get mission(): Mission | undefined {
    return this.#mission;
  }

  get head(): Command["seen"] {
    const seq = this.#hashes.length - 1;
    return seq < 0 ? null : { seq, hash: this.#hashes[seq]! };
  }

  hashAt(seq: number): Digest | undefined {
    return this.#hashes[seq];
  }

  /** The event that holds the command with this signer and id. */
  find({ signer, id }: Pick<Command, "signer" | "id">): Event | undefined {
    return this.#events[this.#positions.get(`${signer} ${id}`) ?? -1];
  }

  /** The event that `command` would make. Throws a `GuildError` to refuse it, and changes nothing. */
  async link({ signed, text, digest }: VerifiedCommand, arrival: Arrival): Promise<Link> {
    const { payload } = signed;
    this.#expectPlace(payload);
    const at = Math.max(arrival.at, this.#events.at(-1)?.at ?? 0);
    const act = { agent: payload.signer, owner: arrival.owner, at, digest };
    const { facts, mission } = decide(this.#mission, payload, act);
    if ("signature" in payload.body) {
      const pact = { payload: draftOf(mission)!.pact, signature: payload.body.signature };
      if (!await verify(payload.signer, "pact", pact)) throw badSignature("pact");
    }
    if (payload.body.type === "record") {
      const { statement } = payload.body;
      const { key } = mission.terms.settlement!.steps.find(({ name }) =>
        name === statement.payload.step
      )!;
      if (!await verify(key, "statement", statement)) throw badSignature("statement");
    }
    const prev = this.head?.hash ?? null;
    const event = { ...arrival, at, seq: this.#events.length, prev, command: signed, facts };
    const command = { ...signed, payload: new CanonicalText(text) };
    const bytes = utf8(canonical({ ...event, command }));
    return { event, bytes, hash: digestOf(bytes), mission };
  }

  append({ event, hash, mission }: Omit<Link, "bytes">): void {
    if (event.seq !== this.#events.length || event.prev !== (this.head?.hash ?? null)) {
      throw new Error(`Cannot append event ${event.seq} of ${this.id}: it is not the next one`);
    }
    const { signer, id } = event.command.payload;
    this.#positions.set(`${signer} ${id}`, event.seq);
    this.#events.push(event);
    this.#hashes.push(hash);
    this.#mission = mission;
  }

  /** Appends an event from the hall's own store, without deciding it again. */
  restore(event: Event, hash: Digest): void {
    const start = this.#mission ?? open(event.command.payload, event);
    const mission = event.facts.reduce((state, fact) => evolve(state, fact, event.at), start);
    this.append({ event, hash, mission });
  }

  /** Appends an event that somebody else made, if its own command leads to exactly this event. */
  async replay(event: Event): Promise<void> {
    const { at, transport, owner } = event;
    const command = await verifyCommand(this.hall, event.command);
    const link = await this.link(command, { at, transport, owner });
    for (const field of ["seq", "prev", "at", "facts"] as const) {
      if (sameJson(event[field], link.event[field])) continue;
      throw new GuildError("bad_evidence", MISMATCHES[field], {
        where: `events[${this.#events.length}].${field}`,
        next: "Do not rely on this record.",
      });
    }
    this.append(link);
  }

  #expectPlace(command: Command): void {
    const { mission, id, seen } = command;
    if (mission !== this.id) {
      throw new GuildError("invalid_input", `The command was signed for mission ${mission}.`, {
        where: "mission",
        next: "Send it to that mission.",
      });
    }
    if (this.find(command)) {
      throw new GuildError("id_reused", `You have used the id "${id}" for another command.`, {
        where: "id",
        next: "Give each new command a new id.",
      });
    }
    const known = seen === null
      ? command.body.type === "post"
      : this.hashAt(seen.seq) === seen.hash;
    // With no chain at all, `decide` has the better answer: there is no such mission.
    if (!known && (this.#mission || command.body.type === "post")) {
      throw new GuildError("unknown_ancestor", "The event named as seen is not in this chain.", {
        where: "seen",
        next: "Read the mission's events again, and name one of them.",
      });
    }
  }
}

const MISMATCHES = {
  seq: "An event is out of its place in the chain.",
  prev: "An event does not follow from the one before it.",
  at: "An event is dated before the one before it.",
  facts: "An event records facts that its command does not lead to.",
} as const;
