import { type JunitCase, junitCases } from "../reports/junit.ts";
import { withMessage } from "../reports/limits.ts";
import { findCalls, joiningReports, withPrelude } from "./command.ts";
import { pythonDecoys } from "./python_decoys.ts";
import { insertAfter, singleQuoted } from "./shell_calls.ts";
import type { TestResult, TestRunner } from "./test_runner.ts";

// Only the xunit1 family names each test's file.
const FLAGS = "--continue-on-collection-errors --maxfail=0 -o junit_family=xunit1 --junit-prefix=";

export const pytest: TestRunner = {
  name: "pytest",

  invocation(typed, tree, paths) {
    const flags = (part: number | string): string =>
      `${FLAGS} --junitxml=${singleQuoted(`${paths.report}.${part}`)}`;
    const { calls, command } = findCalls(typed, tree, {
      starts: ([program]) => /^(pytest(-3)?|py\.test|-mpytest)$/.test(program!),
      // The command line wins over PYTEST_ADDOPTS, and on it the last flag wins.
      edit({ args }, index) {
        const dashes = args.findIndex(({ text }) => text === "--");
        return [insertAfter(args.at(dashes < 0 ? -1 : dashes - 1)!, ` ${flags(index)}`)];
      },
    });
    const unedited = calls.filter(({ editable }) => !editable).length;
    // Two calls that only the environment reaches would write the same report.
    if (calls.length === 0 || unedited > 1) return undefined;
    const options = `export PYTEST_ADDOPTS="$PYTEST_ADDOPTS "${singleQuoted(flags("script"))}`;
    return { command: withPrelude([joiningReports(paths), ...unedited ? [options] : []], command) };
  },

  results({ report = "", log }) {
    const results = junitCases(report).flatMap(resultOf);
    const conftest = /^ImportError while loading conftest .*(?:\n.*){0,20}/m.exec(log);
    if (results.length > 0 || !conftest) return results;
    const name = "conftest.py";
    return [{ id: name, name, status: "fail", unloaded: "", ...withMessage(conftest[0]) }];
  },

  decoys: pythonDecoys,
};

function resultOf(test: JunitCase): TestResult[] {
  const { classname, name, status, summary, detail } = test;
  // A test that was running when the session was interrupted is written with no name, as a pass.
  if (name === "") return [];
  if (classname === "") {
    const id = test.file ?? name;
    const unloaded = id.endsWith(".py") ? `${id}::` : id === "." ? "" : id;
    const failure = status === "fail" ? { unloaded, ...withMessage(detail) } : {};
    return status === "pass" ? [] : [{ id, name: id, file: id, status, ...failure }];
  }
  const [file, ...classes] = splitClassname(classname, test.file ?? "");
  const id = [file, ...classes, name].join("::");
  return [{ id, name: name.split("[")[0]!, file, status, ...withMessage(summary) }];
}

/** Undoes pytest's joining of a file's path and its classes with dots. */
function splitClassname(classname: string, definedIn: string): string[] {
  const module = definedIn.replace(/\.py$/, "").replaceAll("/", ".");
  if (`${classname}.`.startsWith(`${module}.`)) {
    return [definedIn, ...classname.slice(module.length).split(".").filter(Boolean)];
  }
  // The test is inherited or imported from another file, so only capitals tell classes apart.
  const parts = classname.split(".");
  const classesAt = parts.findLastIndex((part, at) => at === 0 || !/^_*[A-Z]/.test(part)) + 1;
  return [`${parts.slice(0, classesAt).join("/")}.py`, ...parts.slice(classesAt)];
}
