import { GuildError } from "../../protocol/errors.ts";
import { fromUtf8, utf8 } from "../../protocol/text/decode.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import type { Needs } from "../../protocol/versions.ts";
import type { Write } from "../runtime/commits.ts";
import { peek } from "../runtime/kv_file.ts";
import { type Store, unchanged } from "../runtime/store.ts";

/**
 * The newest format that this release reads. Format 2 has the keys of format 1, and may hold
 * missions of rules version 2. A store stays at 1 until it does, so an older release can open it.
 */
export const STORE_FORMAT = 2;
/** Holds the format in decimal digits, as plain bytes, which every runtime can read. */
export const FORMAT_KEY = ["format"];
/** Stands for the format until a restore has finished, so that no release opens half a store. */
export const RESTORING = "restoring";
export const IDENTITY_KEY = ["hall"];

export interface HallIdentity {
  readonly key: AgentId;
  readonly private: boolean;
}

/** Makes an empty store this hall's. One of a newer format, or another's, is refused unchanged. */
export function claimStore(store: Store, mine: HallIdentity): Promise<void> {
  return store.transact(async () => {
    const format = await store.get(FORMAT_KEY);
    formatOf(format.value);
    const stored = await store.get<HallIdentity>(IDENTITY_KEY).catch(explainUnreadable);
    if (stored.value) expectSameHall(stored.value, mine);
    const writes: Write[] = [];
    if (!format.value) writes.push(formatWrite(1));
    if (stored.value?.private !== mine.private) writes.push({ key: IDENTITY_KEY, value: mine });
    return { checks: [unchanged(format), unchanged(stored)], writes, result: undefined };
  });
}

/** What the commit of a post must write, so that no release opens a mission that it cannot read. */
export function formatWrites({ rulesVersion }: Needs): Write[] {
  return rulesVersion > 1 ? [formatWrite(STORE_FORMAT)] : [];
}

export function formatWrite(format: number): Write {
  return { key: FORMAT_KEY, value: utf8(String(format)) };
}

/** Refuses a file of a newer format before Deno KV opens it, which would itself write. */
export async function expectKnownFile(path: string): Promise<void> {
  // Whoever goes on to open a file that is absent or unreadable says what is wrong with it.
  formatOf(await peek(path, FORMAT_KEY).catch(() => undefined));
}

/** The format that a store's `FORMAT_KEY` names. Throws unless this release can open it. */
export function formatOf(stored: unknown): number {
  if (stored === null || stored === undefined) return 1;
  const text = stored instanceof Uint8Array ? fromUtf8(stored) : undefined;
  if (text === RESTORING) {
    throw new GuildError("wrong_state", "A restore into this store has not finished.", {
      next: "Wait for it or, if it was cut short, run guildhall restore again.",
    });
  }
  return knownFormat(Number(text));
}

export function knownFormat(format: number): number {
  if (format <= STORE_FORMAT) return format;
  const message = `This store has format ${format || "unknown"}, and this release of Guildhall ` +
    `reads only up to ${STORE_FORMAT}.`;
  throw new GuildError("wrong_state", message, {
    next: "Use the newer release that wrote it. Nothing was changed.",
  });
}

function explainUnreadable(error: unknown): never {
  if (!/deserialize/i.test(String(error))) throw error;
  throw new GuildError(
    "wrong_state",
    `Deno ${Deno.version.deno} cannot read this store's values.`,
    {
      next:
        "If a newer Deno wrote them, back the store up with that one, and run guildhall restore " +
        "with this one, into an empty store.",
    },
  );
}

function expectSameHall(stored: HallIdentity, mine: HallIdentity): void {
  if (stored.key !== mine.key) {
    throw new GuildError("wrong_hall", `This store belongs to the hall ${stored.key}.`, {
      where: "the hall's key",
      next: "Start with that hall's key, or with an empty store.",
    });
  }
  // One forgotten flag must not publish what was posted in private.
  if (stored.private && !mine.private) {
    throw new GuildError("invalid_input", "This store belongs to a private hall.", {
      next:
        "Start it with --private or GUILDHALL_PRIVATE=on. An open hall needs a store of its own.",
    });
  }
}
