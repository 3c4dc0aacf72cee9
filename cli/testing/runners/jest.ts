import { jestResults } from "../reports/jest_json.ts";
import { fromCwd } from "./command.ts";
import { javascriptDecoys } from "./javascript_decoys.ts";
import { type NodeProgram, withProgramFlags } from "./node_options.ts";
import type { TestRunner } from "./test_runner.ts";

const PROGRAM: NodeProgram = {
  entry: /\/jest(\.js)?$/,
  dropped: /^((--bail|-b)(=.*|\n\d+)?|--outputFile[=\n].*|--json|--ci|--watch(All)?(=.*)?)\n/gm,
  // With `--ci`, a snapshot that is missing fails, and is not written and passed.
  added: ["--bail=0", "--ci", "--json", "--outputFile="],
};

export const jest: TestRunner = {
  name: "Jest",
  invocation: (command, tree, paths) => withProgramFlags(command, tree, paths, PROGRAM),
  results: ({ report = "" }, paths) => jestResults(report, (path) => fromCwd(path, paths)),
  decoys: (near, tree, token) => javascriptDecoys(near, tree, token, "jest"),
};
