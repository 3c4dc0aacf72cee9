import { invalid } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { Outage } from "../../protocol/mission/commands/outage.ts";
import { formatDuration } from "../../protocol/text/duration.ts";
import type { Context } from "../context.ts";
import type { Write } from "../runtime/commits.ts";
import type { Logger } from "../runtime/logger.ts";
import { type Store, unavailable, unchanged } from "../runtime/store.ts";
import { timer } from "../runtime/timers.ts";

export const HEARTBEAT_MS = 1000;
/** A silence of the heartbeat that counts as an outage. */
const GAP_MS = 3 * HEARTBEAT_MS;
/** An instance that has run all along is only busy, unless its heartbeat is this late. */
const BUSY_GAP_MS = 30_000;
/** A heartbeat that is this far ahead is not that of an instance with a slightly fast clock. */
const FUTURE_MS = 30_000;
/** Ends the key of an outage that an instance saw for itself, and that nobody declared. */
const GAP = "gap";
/** How long a gap that no mission can make up for is taken for a wrong clock. */
const DOUBT_MS = 86_400_000;
const HEARTBEAT_KEY = ["heartbeat"];

/** The times when the hall was away: derived from its heartbeat, or declared by its operator. */
export class Outages {
  /** Hears that the store holds times that are yet to come, as its clock was ahead before. */
  onSetBack: () => void = () => {};
  #beatAt = -Infinity;
  #beating: Promise<void> | undefined;
  /** Whether this instance has stored a beat, and has not failed to since. */
  #isSound = false;
  /** The times that the clock has skipped, until they are stored. */
  readonly #skipped: Outage[] = [];
  /** A heartbeat from the future, and when it was first seen. */
  #future: { beat: number; seenAt: number } | undefined;

  /** Without a `heartbeat`, as where idle instances stop, a silence means nothing. */
  constructor(
    private readonly context: Context,
    private readonly heartbeat: boolean,
    private readonly logger: Logger,
  ) {
    context.clock.onFollow = (from, to) => {
      if (to < from) this.onSetBack();
      else if (!heartbeat) this.#skipped.push({ from, to });
    };
  }

