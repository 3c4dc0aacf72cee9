import type { MissionId } from "../protocol/mission/names.ts";
import type { Actors } from "./assemble.ts";
import { titleKey } from "./board.ts";
import { INDEXES, indexesOf } from "./mission/indexes.ts";
import { chainIds } from "./runtime/chains.ts";
import { packed, type Write } from "./runtime/commits.ts";
import type { Store } from "./runtime/store.ts";

/** Deletes the missions' indexes, and writes them again from the chains. Gives how many it read. */
export async function rebuildIndexes({ context: { store }, missions }: Actors): Promise<number> {
  for (const index of [...INDEXES, "title"]) await clear(store, index, () => true);
  await clear(store, "timer", ([, , kind]) => kind === "deadline" || kind === "check");
  let count = 0;
  for await (const id of chainIds(store)) {
    const { chain, files } = await missions.read(id as MissionId);
    const isRemoved = !await files.shelf.has(chain.mission!.terms.posting.digest);
    const title = isRemoved ? undefined : (await files.posting()).title;
    await write(store, [{ key: titleKey(chain.id), value: title }, ...indexesOf(chain.mission!)]);
    count++;
  }
  return count;
}

async function clear(
  store: Store,
  index: string,
  goes: (key: Deno.KvKey) => boolean,
): Promise<void> {
  const deletes: Write[] = [];
  for await (const { key } of store.list({ prefix: [index] })) {
    if (goes(key) && deletes.push({ key }) === 200) await write(store, deletes.splice(0));
  }
  await write(store, deletes);
}

async function write(store: Store, all: readonly Write[]): Promise<void> {
  for (const writes of packed(all.map((each) => [each]))) await store.commit({ writes });
}
