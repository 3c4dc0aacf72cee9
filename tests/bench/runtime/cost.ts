// The hall's processor time for a whole mission, beside the first release's. They take turns.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { unpackRelease } from "../../compat/builds.ts";
import { inLanes, median, percentile, rounded } from "./figures.ts";
import { carryOut, partiesAt } from "./missions.ts";
import { hallProcess, scratchFolder, usageOf } from "./processes.ts";

const MISSIONS_A_ROUND = 192;
const WARM_UP_ROUNDS = 2;

export async function cost({ quick }) {
  await using scratch = await scratchFolder();
  const at = (name) => join(scratch.path, name);
  await unpackRelease(at("source"));
  const { QUOTAS } = await import(pathToFileURL(at("source/actors/quotas.ts")).href);
  await using released = await hallProcess(at("released"), { root: at("source"), quotas: QUOTAS });
  await using ours = await hallProcess(at("ours"));
  const sides = [];
  for (const { hall, pid } of [released, ours]) {
    sides.push({ pid, parties: await partiesAt(hall), cpuMsEach: [] });
  }
  for (let round = -WARM_UP_ROUNDS; round < (quick ? 3 : 12); round++) {
    for (const { pid, parties, cpuMsEach } of round % 2 ? sides.toReversed() : sides) {
      const { cpuMs } = usageOf(pid);
      await inLanes(MISSIONS_A_ROUND, parties.length, (_, lane) => carryOut(parties[lane], false));
      if (round >= 0) cpuMsEach.push((usageOf(pid).cpuMs - cpuMs) / MISSIONS_A_ROUND);
    }
  }
  const [before, now] = sides.map(({ cpuMsEach }) => cpuMsEach);
  const ratios = now.map((ms, round) => rounded(ms / before[round]));
  return {
    missionCpuMs: {
      hall: rounded(median(now), 1),
      released: rounded(median(before), 1),
      ratio: median(ratios),
      ratioQuartiles: [percentile(ratios, 0.25), percentile(ratios, 0.75)],
    },
  };
}
