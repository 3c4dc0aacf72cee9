// `deno task simulate`: runs many seeds, replays one, or searches the larger missions too.
import { Command, InvalidArgumentError, Option } from "commander";
import { Reach } from "./reach.ts";
import { search } from "./search.ts";
import { simulate } from "./simulate.ts";
import { LARGER_MISSIONS, SMALL_MISSIONS } from "./small_missions.ts";

const options = new Command("deno task simulate")
  .option("--seed <S>", "the first seed; alone, the only one", whole)
  .option("--seeds <N>", "how many seeds to run (default: 100)", whole)
  .addOption(
    new Option("--missions <N>", "instead, run seeds until this many missions have been played")
      .argParser(whole).conflicts("seeds"),
  )
  .option("--model", "use a model of KV, which is faster than the real one")
  .option("--trace", "print every storage call, request and fault")
  .addOption(
    new Option("--search", "visit every state of some missions instead")
      .conflicts(["seed", "seeds", "missions", "model", "trace"]),
  )
  .parse(Deno.args, { from: "user" }).opts();

const reach = new Reach();
try {
  const summary = options.search ? searchAll() : await simulateAll(options);
  console.log(`${reach}\n${summary}`);
} catch (error) {
  console.error(error.cause ?? error, `\n\n${error.message}`);
  Deno.exit(1);
}

function whole(text) {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number from 1 to 999999999.");
}

async function simulateAll({ seed, seeds = seed === undefined ? 100 : 1, missions, trace, model }) {
  const first = seed ?? 1;
  const show = (lines) => trace && console.log(lines.join("\n"));
  const played = () => reach.get("missions") ?? 0;
  const beganAt = performance.now();
  let next = first;
  for (; missions ? played() < missions : next < first + seeds; next++) {
    const lines = await simulate(next, reach, { model }).catch((error) => {
      show(error.trace ?? []);
      throw error;
    });
    show(lines);
  }
  const rate = (played() / (performance.now() - beganAt) * 1000).toFixed(1);
  return `Seeds that hold: ${
    next - first
  }, from ${first}. Missions: ${played()}, ${rate} a second.`;
}

function searchAll() {
  const missions = Object.entries({ ...SMALL_MISSIONS, ...LARGER_MISSIONS });
  for (const [name, mission] of missions) {
    console.error(`${name}: ${search(mission, reach)} states`);
  }
  return `Missions that hold: ${missions.length}.`;
}
