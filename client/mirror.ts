import { GuildError, isRefusal, unless } from "../protocol/errors.ts";
import { eventsOf, type Hall } from "../protocol/manifest/hall.ts";
import type { Acknowledgement } from "../protocol/mission/acknowledgement.ts";
import { Chain, type Event } from "../protocol/mission/chain.ts";
import type { ReadFile } from "../protocol/mission/files.ts";
import type { FileRef, MissionId } from "../protocol/mission/names.ts";
import { readPosting } from "../protocol/mission/posting.ts";
import type { Posting } from "../protocol/mission/posting_schema.ts";
import { type Mission, nextDeadline } from "../protocol/mission/state.ts";
import { isReceipt, type Receipt, receiptOf } from "../protocol/receipt/receipt.ts";
import { digestOfFile, digestOfJson } from "../protocol/trust/digest.ts";
import type { AgentId } from "../protocol/trust/keys.ts";
import type { Envelope } from "../protocol/trust/signing.ts";
import { RolledBack } from "./rolled_back.ts";
import { fetchSeveral } from "./transport/fetch_several.ts";

/**
 * A client's own copy of a mission. It believes no summary: it verifies and decides every event
 * itself, and checks every file against its digest. What it signs comes from here.
 */
export class Mirror {
  readonly chain: Chain;
  /** Set once the hall is found to have lost some of the mission. */
  isRolledBack = false;
  #turn: Promise<unknown> = Promise.resolve();
  #posting: Posting | undefined;
  #brought: Event[] = [];

  constructor(
    private readonly hall: Hall,
    hallKey: AgentId,
    readonly id: MissionId,
    /** What the hall has acknowledged in this mission. The chain must hold all of it. */
    readonly kept: Acknowledgement[],
  ) {
    this.chain = new Chain(hallKey, id);
  }

  /** The mission as of the last `sync`. */
  get mission(): Mission {
    return this.chain.mission!;
  }

  readonly read: ReadFile = async (file) => {
    const { stage, terms } = this.mission;
    if (stage.phase !== "closed" && terms.sealed.some((each) => each.file.digest === file.digest)) {
      return undefined;
    }
    return await fetchFile(this.hall, this.id, file.digest).catch(unless("not_found"));
  };

  /** As many of `files` as can be had in bulk, by digest. `read` gives the rest. */
  readonly readMany = (files: readonly FileRef[]): Promise<ReadonlyMap<string, Uint8Array>> =>
    fetchSeveral(this.hall, this.id, files);

  async posting(): Promise<Posting> {
    return this.#posting ??= await readPosting(this.mission.terms, this.read);
  }

  /** The hall's receipt of a closed mission, which must be the one that this chain leads to. */
  async receipt(): Promise<{ envelope: Envelope; receipt: Receipt }> {
    const envelope = await this.hall.query("mission.receipt", { mission: this.id });
    await this.sync();
    const receipt = this.mission.stage.phase === "closed" && receiptOf(this.chain);
    if (receipt && await isReceipt(envelope, receipt)) return { envelope, receipt };
    throw badEvidence(`mission ${this.id}`, "The hall's receipt does not follow from its chain.");
  }

  /** `events` came with it. They wait for `reach`, so that a move never changes `mission` unasked. */
  remember(acknowledgement: Acknowledgement, events: Event[] = []): void {
    this.kept.push(acknowledgement);
    this.#brought = events;
  }

  /** Reads what is new. Throws `RolledBack` if the hall has lost what it acknowledged or showed. */
  async sync(): Promise<Mission> {
    const promised = [...this.kept];
    const { head } = this.chain;
    let holdsHead = !head;
    try {
      // The last known event is read again, since a hall that lost it would have nothing to add.
      for await (const event of eventsOf(this.hall, this.id, head?.seq ?? 0)) {
        if (holdsHead) await this.#take(event);
        else if (!(holdsHead = digestOfJson(event) === head!.hash)) break;
      }
    } catch (error) {
      if (!isRefusal(error, "not_found") || (!head && promised.length === 0)) throw error;
      holdsHead = !head;
    }
    const lost = promised.find(({ payload: { seq, event } }) =>
      this.chain.hashAt(seq) !== event || (!holdsHead && seq === head!.seq)
    );
    if (lost || !holdsHead) {
      this.isRolledBack = true;
      throw new RolledBack(
        this.id,
        lost?.payload.seq ?? head!.seq,
        lost ? "acknowledged" : "showed",
      );
    }
    if (!this.chain.mission) throw badEvidence(`mission ${this.id}`, "The hall sent no events.");
    return this.mission;
  }

  /** Brings the mission up to a command that was sent, with no request if its answer has enough. */
  async reach(
    { acknowledgement: { payload } }: { acknowledgement: Acknowledgement },
  ): Promise<Mission> {
    for (const event of this.#brought.splice(0)) await this.#take(event);
    return this.chain.hashAt(payload.seq) === payload.event ? this.mission : await this.sync();
  }

  /** Each event from position `from` on, once verified, until the mission closes or `signal`. */
  async *watch(from: number, signal: AbortSignal): AsyncIterable<Event> {
    while (from < this.chain.events.length) yield this.chain.events[from++]!;
    if (this.mission.stage.phase === "closed") return;
    try {
      // It starts one early, so that there is always a known event to compare.
      for await (const event of this.hall.watch(this.id, Math.max(0, from - 1), signal)) {
        await this.#take(event);
        if (digestOfJson(event) !== this.chain.hashAt(event.seq)) await this.sync();
        if (event.seq >= from) yield this.chain.events[event.seq]!;
      }
    } catch (error) {
      // Each of these may come of a chain that was rolled back, which is then the thing to say.
      if (isRefusal(error, "unknown_ancestor", "not_found", "bad_evidence")) await this.sync();
      throw error;
    }
    // So may a stream that has ended without the event that closes this copy.
    if (!signal.aborted && nextDeadline(this.mission) !== undefined) await this.sync();
  }

  /** Waits until `holds`, and says whether it does: the mission may close or `signal` abort first. */
  async until(holds: (mission: Mission) => boolean, signal: AbortSignal): Promise<boolean> {
    if (holds(this.mission)) return true;
    for await (const _ of this.watch(this.chain.events.length, signal)) {
      if (holds(this.mission)) return true;
    }
    return false;
  }

  // Several readers may bring the same event, so they take turns.
  #take(event: Event): Promise<void> {
    const taken = this.#turn.then(async () => {
      if (event.seq < this.chain.events.length) return;
      try {
        await this.chain.replay(event);
      } catch (error) {
        if (!(error instanceof GuildError)) throw error;
        const message = `The hall's record does not verify. ${error.message}`;
        throw badEvidence(`mission ${this.id}, event ${event.seq}`, message);
      }
    });
    this.#turn = taken.catch(() => {});
    return taken;
  }
}

/** A file of a mission, checked against its digest. */
export async function fetchFile(hall: Hall, mission: string, digest: string): Promise<Uint8Array> {
  const bytes = await hall.file(mission, digest);
  if (await digestOfFile(bytes) === digest) return bytes;
  throw badEvidence(digest, "The hall sent a file that does not match its digest.");
}

export function badEvidence(where: string, message: string): GuildError {
  return new GuildError("bad_evidence", message, {
    where,
    next: "Stop relying on this hall, keep your acknowledgements, and tell its operator.",
  });
}
