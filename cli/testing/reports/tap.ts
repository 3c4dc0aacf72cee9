import { Parser, type Result } from "tap-parser";
import type { TestResult } from "../runners/test_runner.ts";
import { MAX_REPORT_CHARS, MAX_REPORT_DEPTH, withMessage } from "./limits.ts";

const TAP_LINE = /^( *)(?:(?:not )?ok(?: |$)|1\.\.\d+(?: |$)|# Subtest\b|Bail out!)/;
const REASON = /^ +(?:message|error): +['"]?([^|>].*?)['"]?$/;
const SPACES_A_LEVEL = 4;

/**
 * The tests of the TAP streams in `log`, with their subtests. None if a stream bails out or does
 * not keep to its plan, since it was then cut short or something else wrote into it.
 */
export function tapResults(log: string): TestResult[] {
  if (log.length > MAX_REPORT_CHARS) return [];
  const results: TestResult[] = [];
  for (const stream of log.split(/^TAP version \d+\r?$/m)) {
    const lines = tapLines(stream);
    if (lines === undefined) return [];
    if (lines.length === 0) continue;
    const parser = new Parser();
    const found = collect(parser);
    parser.end(lines.join("\n") + "\n");
    // The parser passes over results that follow a closing plan, so they are counted here.
    const count = lines.filter((line) => /^(not )?ok/.test(line)).length;
    if (parser.bailedOut || count !== parser.planEnd || count !== parser.count) return [];
    for (const result of found) results.push(result);
  }
  return results;
}

/** Leaves out other text, and all YAML but a one-line reason: nothing hostile reaches its parser. */
function tapLines(stream: string): string[] | undefined {
  const kept: string[] = [];
  let yaml: { indent: string; reason?: string } | undefined;
  let afterTest = false;
  for (const line of stream.split(/\r?\n/)) {
    if (yaml && line === `${yaml.indent}...`) {
      const { indent, reason } = yaml;
      if (reason) kept.push(`${indent}---`, `${indent}message: ${JSON.stringify(reason)}`, line);
      yaml = undefined;
    } else if (yaml && (line === "" || line.startsWith(yaml.indent))) {
      yaml.reason ??= REASON.exec(line.slice(0, 500))?.[1];
    } else {
      yaml = afterTest && /^ +---$/.test(line) ? { indent: line.slice(0, -3) } : undefined;
      const indent = TAP_LINE.exec(line)?.[1]?.length;
      afterTest = indent !== undefined;
      if (indent === undefined || indent % SPACES_A_LEVEL !== 0) continue;
      if (indent > MAX_REPORT_DEPTH * SPACES_A_LEVEL) return undefined;
      kept.push(line);
    }
  }
  return kept;
}

/** Fills as `parser` reads. Subtests come first, and are named by the line that closes them. */
function collect(parser: Parser): TestResult[] {
  const results: TestResult[] = [];
  let subtests: TestResult[] = [];
  parser.on("child", (child: Parser) => subtests = collect(child));
  parser.on("assert", (point: Result) => {
    const name = point.name || `test ${point.id}`;
    const status = point.skip || point.todo ? "skip" : point.ok ? "pass" : "fail";
    for (const test of subtests) results.push({ ...test, id: `${name} > ${test.id}` });
    subtests = [];
    results.push({ id: name, name, status, ...withMessage(point.diag?.message) });
  });
  return results;
}
