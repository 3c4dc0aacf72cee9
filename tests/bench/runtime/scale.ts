// Whether reads and start-up slow down as the store grows. A store is filled through the hall's own
// door: of each hundred missions one is done, eleven stay open, and the rest are cancelled. One
// helper did all that were done and fits all that are open, so its profile and offers grow too.
import { cp } from "node:fs/promises";
import { JOBS } from "../../../actors/checker/jobs.ts";
import { HallFolder } from "../../../cli/home/hall_folder.ts";
import { Agent } from "../../../client/agent.ts";
import { createHall } from "../../../main.ts";
import { addressOf } from "../../../protocol/manifest/openapi.ts";
import { QUERIES } from "../../../protocol/manifest/operations.ts";
import { signerFromSeed } from "../../../protocol/trust/keys.ts";
import { as, bind, GOOD, newSeed, NOTE_MISSION, post, submit } from "../../support/hall.ts";
import { inLanes, median, rounded, timeMs } from "./figures.ts";
import { hallProcess, ROOMY, scratchFolder } from "./processes.ts";

const FEW = 1000;
const MISSION = { ...NOTE_MISSION, time: { recruit: "30d" } };

export async function scale({ stored = 100_000 }) {
  await using small = await scratchFolder();
  await using large = await scratchFolder();
  const signers = [await signerFromSeed(newSeed()), await signerFromSeed(newSeed())];
  await fill(small.path, signers, 0, FEW);
  await cp(small.path, large.path, { recursive: true });
  await fill(large.path, signers, FEW, stored);
  const folders = [small.path, large.path];

  const figures = await reads(folders, signers[1].id);
  figures.startUp = await compare(9, async (side) => {
    const start = performance.now();
    await using ours = await hallProcess(folders[side]);
    await ours.hall.query("mission.list", {});
    return performance.now() - start;
  });
  return { scale: { stored, ...figures } };
}

async function reads(folders, helper) {
  await using few = await hallProcess(folders[0]);
  await using many = await hallProcess(folders[1]);
  const pages = {
    board: "/board",
    profile: `/profiles/${helper}`,
    wait: addressOf(QUERIES["agent.wait"], { agent: helper }),
  };
  const figures = {};
  for (const [name, path] of Object.entries(pages)) {
    figures[name] = await compare(301, (side) =>
      timeMs(async () => {
        const response = await fetch([few, many][side].url + path);
        const text = await response.text();
        if (!response.ok) throw new Error(`${path} was refused: ${text}`);
      }));
  }
  return figures;
}

async function compare(rounds, measure) {
  const times = [[], []];
  for (let round = 0; round < rounds; round++) {
    for (const side of round % 2 ? [1, 0] : [0, 1]) times[side].push(await measure(side));
  }
  const [fewMs, manyMs] = times.map(median);
  return { fewMs: rounded(fewMs), manyMs: rounded(manyMs), ratio: rounded(manyMs / fewMs) };
}

async function fill(data, signers, from, to) {
  const folder = new HallFolder(data);
  const running = await createHall({
    seed: await folder.ensureKey(),
    kv: folder.kv,
    party: "none",
    quotas: ROOMY,
    checker: { run: (job, given, read) => JOBS[job](given, read), close: () => Promise.resolve() },
  });
  const hall = running.instance.door("local");
  const [requester, helper] = await Promise.all(
    signers.map((signer) => Agent.connect({ hall, signer, via: "local" })),
  );
  await requester.enter("Requester", []);
  await helper.enter("Helper", ["writing"]);
  await inLanes(to - from, 32, async (index) => {
    const id = await post(requester, MISSION);
    if (index % 100 >= 12) await (await as(requester, id)).cancel();
    else if (index % 100 === 0) {
      await bind(id, requester, helper);
      await submit(helper, id, "writer", GOOD);
    }
  });
  await running.instance.settle();
  await running.close();
}
