import * as z from "zod";
import { inParallel } from "../../client/transport/in_parallel.ts";
import { howItEnded, Obstacle } from "../work/obstacle.ts";
import type { Suite } from "./suite.ts";
import type { Changes } from "./tree.ts";

/** Two runs show most flaky tests. A suite that takes less than this for both gets a third. */
const QUICK_MS = 6000;
const MESSAGE_CHARS = 500;

/** How each test does on the unpatched tree. */
export const Baseline = z.object({
  tests: z.array(z.object({
    id: z.string(),
    name: z.string(),
    status: z.enum(["pass", "fail", "skip", "flaky"]),
    file: z.string().optional(),
    message: z.string().optional(),
    unloaded: z.string().optional(),
  })),
  /** How long a run took. */
  ms: z.number(),
});
export type Baseline = z.infer<typeof Baseline>;
export type BaselineTest = Baseline["tests"][number];

/**
 * Runs the tests with no helper's work, and with `overlay` laid over the tree. One run is enough
 * where `thorough` is off: a failure that is blamed on a helper is tried on this tree again anyway.
 * Throws an `Obstacle` if no test is reported.
 */
export async function takeBaseline(
  suite: Suite,
  overlay: Changes,
  thorough: boolean,
): Promise<Baseline> {
  const tests = new Map<string, BaselineTest>();
  let totalMs = 0;
  let runs = 0;
  const runOnce = async (): Promise<void> => {
    const { results, process, ms } = await suite.run(overlay);
    if (results.length === 0) {
      const how = howItEnded(process, suite.timeoutMs);
      const tree = overlay.size > 0 ? "with the hidden tests" : "on the unpatched tree";
      throw new Obstacle(`${tree}, the command ${how} and reported no test.`, process);
    }
    const absent = new Set(tests.keys());
    for (const result of results) {
      absent.delete(result.id);
      const earlier = tests.get(result.id);
      const varies = runs > 0 && earlier?.status !== result.status;
      const message = result.message?.slice(-MESSAGE_CHARS);
      tests.set(result.id, { ...result, message, status: varies ? "flaky" : result.status });
    }
    for (const id of absent) tests.set(id, { ...tests.get(id)!, status: "flaky" });
    totalMs += ms;
    runs++;
  };
  // Runs that could meet at a port or a file would make sound tests look flaky.
  await inParallel(thorough ? [1, 2] : [1], suite.isIsolated ? 2 : 1, runOnce);
  if (thorough && totalMs < QUICK_MS) await runOnce();
  return { tests: [...tests.values()], ms: totalMs / runs };
}
