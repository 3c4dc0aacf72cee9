import assert from "node:assert/strict";
import { format } from "node:util";
import { reporter } from "./reports.ts";
import { busy } from "./store.ts";

Deno.test("each cause is logged once a minute, with how often it came in between", () => {
  const [clock, lines] = [{ now: 0 }, []];
  const report = reporter(() => clock.now, (...parts) => lines.push(format(...parts)));
  for (let n = 0; n < 100; n++) report(n % 2 ? "full" : busy("Not now.", "full"), `Call ${n}`);
  report("damaged", "A read");
  clock.now = 60_000;
  report("full", "The heartbeat");
  assert.deepEqual(lines, [
    "Call 0 failed: full",
    "A read failed: damaged",
    "The heartbeat failed (and 99 more of this cause since its last line): full",
  ]);
});
