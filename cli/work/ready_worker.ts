import { GuildError } from "../../protocol/errors.ts";
import { type Confinement, confinementOf, type SandboxFlags } from "../commands/sandbox_flags.ts";
import { HarnessRuns } from "../harnesses/harness_runs.ts";
import { readyHarness, withoutVariable } from "../harnesses/readiness.ts";
import type { RunLogs } from "../logs/run_logs.ts";
import { CommandWorker } from "./command_worker.ts";
import { readied } from "./readiness.ts";
import { withProgramsOf } from "./toolchains.ts";

/** What does the work, and where. It takes one of `with` and `run`. */
export interface WorkerFlags extends SandboxFlags {
  /** `NAME[:MODEL]`. */
  readonly with?: string;
  readonly run?: string;
  /** Gives a harness the instruction files at the top of each input. */
  readonly trustInstructions?: boolean;
  /** In US dollars. It is for the `WorkLoop`: see `Budget`. */
  readonly budget?: number;
}

export interface ReadyWorker extends Pick<CommandWorker, "perform" | "clear"> {
  /** The `with` value, or the command. */
  readonly name: string;
  /** For a requester's rules on this machine: what the flags ask for, and none of a harness's. */
  forRules(): Promise<Confinement>;
}

export interface WorkerPlace {
  readonly root: string;
  readonly logs?: RunLogs;
  /** Commands of the user's own, whose toolchains the worker is shown so that it can run them too. */
  readonly programs?: readonly string[];
  report(line: string): void;
}

/**
 * A worker that is known to be able to start. Workers share nothing, so a process can have several,
 * each with a `root` of its own for its roles' folders. Throws `invalid_input` or `no_sandbox`, with
 * the cure.
 */
export async function readyWorker(
  flags: WorkerFlags,
  { programs = [], ...options }: WorkerPlace,
): Promise<ReadyWorker> {
  const { report } = options;
  const { run, trustInstructions } = flags;
  if (flags.with !== undefined && run === undefined) {
    const ready = await readyHarness(flags.with, flags);
    for (const warning of ready.warnings) report(`Warning: ${warning}`);
    const { perform, clear } = new CommandWorker({
      ...ready.confinement,
      sandbox: withProgramsOf(ready.confinement.sandbox, programs, report),
      ...options,
      command: ready.harness.command(ready.choice),
      harness: new HarnessRuns(ready, { trustInstructions, report }),
      runsSetup: true,
      show: ready.harness.show,
    });
    // A rule runs what the model wrote, and its log goes back to the model.
    const keyless = { ...withoutVariable(flags, ready.choice.key), secret: [] };
    return { name: flags.with, perform, clear, forRules: () => confinementOf(keyless) };
  }
  if (run === undefined || flags.with !== undefined) {
    throw new GuildError("invalid_input", "Give one of --with and --run.", {
      next: "Name a harness, as in --with claude, or a command, as in --run ./script.sh.",
    });
  }
  if (trustInstructions) {
    throw new GuildError("invalid_input", "--trust-instructions needs --with.", {
      next: "Drop it: a command of your own decides for itself what it loads.",
    });
  }
  const confinement = await confinementOf(flags);
  const sandbox = withProgramsOf(confinement.sandbox, programs, report);
  const { perform, clear } = new CommandWorker({
    ...confinement,
    ...await readied({ command: run, sandbox }, report),
    ...options,
    // With the whole network, a command can run the setup for itself.
    runsSetup: Boolean(flags.net?.length),
  });
  return { name: run, perform, clear, forRules: () => Promise.resolve(confinement) };
}
