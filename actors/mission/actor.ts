import { limitsOf } from "../../protocol/limits.ts";
import type { Acknowledgement } from "../../protocol/mission/acknowledgement.ts";
import {
  type Arrival,
  Chain,
  type Event,
  type Link,
  ownCommand,
  type VerifiedCommand,
} from "../../protocol/mission/chain.ts";
import type { Body } from "../../protocol/mission/command.ts";
import { needsStanding } from "../../protocol/mission/commands/deadline.ts";
import { outageCredit } from "../../protocol/mission/commands/outage.ts";
import { needsOf } from "../../protocol/mission/guard.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import { clocksOf, type Mission, nextDeadline } from "../../protocol/mission/state.ts";
import { GuildError } from "../../protocol/errors.ts";
import { filesOfEvents } from "../../protocol/mission/tombstone.ts";
import { receiptOf } from "../../protocol/receipt/receipt.ts";
import { type Digest, digestOf, digestOfJson } from "../../protocol/trust/digest.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import { sign } from "../../protocol/trust/signing.ts";
import { formatWrites } from "../admin/format.ts";
import type { Context } from "../context.ts";
import type { Outages } from "../admin/outages.ts";
import { endsAt, linksFrom, linkWrite } from "../runtime/chains.ts";
import type { Transaction, Write } from "../runtime/commits.ts";
import { busy } from "../runtime/store.ts";
import { timer } from "../runtime/timers.ts";
import { MissionFiles } from "./files.ts";
import { indexChanges, topicOf } from "./indexes.ts";
import { issueReceipt, receiptWrites } from "./receipts.ts";

const CONFLICT_RETRIES = 50;
const DECODER = new TextDecoder();

/** What a command's commit must also check and write. */
export interface ExtraWrites {
  /** Asked for on each try. */
  transaction(): Promise<Transaction>;
  /** Called after a try that failed. It reads what was taken on trust, and throws if it is untrue. */
  recheck?(): Promise<void>;
  /** Called once the command is durable, before the mission's next task. */
  committed?(actor: MissionActor): void;
}

export interface MissionServices extends Context {
  readonly outages: Outages;
  standings(agents: AgentId[], skills: string[]): Promise<number[]>;
  /** The hall's command that must come before `link`, if guests would spoil the mission by it. */
  rescue(before: Mission, link: Link): Promise<Body | undefined>;
  /** Called with each durable event. */
  appended(link: Link): void;
  /** Called with each durable write, so that a timer that is due need not wait for a sweep. */
  committed(writes: readonly Write[]): void;
}

/**
 * One mission. Its methods run one at a time, in its mailbox. The chain in memory is a prefix of
 * the one in KV, which other instances may extend: a commit checks that it is all of it, and a
 * refusal or a read first catches up.
 */
export class MissionActor {
  readonly chain: Chain;
  readonly files: MissionFiles;
  #eventBytes = 0;

  constructor(private readonly services: MissionServices, readonly id: MissionId) {
    this.chain = new Chain(services.signer.id, id);
    this.files = new MissionFiles(services.store, this.chain);
  }

  /** What it keeps in memory, by the stored sizes. */
  get bytes(): number {
    return this.#eventBytes + this.files.bytes;
  }

  /** Reads the events that memory lacks, and says whether there were any. */
  async catchUp(): Promise<boolean> {
    const known = this.chain.events.length;
    for await (const bytes of linksFrom(this.services.store, this.id, known)) {
      this.chain.restore(JSON.parse(DECODER.decode(bytes)) as Event, digestOf(bytes));
      this.#eventBytes += bytes.length;
    }
    return this.chain.events.length > known;
  }

  /** The event in memory that holds this very command, and not just one with its id. */
  eventOf({ signed, digest }: VerifiedCommand): Event | undefined {
    const event = this.chain.find(signed.payload);
    return event && digestOfJson(event.command.payload) === digest ? event : undefined;
  }