  /** Shows that some instance is up, and records the gap if none was. */
  async beat(): Promise<void> {
    const asked = this.context.now();
    const isDue = (): boolean =>
      this.heartbeat ? Math.abs(asked - this.#beatAt) >= HEARTBEAT_MS / 2 : !!this.#skipped[0];
    // Beats at once would only conflict. One that is under way may have begun before a gap.
    if (isDue()) await this.#beating;
    if (!isDue()) return;
    await (this.#beating ??= (this.heartbeat ? this.#storeBeat() : this.#storeSkipped())
      .finally(() => this.#beating = undefined));
  }

  async #storeSkipped(): Promise<void> {
    const { length } = this.#skipped;
    await this.context.store.commit({ writes: this.#skipped.flatMap(recordedGap) });
    this.#skipped.splice(0, length);
  }

  async #storeBeat(): Promise<void> {
    const { store, clock, now } = this.context;
    using _reading = clock.keepReading(BUSY_GAP_MS);
    const wasSound = this.#isSound;
    this.#isSound = false;
    const { from, to, isSetBack } = await store.transact(async () => {
      const last = await store.get<number>(HEARTBEAT_KEY);
      const [from, to] = [last.value ?? now(), now()];
      const isSetBack = this.#isLeftOver(from, to);
      const gapMs = wasSound && clock.resumedAt <= from ? BUSY_GAP_MS : GAP_MS;
      const writes = to < from && !isSetBack ? [] : [
        { key: HEARTBEAT_KEY, value: to },
        ...to - from > gapMs ? recordedGap({ from, to }) : [],
        ...isSetBack ? await this.#withoutSkipped(to, from) : [],
      ];
      return { checks: [unchanged(last)], writes, result: { from, to, isSetBack } };
    });
    [this.#beatAt, this.#isSound] = [to, true];
    if (isSetBack) this.onSetBack();
    if (!isSetBack && to - from <= LIMITS.outageMs) return;
    const message = isSetBack
      ? `The clock is ${formatDuration(from - to, 2)} behind the hall's last heartbeat`
      : `The clock is ${formatDuration(to - from, 2)} past the hall's last heartbeat. ` +
        (isTooLong({ from, to })
          ? `Deadlines move by ${formatDuration(LIMITS.missionOutageMs)} at most, so missions ` +
            `that need more stand still for ${
              formatDuration(DOUBT_MS)
            }: if the clock is wrong, set it`
          : "That counts as an outage");
    this.logger.log("error", "clock", message, { aheadMs: to - from });
  }

  /** Whether `beat` lies in the future and no instance renews it. Until it goes, no gap is seen. */
  #isLeftOver(beat: number, now: number): boolean {
    if (beat - now < FUTURE_MS) return false;
    if (this.#future?.beat !== beat) this.#future = { beat, seenAt: now };
    return now - this.#future.seenAt >= GAP_MS;
  }

  /**
   * Deletes the outages that ended between `now` and `beat`, which would move new deadlines. Of a
   * gap that began before `now`, that much has truly passed, and stays.
   */
  async #withoutSkipped(now: number, beat: number): Promise<Write[]> {
    const range = { start: ["outage", now], end: ["outage", beat + 1] };
    const entries = await this.context.store.page<Outage>(range, { limit: 100 });
    return entries.flatMap(({ key, value: { from } }) => [
      { key },
      ...key[3] === GAP && from < now ? recordedGap({ from, to: now }) : [],
    ]);
  }

  async declare(outage: Outage): Promise<Outage> {
    const lengthMs = outage.to - outage.from;
    if (lengthMs <= 0 || lengthMs > LIMITS.outageMs) {
      const message = `must be after "from", by ${formatDuration(LIMITS.outageMs)} at most`;
      throw invalid("The outage", [{ where: "to", message }]);
    }
    await this.context.store.commit({ writes: recorded(outage) });
    return outage;
  }

  /**
   * The outages that end after `time`, in order, each short enough to count in full. A gap that
   * ended by `now` is among them. Throws `busy` while a gap since `time` is in doubt, unless it ended
   * before `savedUntil`, the latest that the caller's deadline can be moved to.
   */
  async after(time: number, now: number, savedUntil = -Infinity): Promise<Outage[]> {
    await this.beat();
    const latest = now + FUTURE_MS;
    const entries = await Array.fromAsync(
      this.context.store.list<Outage>({ prefix: ["outage"], start: ["outage", time] }),
    );
    // Nothing that is signed can be taken back, so the clock first gets time to be put right.
    const isInDoubt = ({ key, value }: Deno.KvEntry<Outage>): boolean =>
      key[3] === GAP && isTooLong(value) && now < value.to + DOUBT_MS &&
      time < value.to && savedUntil <= Math.max(now, value.to);
    if (entries.some(isInDoubt)) {
      throw unavailable("The hall's clock may be wrong, so this mission stands still.", undefined);
    }
    // Another instance has followed a jump that this one has yet to. Were its gap credited now, a
    // deadline that is set here meanwhile would get none of it, and pass at once over there.
    const isEarly = ({ key, value }: Deno.KvEntry<Outage>): boolean =>
      key[3] === GAP && value.to > latest;
    return entries.filter((entry) => !isEarly(entry)).flatMap(({ value }) => piecesOf(value))
      .sort((a, b) => a.from - b.from);
  }
}

function isTooLong({ from, to }: Outage): boolean {
  return to - from > LIMITS.missionOutageMs;
}

/** The rules cap each outage, so a long one is several. The last takes all that cannot count. */
function piecesOf({ from, to }: Outage): Outage[] {
  const count = Math.ceil(Math.min(to - from, LIMITS.missionOutageMs) / LIMITS.outageMs);
  return Array.from({ length: count }, (_, index) => {
    const start = from + index * LIMITS.outageMs;
    return { from: start, to: index === count - 1 ? to : start + LIMITS.outageMs };
  });
}

/**
 * Records that the hall of a copied store has been away since its last heartbeat, or else since
 * `copiedAt`, and says for how long. Its operator is at hand, so the time is not in doubt.
 */
export async function recordAbsence(store: Store, copiedAt: number, now: number): Promise<number> {
  const since = (await store.get<number>(HEARTBEAT_KEY)).value ?? copiedAt;
  const end = Math.min(now, since + LIMITS.missionOutageMs);
  const outages = piecesOf({ from: since, to: end }).flatMap((piece) => recorded(piece));
  await store.commit({ writes: [{ key: HEARTBEAT_KEY, value: now }, ...outages] });
  return Math.max(0, now - since);
}

/** The writes that put an outage on the record. */
export function recorded(outage: Outage, ...marks: string[]): Write[] {
  const { from, to } = outage;
  return [
    { key: ["outage", to, from, ...marks], value: outage },
    timer(from, "outage", String(to)),
  ];
}

function recordedGap(outage: Outage): Write[] {
  return recorded(outage, GAP);
}
