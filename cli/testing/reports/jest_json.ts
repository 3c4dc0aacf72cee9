import { stripVTControlCharacters } from "node:util";
import { z } from "zod";
import type { TestResult } from "../runners/test_runner.ts";
import { jsonLines } from "./json_lines.ts";
import { withMessage } from "./limits.ts";

const Report = z.object({
  testResults: z.array(z.object({
    name: z.string(),
    status: z.string(),
    message: z.string().optional(),
    assertionResults: z.array(z.object({
      ancestorTitles: z.array(z.string()),
      title: z.string(),
      status: z.string(),
      failing: z.boolean().optional(),
      failureMessages: z.array(z.string()).nullish(),
    })),
  })),
});

/** The tests of reports in Jest's JSON, which Vitest writes too. `fileOf` shortens a file's path. */
export function jestResults(reports: string, fileOf: (path: string) => string): TestResult[] {
  return jsonLines(reports, Report).flatMap(({ testResults }) => testResults).flatMap((suite) => {
    const file = fileOf(suite.name);
    const tests = suite.assertionResults.map((test): TestResult => ({
      id: [file, ...test.ancestorTitles.filter(Boolean), test.title].join(" > "),
      name: test.title,
      file,
      status: test.status === "failed"
        ? "fail"
        : test.status === "passed" && !test.failing
        ? "pass"
        : "skip",
      ...withMessage(stripVTControlCharacters(test.failureMessages?.[0] ?? "")),
    }));
    if (suite.status !== "failed" || tests.some(({ status }) => status === "fail")) return tests;
    const why = withMessage(stripVTControlCharacters(suite.message ?? ""));
    const rest = { id: file, name: file, file, unloaded: `${file} > `, ...why };
    return [...tests, { ...rest, status: "fail" as const }];
  });
}
