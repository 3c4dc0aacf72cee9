import type { Command } from "commander";
import { Home } from "../home/home.ts";
import type { Sandbox } from "../sandbox/kinds.ts";
import type { Preset } from "../sandbox/net_policy.ts";
import { chooseSandbox } from "../sandbox/sandbox.ts";
import { collect } from "./arguments.ts";

export interface SandboxFlags {
  readonly sandbox: boolean;
  readonly wrapper?: string;
  readonly share?: string[];
  readonly shareRw?: string[];
  readonly env?: string[];
  readonly net?: string[];
  readonly secret?: string[];
  readonly allowGit?: string[];
}

/** Where other people's work may run on this machine, and which repositories may be cloned. */
export interface Confinement {
  readonly sandbox: Sandbox;
  readonly allowGit: readonly string[];
  /** Where fetched commits are kept. Without it, each clone fetches. */
  readonly gitCache?: string;
}

export function withSandboxFlags(command: Command): Command {
  return command
    .option(
      "--share <path>",
      "show a path, or a program such as python3, in the sandbox (repeatable)",
      collect,
    )
    .option("--share-rw <path>", "the same, and let it be changed (repeatable)", collect)
    .option("--env <name[=value]>", "pass a variable into the sandbox (repeatable)", collect)
    .option("--net <host[:port]>", "the only hosts to be reached (repeatable), or none", collect)
    .option(
      "--secret <name>",
      "pass a placeholder, and put the value in on the way to those hosts (repeatable)",
      collect,
    )
    .option("--wrapper <command>", "confine with this command, such as a container, instead")
    .option("--no-sandbox", "run unconfined: the command can read all that you can, your key too")
    .option(
      "--allow-git <prefix>",
      "also clone from this folder, or this address with your credentials (repeatable)",
      collect,
    );
}

/** What the flags ask for, together with what a harness's `preset` needs. */
export async function confinementOf(flags: SandboxFlags, preset?: Preset): Promise<Confinement> {
  const options = { ...flags, preset, shareWritable: flags.shareRw, secrets: [new Home().folder] };
  return {
    sandbox: await chooseSandbox(options),
    allowGit: flags.allowGit ?? [],
    gitCache: new Home().gitCache,
  };
}
