import assert from "node:assert/strict";
import { Logger } from "./logger.ts";
import { reporter } from "./reports.ts";
import { busy } from "./store.ts";

Deno.test("each cause is logged once a minute, with how often it came in between", () => {
  const [clock, lines] = [{ now: 0 }, []];
  const logger = new Logger({ format: "json", write: (line) => lines.push(JSON.parse(line)) });
  const report = reporter(() => clock.now, logger);
  for (let n = 0; n < 100; n++) report(n % 2 ? "full" : busy("Not now.", "full"), `Call ${n}`);
  report("damaged", "A read");
  clock.now = 60_000;
  report("full", "The heartbeat");
  assert.deepEqual(lines.map(({ message, error, repeats }) => [message, error, repeats]), [
    ["Call 0 failed", "full", undefined],
    ["A read failed", "damaged", undefined],
    ["The heartbeat failed", "full", 99],
  ]);
});
