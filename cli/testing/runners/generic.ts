import { goResults } from "../reports/go_json.ts";
import { junitResults } from "../reports/junit.ts";
import { tapResults } from "../reports/tap.ts";
import { fromCwd } from "./command.ts";
import type { TestRunner } from "./test_runner.ts";

/** Any command that reports by itself: in JUnit at `$GUILDHALL_REPORT`, or in Go's JSON or TAP. */
export const generic: TestRunner = {
  name: "generic",
  invocation: (command) => ({ command }),
  results({ report, log }, paths) {
    const go = report ? [] : goResults(log);
    const results = report ? junitResults(report) : go.length > 0 ? go : tapResults(log);
    return results.map((test) => ({
      ...test,
      id: test.id.replaceAll(`${paths.cwd}/`, ""),
      ...(test.file ? { file: fromCwd(test.file, paths) } : {}),
    }));
  },
};
