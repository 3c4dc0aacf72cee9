// Runs real `guildhall serve` processes on loopback under faults, and prints what it saw.
import { Argument, Command, InvalidArgumentError } from "commander";
import { hasBubblewrap } from "../support/sandbox.ts";
import { damage } from "./damage.ts";
import { hasDenokv, NO_DENOKV, threeOnDenokv } from "./denokv.ts";
import { drain } from "./drain.ts";
import { fullDisk } from "./full_disk.ts";
import { guests } from "./guests.ts";
import { oneFile } from "./instances.ts";
import { kills } from "./kills.ts";
import { move } from "./move.ts";
import { overload } from "./overload.ts";

const FILE_BYTES = 16_000_000;
const DRAIN_MS = 5000;

const CHECKS = {
  kill: ({ rounds }) => kills({ rounds, progress: console.error }),
  disk() {
    if (!hasBubblewrap) throw "There is no working bubblewrap, which makes the small disk.";
    return fullDisk({ idleMs: 10_000 });
  },
  file: () => oneFile({ commands: 2000 }),
  async denokv() {
    if (!await hasDenokv()) throw NO_DENOKV;
    return await threeOnDenokv({ commands: 150, idleMs: 10_000 });
  },
  async move() {
    if (!await hasDenokv()) throw NO_DENOKV;
    return await move({ commands: 150 });
  },
  overload: ({ scale }) => overload({ scale, quotas: true, fileBytes: FILE_BYTES }),
  "overload-no-quotas": ({ scale }) => overload({ scale, quotas: false, fileBytes: FILE_BYTES }),
  damage,
  guests: ({ scale }) => guests({ missions: 6 * scale }),
  async drain() {
    const report = await drain({ signals: ["SIGINT", "SIGTERM"], fileBytes: FILE_BYTES });
    if (Math.max(report["SIGINT ms"], report["SIGTERM ms"]) <= DRAIN_MS) return report;
    throw `It took over ${DRAIN_MS} ms: ${JSON.stringify(report)}`;
  },
};

function count(text) {
  if (/^[1-9]\d{0,3}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number from 1 to 9999.");
}

await new Command("deno task faults")
  .addArgument(new Argument("[checks...]", "default: all").choices(Object.keys(CHECKS)))
  .option("--rounds <n>", "how often `kill` kills the hall", count, 100)
  .option(
    "--scale <n>",
    "how large the floods of `overload` and the runs of `guests` are",
    count,
    10,
  )
  .action(async (names, options) => {
    for (const name of names.length > 0 ? names : Object.keys(CHECKS)) {
      const began = performance.now();
      try {
        const report = await CHECKS[name](options);
        const seconds = Math.round((performance.now() - began) / 1000);
        console.log(`${name}: passed in ${seconds} s`, report);
      } catch (error) {
        console.error(`${name}: failed.`, error);
        Deno.exitCode = 1;
      }
    }
  })
  .parseAsync(Deno.args, { from: "user" });
