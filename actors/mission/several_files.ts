import { base64 } from "@scure/base";
import { unless } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import type { Digest } from "../../protocol/trust/digest.ts";
import { joined } from "../runtime/blobs.ts";
import type { Missions } from "./missions.ts";

/** Each file in base64, or `null` if it may not be read, is gone, or does not fit the answer. */
export async function readSeveral(
  missions: Missions,
  id: MissionId,
  digests: readonly Digest[],
): Promise<(string | null)[]> {
  const { files } = await missions.read(id);
  const visible = await missions.run(id, async () => {
    const found: Digest[] = [];
    for (const digest of digests) {
      await files.expectVisible(digest).then(
        () => found.push(digest),
        unless("not_found", "sealed"),
      );
    }
    return found;
  });
  const opened = await files.fileStore.openAll(visible);
  let room = LIMITS.downloadBytes;
  return await Promise.all(digests.map(async (digest) => {
    const file = opened.get(digest);
    if (!file || file.size > room) return null;
    room -= file.size;
    opened.delete(digest);
    const bytes = await joined(file);
    return bytes ? base64.encode(bytes) : null;
  }));
}
