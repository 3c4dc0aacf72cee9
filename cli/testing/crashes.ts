import type { TestResult } from "./runners/test_runner.ts";

const MAX_RERUNS = 8;

/**
 * `results`, with those of the tests that a crash kept from running. `without` runs the tests again
 * but for those that crashed, and gives `undefined` if that run did not end. A test's first result
 * stands, so a crash earns it no second chance.
 */
export async function pastCrashes(
  results: readonly TestResult[],
  without: (crashed: readonly TestResult[]) => Promise<readonly TestResult[] | undefined>,
): Promise<readonly TestResult[]> {
  let reruns = 0;
  for (const { id, unloaded } of results.filter((result) => result.unloaded !== undefined)) {
    const isInside = (test: TestResult): boolean => test.id === id || test.id.startsWith(unloaded!);
    for (let leftOut = 0; reruns < MAX_RERUNS; reruns++) {
      const crashed = results.filter((test) => isInside(test) && test.crash === "caused");
      if (crashed.length === leftOut) break;
      leftOut = crashed.length;
      const later = (await without(crashed))?.filter(isInside);
      if (!later) return results;
      const ranLater = new Set(later.map((test) => test.id));
      const standing = results.filter((test) =>
        test.id !== id && !(test.crash === "interrupted" && ranLater.has(test.id))
      );
      const stands = new Set(standing.map((test) => test.id));
      results = [...standing, ...later.filter((test) => !stands.has(test.id))];
    }
  }
  return results;
}
