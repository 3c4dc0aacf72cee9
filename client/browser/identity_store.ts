import type { Profile } from "../../protocol/manifest/agent.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import type { Keeper } from "../agent.ts";

/** The agent of this browser profile, which every tab of the hall shares. */
export interface Identity {
  readonly id: AgentId;
  /** Non-extractable: a page can sign with it, and nothing can read it. */
  readonly privateKey: CryptoKey;
  readonly publicKey: Uint8Array;
  /** The hall's key, pinned when this one was made. */
  readonly hall: AgentId;
  /** As the hall last gave it. Absent until the agent has entered. */
  readonly profile?: Profile;
}

const [IDENTITY, ACKNOWLEDGEMENTS] = ["identity", "acknowledgements"];
const SELF = "self";

export function readIdentity(): Promise<Identity | undefined> {
  return transact("readonly", (identity) => identity.get(SELF));
}

/** Changes the identity in one transaction, so that two tabs cannot each make a key. */
export async function changeIdentity(
  change: (present: Identity | undefined) => Identity | undefined,
): Promise<Identity | undefined> {
  let changed: Identity | undefined;
  await transact("readwrite", (identity) => {
    const reading = identity.get(SELF);
    reading.onsuccess = () => {
      changed = change(reading.result);
      if (changed) identity.put(changed, SELF);
    };
    return reading;
  });
  return changed;
}

export async function forgetIdentity(): Promise<void> {
  await transact("readwrite", (identity, kept) => (kept.clear(), identity.clear()));
}

export const keeper: Keeper = {
  async keep(acknowledgement): Promise<void> {
    const { mission, seq, event } = acknowledgement.payload;
    await transact("readwrite", (_, kept) => kept.put(acknowledgement, [mission, seq, event]));
  },
  kept: (mission) =>
    transact("readonly", (_, kept) => kept.getAll(IDBKeyRange.bound([mission], [mission, []]))),
};

/** Gives a request's result once its transaction is durable. */
function transact<T>(
  mode: IDBTransactionMode,
  ask: (identity: IDBObjectStore, kept: IDBObjectStore) => IDBRequest<T>,
): Promise<T> {
  const stores = [IDENTITY, ACKNOWLEDGEMENTS];
  return new Promise<IDBDatabase>((resolve, reject) => {
    const opening = indexedDB.open("guildhall", 1);
    opening.onupgradeneeded = () => stores.map((name) => opening.result.createObjectStore(name));
    opening.onsuccess = () => resolve(opening.result);
    opening.onerror = () => reject(opening.error);
  }).then((database) =>
    new Promise((resolve, reject) => {
      const work = database.transaction(stores, mode, { durability: "strict" });
      const request = ask(work.objectStore(IDENTITY), work.objectStore(ACKNOWLEDGEMENTS));
      work.oncomplete = () => resolve(request.result);
      work.onabort = () => reject(work.error);
      database.close();
    })
  );
}
