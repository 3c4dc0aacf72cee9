import { base64 } from "@scure/base";
import { GuildError } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { Hall } from "../../protocol/manifest/hall.ts";
import type { FileRef } from "../../protocol/mission/names.ts";
import { digestOf } from "../../protocol/trust/digest.ts";
import { inParallel } from "./in_parallel.ts";

const REQUESTS_AT_ONCE = 4;

/**
 * Those of `files` that the hall gives several at a time, by their digests, which were checked. The
 * caller asks for the others one by one: that works at every hall, and tells what is wrong.
 */
export async function fetchSeveral(
  hall: Hall,
  mission: string,
  files: readonly FileRef[],
): Promise<Map<string, Uint8Array>> {
  const found = new Map<string, Uint8Array>();
  await inParallel(runsOf(files), REQUESTS_AT_ONCE, async (run) => {
    const { contents } = await hall.query("file.several", { mission, digests: run.join(",") });
    for (const bytes of contents.flatMap((text) => text === null ? [] : decoded(text))) {
      const digest = digestOf(bytes);
      if (run.includes(digest)) found.set(digest, bytes);
    }
  }).catch((error) => {
    if (!(error instanceof GuildError)) throw error;
  });
  return found;
}

/** The distinct digests, in runs that each fit one answer. A lone file gains nothing by it. */
function runsOf(files: readonly FileRef[]): string[][] {
  const runs: string[][] = [];
  let room = -1;
  for (const [digest, size] of new Map(files.map(({ digest, size }) => [digest, size]))) {
    if (size > room || runs.at(-1)!.length === LIMITS.downloadFiles) {
      runs.push([]);
      room = LIMITS.downloadBytes;
    }
    runs.at(-1)!.push(digest);
    room -= size;
  }
  return runs.filter((run) => run.length > 1);
}

function decoded(text: string): Uint8Array[] {
  try {
    return [base64.decode(text)];
  } catch {
    return [];
  }
}
