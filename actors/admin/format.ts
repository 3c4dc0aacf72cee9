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
const FORMAT_KEY = ["format"];
export const IDENTITY_KEY = ["hall"];

export interface HallIdentity {
  readonly key: AgentId;
  readonly private: boolean;
}

/** Makes an empty store this hall's. One of a newer format, or another's, is refused unchanged. */
export function claimStore(store: Store, mine: HallIdentity): Promise<void> {
  return store.transact(async () => {
    const format = await store.get(FORMAT_KEY);
    expectKnownFormat(format.value);
    const stored = await store.get<HallIdentity>(IDENTITY_KEY);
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

function formatWrite(format: number): Write {
  return { key: FORMAT_KEY, value: utf8(String(format)) };
}

/** Refuses a file of a newer format before Deno KV opens it, which would itself write. */
export async function expectKnownFile(path: string): Promise<void> {
  // Whoever goes on to open a file that is absent or unreadable says what is wrong with it.
  expectKnownFormat(await peek(path, FORMAT_KEY).catch(() => undefined));
}

function expectKnownFormat(stored: unknown): void {
  if (stored === null || stored === undefined) return;
  const format = stored instanceof Uint8Array ? Number(fromUtf8(stored)) : NaN;
  if (format <= STORE_FORMAT) return;
  const message = `This store has format ${format || "unknown"}, and this release of Guildhall ` +
    `reads only up to ${STORE_FORMAT}.`;
  throw new GuildError("wrong_state", message, {
    next: "Use the newer release that wrote it. Nothing was changed.",
  });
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
