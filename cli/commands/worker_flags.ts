import type { Command } from "commander";
import { BUILT_IN_NAMES } from "../harnesses/catalog.ts";
import { dollars, shellCommand } from "./arguments.ts";
import { withSandboxFlags } from "./sandbox_flags.ts";

/** Adds the flags that `readyWorker` takes. */
export function withWorkerFlags(command: Command): Command {
  return withSandboxFlags(
    command
      .option("--with <name[:model]>", `the harness for each role: ${BUILT_IN_NAMES.join(", ")}`)
      .option(
        "--run <command>",
        "or a command, run by the shell in a folder with BRIEF.md, inputs/ and outputs/",
        shellCommand,
      )
      .option(
        "--budget <usd>",
        "start no new role or try once this much is reported spent",
        dollars,
      )
      .option(
        "--trust-instructions",
        "give the harness the CLAUDE.md, AGENTS.md or GEMINI.md at the top of each input",
      ),
  );
}
