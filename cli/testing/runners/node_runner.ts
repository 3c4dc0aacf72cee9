import { z } from "zod";
import { jsonLines } from "../reports/json_lines.ts";
import { MAX_MESSAGE_CHARS, MAX_REPORT_DEPTH, withMessage } from "../reports/limits.ts";
import { findCalls, fromCwd, joiningReports, withPrelude } from "./command.ts";
import { javascriptDecoys } from "./javascript_decoys.ts";
import { addingNodeOptions, keepNodeOptions, moduleUrl } from "./node_options.ts";
import type { RunPaths, TestResult, TestRunner } from "./test_runner.ts";

const Ended = z.object({
  names: z.array(z.string()).min(1).max(MAX_REPORT_DEPTH),
  file: z.string(),
  status: z.enum(["pass", "fail", "skip"]),
  kind: z.enum(["file", "suite", "test"]),
  failureType: z.string().optional(),
  message: z.string().optional(),
});

// Node's own TAP and JUnit name no file for a test that passes, so this reporter writes the report,
// once the run has ended. It runs in the parent process, where no code under test does.
function reporter(report: string): string {
  return `import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
export default async function* (events) {
  const names = [], lines = [], errors = {};
  for await (const { type, data } of events) {
    if (type === "test:start") names.splice(data.nesting, Infinity, data.name);
    if (type === "test:stderr") {
      const path = resolve(data.file);
      errors[path] = ((errors[path] ?? "") + data.message).slice(-${MAX_MESSAGE_CHARS});
    }
    if (type !== "test:pass" && type !== "test:fail") continue;
    const { error, type: kind = "test" } = data.details, file = data.file ?? data.name;
    const isFile = data.nesting === 0 && resolve(data.name) === resolve(file);
    const skipped = [data.skip, data.todo, data.expectFailure].some((it) => it || it === "");
    lines.push(JSON.stringify({
      names: [...names.slice(0, data.nesting), data.name], file, kind: isFile ? "file" : kind,
      status: skipped ? "skip" : type.slice(5), failureType: error?.failureType,
      message: error && String((isFile && errors[resolve(file)]) || error.message),
    }));
  }
  writeFileSync(${JSON.stringify(report)} + "." + process.pid, lines.join("\\n"));
}`;
}

export const nodeTest: TestRunner = {
  name: "node --test",

  invocation(typed, tree, paths) {
    const { calls, command } = findCalls(typed, tree, {
      starts: ([program, ...args]) => /^(node|tsx)$/.test(program!) && args.includes("--test"),
      edit: keepNodeOptions,
    });
    if (calls[0] === undefined) return undefined;
    const count = (flag: string): number =>
      calls[0]!.args.filter(({ text }) => text.split("=")[0] === flag).length;
    // Node pairs reporters with destinations in order, and wants as many of each.
    const toStdout = "--test-reporter-destination=stdout";
    const options = [
      `--test-reporter=${moduleUrl(reporter(paths.report))} ${toStdout}`,
      count("--test-reporter") === 0 ? "--test-reporter=spec" : "",
      count("--test-reporter-destination") === 0 ? toStdout : "",
    ].join(" ");
    return { command: withPrelude([joiningReports(paths), addingNodeOptions(options)], command) };
  },

  results: ({ report = "" }, paths) =>
    jsonLines(report, Ended).flatMap((ended) => resultOf(ended, paths)),

  decoys: (near, tree, token) => javascriptDecoys(near, tree, token, "node:test"),
};

function resultOf(ended: z.infer<typeof Ended>, paths: RunPaths): TestResult[] {
  const { kind, names, status } = ended;
  const file = fromCwd(ended.file.replace(/^file:\/\/.*/, (url) => decodeURI(url.slice(7))), paths);
  const id = kind === "file" ? file : [file, ...names].join(" > ");
  const name = kind === "file" ? file : names.at(-1)!;
  const result = { id, name, file, status, ...withMessage(status === "fail" && ended.message) };
  if (kind === "test") return [result];
  if (status === "fail" && ended.failureType !== "subtestsFailed") {
    return [{ ...result, unloaded: `${id} > ` }];
  }
  // Node calls a file that exits 0 without reporting any test a pass. It has shown nothing.
  return kind === "file" && status === "pass" ? [{ ...result, status: "skip" }] : [];
}
