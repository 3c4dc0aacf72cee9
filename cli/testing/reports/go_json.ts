import { z } from "zod";
import type { TestResult } from "../runners/test_runner.ts";
import { jsonLines } from "./json_lines.ts";
import { MAX_MESSAGE_CHARS, MAX_REPORT_CHARS, withMessage } from "./limits.ts";

const Event = z.object({
  Action: z.string(),
  Package: z.string().optional(),
  Test: z.string().optional(),
  Output: z.string().optional(),
  ImportPath: z.string().optional(),
  FailedBuild: z.string().optional(),
});

interface Package {
  readonly tests: Map<string, { status?: TestResult["status"]; output: string }>;
  output: string;
  panicked: boolean;
  /** The test that was last heard of, up to a panic. */
  last?: string;
}

/** The tests in the output of `go test -json`, as `PACKAGE.TestName`, of each package that ended. */
export function goResults(log: string): TestResult[] {
  if (log.length > MAX_REPORT_CHARS) return [];
  const results: TestResult[] = [];
  const running = new Map<string, Package>();
  const builds = new Map<string | undefined, string>();
  for (const event of jsonLines(log, Event)) {
    const { Action: action, Package: path, Test: name, Output: output = "" } = event;
    if (action === "build-output") {
      builds.set(event.ImportPath, extended(builds.get(event.ImportPath) ?? "", output));
    }
    if (path === undefined) continue;
    const pkg: Package = running.get(path) ?? { tests: new Map(), output: "", panicked: false };
    running.set(path, pkg);
    if (!pkg.panicked) pkg.last = name ?? pkg.last;
    // Another run without that test could take as long again.
    if (output.startsWith("panic: test timed out")) pkg.last = undefined;
    pkg.panicked ||= output.startsWith("panic: ");
    const isEnd = action === "pass" || action === "fail" || action === "skip";
    if (name !== undefined) {
      if (action === "run" && !pkg.tests.has(name)) pkg.tests.set(name, { output: "" });
      const test = pkg.tests.get(name);
      if (test === undefined) continue;
      if (!/^ *(===|---) /.test(output)) test.output = extended(test.output, output);
      // A failure stands, whatever a repeated run or the test's own output says afterwards.
      if (isEnd && test.status !== "fail") test.status = action;
    } else if (isEnd) {
      pkg.output = builds.get(event.FailedBuild) ?? pkg.output;
      for (const result of packageResults(path, pkg, action === "fail")) results.push(result);
      running.delete(path);
    } else pkg.output = extended(pkg.output, output);
  }
  // Before Go 1.24, a package that does not compile is reported in plain text.
  for (const [, path] of log.matchAll(/^FAIL\t(\S+) \[(?:build|setup) failed\]$/gm)) {
    results.push({ id: path!, name: path!, status: "fail", unloaded: `${path}.` });
  }
  return results;
}

function extended(text: string, more: string): string {
  return text.length < MAX_MESSAGE_CHARS ? text + more : text;
}

function packageResults(path: string, pkg: Package, failed: boolean): TestResult[] {
  const tests = [...pkg.tests].map(([name, { status = "fail", output }]): TestResult => ({
    id: `${path}.${name}`,
    name: name.split("/")[0]!,
    status,
    ...withMessage(status === "fail" && output),
  }));
  const stopped = pkg.panicked || [...pkg.tests.values()].some(({ status }) => !status);
  if (!failed || (!stopped && tests.some(({ status }) => status === "fail"))) return tests;
  // The package did not compile, or its process died before the remaining tests could run.
  const rest = { id: path, name: path, unloaded: `${path}.`, ...withMessage(pkg.output) };
  const culprit = `${path}.${pkg.last?.split("/")[0]}`;
  const marked = tests.map((test): TestResult => {
    if (test.id === culprit && stopped) return { ...test, crash: "caused" };
    const hasEnded = pkg.tests.get(test.id.slice(path.length + 1))!.status;
    return hasEnded ? test : { ...test, crash: "interrupted" };
  });
  return [...marked, { ...rest, status: "fail" }];
}
