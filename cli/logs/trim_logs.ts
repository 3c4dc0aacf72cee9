import { basename, dirname, join } from "node:path";
import {
  ifGone,
  type LogLimits,
  namesIn,
  partPath,
  partsOf,
  runsIn,
  TRIMMED_FILE,
} from "./log_files.ts";

/** Removes a mission's oldest runs, until the rest are within its limit. */
export async function trimMission(folder: string, limits: LogLimits): Promise<void> {
  await trim(await runsIn(folder), limits.missionBytes, limits);
}

/** The same for the runs of all missions together. */
export async function trimAll(root: string, limits: LogLimits): Promise<void> {
  const runs: string[] = [];
  for (const mission of await namesIn(root, /^[a-z2-7]{20}$/)) {
    runs.push(...await runsIn(join(root, mission)));
  }
  await trim(runs.sort((a, b) => basename(a) < basename(b) ? -1 : 1), limits.allBytes, limits);
}

async function trim(oldestFirst: string[], mostBytes: number, limits: LogLimits): Promise<void> {
  let bytes = 0;
  for (const run of oldestFirst.toReversed()) {
    if (bytes <= mostBytes) bytes += Math.max(await sizeOf(run), limits.leastRunBytes);
    if (bytes <= mostBytes) continue;
    const mission = dirname(run);
    await Deno.remove(run, { recursive: true }).catch(ifGone);
    const marker = join(mission, TRIMMED_FILE);
    if ((await runsIn(mission)).length > 0) {
      await Deno.writeTextFile(marker, "", { mode: 0o600 }).catch(ifGone);
    } else {
      await Deno.remove(marker).catch(ifGone);
      // This fails if another process has just started a run there, and then the folder must stay.
      await Deno.remove(mission).catch(() => {});
    }
  }
}

async function sizeOf(run: string): Promise<number> {
  let bytes = 0;
  for (const part of await partsOf(run)) {
    bytes += (await Deno.stat(partPath(run, part)).catch(ifGone))?.size ?? 0;
  }
  return bytes;
}
