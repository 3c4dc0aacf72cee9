import { SaxesParser } from "saxes";
import type { TestResult } from "../runners/test_runner.ts";
import { MAX_MESSAGE_CHARS, MAX_REPORT_CHARS, MAX_REPORT_DEPTH, withMessage } from "./limits.ts";

/** A `<testcase>`. What its names mean depends on who wrote it. */
export interface JunitCase {
  readonly suites: readonly string[];
  readonly classname: string;
  readonly name: string;
  readonly file?: string;
  status: TestResult["status"];
  /** The failure's `message` attribute, and the end of its text. */
  summary: string;
  detail: string;
}

/**
 * The cases of one JUnit document, or of several in a row. None if the XML is malformed, cut short,
 * past a limit, or has a DOCTYPE: no entity is ever defined or fetched.
 */
export function junitCases(xml: string): JunitCase[] {
  if (xml.length > MAX_REPORT_CHARS) return [];
  const cases: JunitCase[] = [];
  const open: { tag: string; name: string; test?: JunitCase }[] = [];
  const parser = new SaxesParser({ fragment: true, xmlns: false });
  parser.on("opentag", ({ name: tag, attributes }) => {
    if (open.length >= MAX_REPORT_DEPTH) throw new RangeError("the report nests too deeply");
    const { name = "", classname = "", file, message = "", status } = attributes;
    const parent = open.at(-1)?.test;
    let test: JunitCase | undefined;
    if (tag === "testcase") {
      const suites = open.filter(({ tag }) => tag === "testsuite").map(({ name }) => name);
      const ran = !/^(notrun|disabled|skipped)$/.test(status ?? "");
      const result = ran ? "pass" : "skip";
      test = { suites, classname, name, file, status: result, summary: "", detail: "" };
      cases.push(test);
    } else if (parent && isFailure(tag)) {
      parent.status = "fail";
      parent.summary ||= message;
    } else if (parent?.status === "pass" && tag === "skipped") parent.status = "skip";
    open.push({ tag, name, test });
  });
  const addText = (text: string): void => {
    const test = open.at(-2)?.test;
    if (test && isFailure(open.at(-1)!.tag)) {
      test.detail = (test.detail + text).slice(-MAX_MESSAGE_CHARS);
    }
  };
  parser.on("text", addText);
  parser.on("cdata", addText);
  parser.on("closetag", () => open.pop());
  try {
    // Runners copy a test's colours into the report, although XML forbids control characters.
    parser.write(xml.replace(/<\?xml [^<>]*>|[^\P{Cc}\t\n\r]/gu, "")).close();
  } catch {
    return [];
  }
  return cases;
}

function isFailure(tag: string): boolean {
  return tag === "failure" || tag === "error";
}

/** The tests of a JUnit report from a runner that is not known. */
export function junitResults(xml: string): TestResult[] {
  return junitCases(xml).map(({ suites, classname, name, file, status, summary, detail }) => ({
    id: [...new Set([...suites, classname]), name].filter(Boolean).join(" > "),
    name,
    status,
    ...(file ? { file } : {}),
    ...withMessage(summary || detail),
  }));
}
