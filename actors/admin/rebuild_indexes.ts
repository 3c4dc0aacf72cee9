import type { MissionId } from "../../protocol/mission/names.ts";
import type { Actors } from "../assemble.ts";
import { titleKey } from "../mission/board.ts";
import { INDEXES, indexesOf } from "../mission/indexes.ts";
import { chainIds } from "../runtime/chains.ts";

/** Deletes the missions' indexes, and writes them again from the chains. Gives how many it read. */
export async function rebuildIndexes({ context: { store }, missions }: Actors): Promise<number> {
  for (const index of [...INDEXES, "title"]) await store.clear([index]);
  await store.clear(
    ["timer"],
    ([, , kind]) => ["deadline", "check", "alive", "unsigned"].includes(kind as string),
  );
  let count = 0;
  for await (const id of chainIds(store)) {
    const { chain, files } = await missions.read(id as MissionId);
    const isRemoved = !await files.fileStore.has(chain.mission!.terms.posting.digest);
    const title = isRemoved ? undefined : (await files.posting()).title;
    await store.writeAll([{ key: titleKey(chain.id), value: title }, ...indexesOf(chain.mission!)]);
    count++;
  }
  return count;
}