  /**
   * Throws the refusal that `commit` would throw now, or says whether the chain holds the command.
   * It records whatever is overdue, and never the command.
   */
  precheck(command: VerifiedCommand, arrival: Omit<Arrival, "at">): Promise<"new" | "stored"> {
    return this.#untilSettled<"new" | "stored">(async () => {
      if (this.eventOf(command)) return "stored";
      return await this.#decide(command, arrival) === RETRY ? RETRY : "new";
    });
  }

  /** Commits an agent's command, after whatever is overdue, or finds it committed already. */
  commit(
    command: VerifiedCommand,
    arrival: Omit<Arrival, "at">,
    extra: ExtraWrites,
  ): Promise<Acknowledgement> {
    return this.#untilSettled(async () => {
      if (this.eventOf(command)) return await this.acknowledgeStored(command);
      const link = await this.#decide(command, arrival);
      if (link === RETRY) return RETRY;
      // The commit starts first, so that the signing is done while the disk works.
      const [committed, acknowledgement] = await Promise.all([
        this.#store(link, await extra.transaction()),
        this.#acknowledge(link.event, link.hash, command.digest),
      ]);
      if (committed) {
        extra.committed?.(this);
        return acknowledgement;
      }
      await extra.recheck?.();
      return RETRY;
    });
  }

  /** The first answer to a command that the chain holds. */
  acknowledgeStored(command: VerifiedCommand): Promise<Acknowledgement> {
    const event = this.eventOf(command)!;
    return this.#acknowledge(event, this.chain.hashAt(event.seq)!, command.digest);
  }

  /** Commits the hall's own command, if `make` still finds one to send once the state is fresh. */
  async tell(
    make: (mission: Mission) => Body | undefined,
    writes: readonly Write[],
  ): Promise<void> {
    await this.#untilSettled(async () => {
      const at = this.#time();
      if (await this.#passTime(at)) return RETRY;
      const body = this.chain.mission && make(this.chain.mission);
      // A commit shows by itself whether memory was behind. Doing nothing needs a read to show it.
      if (!body) return await this.catchUp() ? RETRY : undefined;
      return await this.commitOwn(body, { writes }, at) ? undefined : RETRY;
    });
  }

  /** Records the outages that bear on the mission, and then the deadlines that have passed. */
  async keepTime(): Promise<void> {
    await this.catchUp();
    await this.#untilSettled(async () =>
      await this.#passTime(this.#time(), true) ? RETRY : undefined
    );
  }

  /** Deletes the files that were uploaded up to `before` and that no event names. */
  sweep(before: number): Promise<void> {
    return this.files.fileStore.sweep(before, async () => {
      await this.catchUp();
      const { events } = this.chain;
      const digests = new Set(
        (await filesOfEvents(events, this.files.read)).map(({ file }) => file.digest),
      );
      return { digests, check: endsAt(this.id, events.length) };
    });
  }

  /** The link that the command would add now, unless something overdue had to come first. */
  async #decide(
    command: VerifiedCommand,
    arrival: Omit<Arrival, "at">,
  ): Promise<Link | typeof RETRY> {
    const at = this.#time();
    if (await this.#passTime(at)) return RETRY;
    const link = await this.chain.link(command, { ...arrival, at });
    return await this.#rescue(link) ? RETRY : link;
  }

  /** Guards the mission if `link` calls for that, and says whether it tried to. */
  async #rescue(link: Link): Promise<boolean> {
    const { mission } = this.chain;
    const body = mission && await this.services.rescue(mission, link);
    if (body) await this.commitOwn(body, { writes: [] }, link.event.at);
    return body !== undefined;
  }

  /** Takes one step towards having nothing overdue at `at`, and says whether it tried to. */
  async #passTime(at: number, always = false): Promise<boolean> {
    const { mission } = this.chain;
    const deadline = mission && nextDeadline(mission);
    if (!mission || deadline === undefined || (deadline > at && !always)) return false;
    const since = Math.min(...clocksOf(mission).map((clock) => clock.since));
    const creditMs = limitsOf(mission.terms).missionOutageMs - mission.used.outageMs;
    const outage = (await this.services.outages.after(since, at, deadline + creditMs))
      .find((outage) => outageCredit(mission, outage, at));
    if (outage) await this.commitOwn({ type: "outage", ...outage }, { writes: [] }, at);
    else if (deadline <= at) {
      const standing = needsStanding(mission) ? await this.#standings(mission) : undefined;
      await this.commitOwn({ type: "deadline", standing }, { writes: [] }, at);
    }
    return outage !== undefined || deadline <= at;
  }

  #standings({ applicants, terms }: Mission): Promise<number[]> {
    const skills = new Set(terms.roles.flatMap((role) => role.skills));
    return this.services.standings(applicants.map(({ agent }) => agent), [...skills]);
  }

  async #untilSettled<T>(attempt: () => Promise<T | typeof RETRY>): Promise<T> {
    for (let tries = 0; tries < CONFLICT_RETRIES; tries++) {
      try {
        const result = await attempt();
        if (result !== RETRY) return result;
        await this.catchUp();
      } catch (error) {
        if (!(error instanceof GuildError) || !await this.catchUp()) throw error;
      }
    }
    throw busy("Too many others are changing this mission.");
  }

  /** Tries once to commit the hall's own command on the chain as memory has it. */
  async commitOwn(body: Body, extra: Transaction, at: number = this.#time()): Promise<boolean> {
    const { signer } = this.services;
    const seen = this.chain.head!;
    const header = { hall: signer.id, mission: this.id, signer: signer.id, via: "local" } as const;
    const signed = await sign(signer, "command", {
      ...header,
      id: `after-${seen.seq}`,
      seen,
      body,
    });
    const link = await this.chain.link(ownCommand(signed), { at, transport: "local" });
    return !await this.#rescue(link) && await this.#store(link, extra);
  }

  async #store(link: Link, extra: Transaction): Promise<boolean> {
    const { store, signals } = this.services;
    const { seq } = link.event;
    const indexes = indexChanges(this.chain.mission, link.mission);
    const writes = [linkWrite(this.id, seq, link.bytes), ...indexes, ...extra.writes];
    if (seq === 0 || link.mission.guard !== this.chain.mission!.guard) {
      writes.push(...formatWrites(needsOf(link.mission)));
    }
    if (link.mission.stage.phase === "closed") writes.push(...await this.#closing(link));
    let committed: boolean;
    try {
      committed = await store.commit({
        checks: [endsAt(this.id, seq), ...extra.checks ?? []],
        writes,
      });
    } catch (error) {
      if (error instanceof GuildError) throw error;
      throw busy("The hall could not be sure of storing the command.", error);
    }
    if (!committed) return false;
    this.chain.append(link);
    this.#eventBytes += link.bytes.length;
    signals.announce([`mission ${this.id}`, ...indexes.flatMap(topicOf)]);
    this.services.committed(writes);
    this.services.appended(link);
    return true;
  }

  /** The receipt is signed into the commit that closes the mission, so no ending lacks one. */
  async #closing({ event, hash, mission }: Link): Promise<Write[]> {
    const closed = {
      events: [...this.chain.events, event],
      head: { seq: event.seq, hash },
      mission,
    };
    const receipt = await issueReceipt(this.services.signer, receiptOf(closed));
    return [...receiptWrites(this.id, receipt), timer(event.at, "log", this.id)];
  }

  #acknowledge({ seq, at }: Event, event: Digest, command: Digest): Promise<Acknowledgement> {
    const { signer } = this.services;
    return sign(signer, "acknowledgement", {
      hall: signer.id,
      mission: this.id,
      seq,
      event,
      command,
      at,
    });
  }

  /** Time never runs backwards within a mission, whatever this instance's clock says. */
  #time(): number {
    return Math.max(this.services.now(), this.chain.events.at(-1)?.at ?? 0);
  }
}

const RETRY = Symbol("retry");
