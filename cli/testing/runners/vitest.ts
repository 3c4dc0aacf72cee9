import { jestResults } from "../reports/jest_json.ts";
import { fromCwd } from "./command.ts";
import { javascriptDecoys } from "./javascript_decoys.ts";
import { type NodeProgram, withProgramFlags } from "./node_options.ts";
import type { TestRunner } from "./test_runner.ts";

const PROGRAM: NodeProgram = {
  entry: /\/vitest(\.mjs)?$/,
  dropped: /^(--(bail|reporter|outputFile(\.\w+)?)[=\n].*|--run|--watch|-w)\n/gm,
  added: ["--run", "--bail=0", "--reporter=default", "--reporter=json", "--outputFile.json="],
};

export const vitest: TestRunner = {
  name: "Vitest",
  invocation: (command, tree, paths) => withProgramFlags(command, tree, paths, PROGRAM),
  results: ({ report = "" }, paths) => jestResults(report, (path) => fromCwd(path, paths)),
  decoys: (near, tree, token) => javascriptDecoys(near, tree, token, "vitest"),
};
