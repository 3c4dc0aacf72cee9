import { stripVTControlCharacters } from "node:util";
import type { TestResult } from "../runners/test_runner.ts";
import { MAX_MESSAGE_CHARS, MAX_REPORT_CHARS, withMessage } from "./limits.ts";

const TARGET =
  /^ +(?:Running (?:unittests )?(\S+) \(.*?([^/\\]+)-[0-9a-f]{16}(?:\.exe)?\)|Doc-tests (\S+))$/;
const TEST = /test (\S+(?: - .*?)?) \.\.\. (.*)$/;
const OUTCOME = /^(ok|FAILED|ignored)(?:, .*)?$/;
const MAX_LINE_CHARS = 1000;
const SUMMARY = /^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored;/;
const STATUS = { ok: "pass", FAILED: "fail", ignored: "skip" } as const;

/**
 * The tests in the output of `cargo test`, as `CRATE FILE::module::name`. What a test prints comes
 * after the list of results and is not read as results. A list counts only if the totals agree with
 * it: otherwise the program died, or something else wrote into the list.
 */
export function cargoResults(log: string): TestResult[] {
  if (log.length > MAX_REPORT_CHARS) return [];
  const targets: { header: RegExpExecArray; lines: string[] }[] = [];
  let inOutput = false;
  for (const line of stripVTControlCharacters(log).split(/\r?\n/)) {
    inOutput = /^(failures|successes):$/.test(line) || (inOutput && !SUMMARY.test(line));
    const header = inOutput || line.length > MAX_LINE_CHARS ? null : TARGET.exec(line);
    if (header) targets.push({ header, lines: [] });
    else targets.at(-1)?.lines.push(line);
  }
  if (targets.length === 0 && /^error: could not compile /m.test(log)) {
    const why = withMessage(log.slice(log.search(/^error/m)));
    return [{ id: "cargo build", name: "cargo build", status: "fail", unloaded: "", ...why }];
  }
  return targets.flatMap(({ header: [, file, crate, documented], lines }) =>
    targetResults(file ? `${crate} ${file}` : `${documented} doc`, file, lines)
  );
}

function targetResults(target: string, file: string | undefined, lines: string[]): TestResult[] {
  const outputs = new Map<string, string>();
  const listed: [string, TestResult["status"]][] = [];
  // Doctests may come in several lists, each with its totals.
  const lists: { start: number; totals?: number[] }[] = [];
  let printer: string | undefined;
  let started: string | undefined;
  for (const line of lines) {
    // What a test's child process prints is not held back, and may part a name from its outcome.
    const test = printer === undefined ? TEST.exec(line.slice(0, MAX_LINE_CHARS)) : null;
    started = test?.[1] ?? started;
    const outcome = OUTCOME.exec(test?.[2] ?? line)?.[1] as keyof typeof STATUS | undefined;
    const totals = SUMMARY.exec(line)?.slice(1).map(Number);
    if (printer === undefined && /^running \d+ tests?$/.test(line)) {
      lists.push({ start: listed.length });
    } else if (started !== undefined && outcome !== undefined) {
      listed.push([started, STATUS[outcome]]);
      started = undefined;
    } else if (totals && lists.length > 0) {
      lists.at(-1)!.totals = totals;
      if (file === undefined) printer = undefined;
    } else if (/^(failures|successes):$/.test(line)) printer = "";
    else if (printer !== undefined) {
      const next = /^---- (.*) stdout ----$/.exec(line)?.[1];
      const output = outputs.get(printer) ?? "";
      if (next !== undefined) printer = next;
      else if (output.length < MAX_MESSAGE_CHARS) outputs.set(printer, `${output}${line}\n`);
    }
  }
  const agrees = lists.every(({ start, totals }, index) => {
    const list = listed.slice(start, lists[index + 1]?.start);
    return Object.values(STATUS).every((status, at) =>
      list.filter((test) => test[1] === status).length === totals?.[at]
    );
  });
  const died = lines.some((line) => line.startsWith("  process didn't exit successfully"));
  if (!agrees || (lists.length === 0 && died)) {
    const why = withMessage(`The tests did not all report:\n${lines.slice(-20).join("\n")}`);
    return [{ id: target, name: target, file, status: "fail", unloaded: `${target}::`, ...why }];
  }
  return listed.slice(lists[0]?.start ?? listed.length).map(([written, status]) => {
    const path = written.replace(/ ?\(line \d+\)| - (should panic|compile( fail)?)$/g, "");
    const message = withMessage(outputs.get(written.replace(/ - should panic$/, "")));
    return { id: `${target}::${path}`, name: path.split("::").at(-1)!, file, status, ...message };
  });
}
