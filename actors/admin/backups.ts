import { base64 } from "@scure/base";
import { GuildError } from "../../protocol/errors.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import { EMPTY_TREE, headOf } from "../../protocol/trust/merkle.ts";
import { expectKnownFile, type HallIdentity, IDENTITY_KEY } from "./format.ts";
import { type Head, HEAD_KEY } from "../log/stored_log.ts";
import { recordAbsence } from "./outages.ts";
import { peek, snapshot } from "../runtime/kv_file.ts";
import { Store } from "../runtime/store.ts";

/** What a store's file holds. */
export interface SnapshotContents {
  readonly hall: AgentId;
  readonly private: boolean;
  readonly log: { readonly size: number; readonly root: string };
}

/** Copies a store's file, in use or not, as it is at one moment. */
export async function takeSnapshot(path: string, to: string): Promise<SnapshotContents> {
  await expectKnownFile(path);
  await snapshot(path, to).catch((error) => {
    if (error instanceof GuildError) throw error;
    throw new GuildError("invalid_input", `Cannot copy the store: ${error.message}`, {
      where: path,
      next: "Check that it is a hall's store, and that there is room for a copy.",
    });
  });
  const identity = await peek<HallIdentity>(to, IDENTITY_KEY).catch(() => undefined);
  if (!identity) {
    throw new GuildError("not_found", `No hall has used ${path}.`, {
      next: "Name a hall's store.",
    });
  }
  const { size, root } = headOf((await peek<Head>(to, HEAD_KEY))?.tree ?? EMPTY_TREE);
  return {
    hall: identity.key,
    private: identity.private,
    log: { size, root: base64.encode(root) },
  };
}

/**
 * Makes a store at `to` from a snapshot, which it uses up. The time since the hall was last up is
 * an outage in it, so that nobody defaults for want of a hall. Says how long that was.
 */
export async function reviveSnapshot(
  path: string,
  to: string,
  takenAt: number,
): Promise<SnapshotContents & { awayMs: number }> {
  await expectKnownFile(path);
  const store = new Store(await Deno.openKv(path));
  const awayMs = await recordAbsence(store, takenAt, Date.now()).finally(() => store.close());
  // Deno KV lets go of a file and its journal in its own time. A copy is whole, and nobody's.
  return { ...await takeSnapshot(path, to), awayMs };
}
