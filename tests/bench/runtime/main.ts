// `deno task bench`. docs/benchmarks.md gives the method and the figures.
import { Argument, Command, InvalidArgumentError } from "commander";
import { audit } from "./audit.ts";
import { commands } from "./commands.ts";
import { cost } from "./cost.ts";
import { missions } from "./missions.ts";
import { scale } from "./scale.ts";
import { idle, wake } from "./waiting.ts";

const BENCHMARKS = { audit, commands, wake, idle, cost, missions, scale };

function count(text) {
  if (/^[1-9]\d{2,5}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number from 100 to 999999.");
}

const program = new Command("deno task bench")
  .addArgument(new Argument("[names...]", "default: all").choices(Object.keys(BENCHMARKS)))
  .option("--quick", "only the commands a second, in fewer rounds")
  .option("--json", "print one JSON document")
  .option("--missions <n>", "how many missions `missions` runs (default: 10000)", count)
  .option("--stored <n>", "how many missions `scale` stores (default: 100000)", count)
  .parse(Deno.args, { from: "user" });
const options = program.opts();
const names = program.args.length > 0
  ? program.args
  : options.quick
  ? ["commands"]
  : Object.keys(BENCHMARKS);

const figures = {};
for (const name of names) {
  console.error(`Measuring: ${name}`);
  const found = await BENCHMARKS[name](options);
  Object.assign(figures, found);
  if (!options.json) console.log(Deno.inspect(found, { depth: 4, colors: !Deno.noColor }));
}
if (options.json) console.log(JSON.stringify(figures));
