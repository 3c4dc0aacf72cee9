import { relative, resolve } from "node:path";
import { utf8 } from "../../protocol/text/decode.ts";
import { builtInLaunch } from "./built_in.ts";
import { CommandLog } from "./command_log.ts";
import { entryAt, isWithin, realPath } from "../files/paths.ts";
import { isBuiltIn, type Sandbox, type SandboxedCommand } from "./kinds.ts";
import { type Launch, superviseTree } from "./process_tree.ts";
import { missingProgramHint } from "./share.ts";
import { StartGate } from "./start_gate.ts";

export interface RunOptions {
  /** Run by `sh -c`, with no input. */
  readonly command: string;
  /** The one folder that the command may change. It keeps its real path inside bubblewrap. */
  readonly folder: string;
  /** Inside `folder`: relative to it, or absolute. */
  readonly cwd?: string;
  /** True gives what the sandbox's policy allows. With no sandbox, it cannot be taken away. */
  readonly network: boolean;
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
  readonly maxOutputBytes?: number;
  readonly env?: Record<string, string>;
  /** Gets the log as it comes, escapes and all. See `plainText` before printing it. */
  onOutput?(text: string): void;
  /** Gets each of the result's `blocked` as it happens. See `blockedNotices`. */
  onBlocked?(host: string): void;
}

export interface RunResult {
  /** `not_started` is the fault of the sandbox or the folder, never of the command. */
  readonly ended: "exit" | "timeout" | "aborted" | "output_limit" | "not_started";
  /** Never 0 unless `ended` is `exit`. A signal gives 128 plus its number. */
  readonly code: number;
  /** Of standard output and error together, in the order written, up to the limit. */
  readonly logDigest: string;
  /** The end of the log as plain text; for `not_started`, the reason. */
  readonly tail: string;
  /** A cure for the user. It names local paths, so it is not for the record. */
  readonly hint?: string;
  /** Each `HOST:PORT` that the command asked for and was refused. Not for the record either. */
  readonly blocked?: readonly string[];
}

const DEFAULT_MAX_OUTPUT_BYTES = 64 * 1024 * 1024;
const NOT_FINISHED = 125;
/** The shell's exit code for a program that it cannot find. */
export const NOT_FOUND = 127;

// The first thing to run inside any sandbox says so, since no exit code can tell a sandbox's
// failure from a command's. It joins two halves, so a wrapper that echoes its arguments does not.
const ANNOUNCE = `printf 'started-%s' "$1" && exec /bin/sh -c -- "$2" 2>&1 </dev/null`;

/** Runs a command, and resolves once all that it started is dead. Only `onOutput` makes it throw. */
export async function runCommand(sandbox: Sandbox, options: RunOptions): Promise<RunResult> {
  const log = new CommandLog();
  if (options.signal?.aborted) return { ended: "aborted", code: NOT_FINISHED, ...log.finish() };
  const id = crypto.randomUUID();
  const byCmd = sandbox.kind === "none" && Deno.build.os === "windows";
  const gate = new StartGate(byCmd ? "" : `started-${id}`);
  const complaints = new CommandLog();
  const overflow = new AbortController();
  let room = options.maxOutputBytes ?? DEFAULT_MAX_OUTPUT_BYTES;
  let heard = false;

  const record = (bytes: Uint8Array): void => {
    if (bytes.length > room) overflow.abort();
    const kept = bytes.subarray(0, room);
    room -= kept.length;
    const text = log.add(kept);
    heard ||= text !== "";
    if (text !== "") options.onOutput?.(text);
  };
  const notStarted = (code: number): RunResult => {
    complaints.add(gate.before);
    const tail = complaints.finish().tail.trim() || "the sandbox did not run the command";
    return { ended: "not_started", code: code || NOT_FINISHED, ...log.finish(), tail };
  };

  try {
    await using held = new AsyncDisposableStack();
    const job = jobFor(sandbox, options, id);
    const blocked: string[] = [];
    const launch = isBuiltIn(sandbox)
      ? await builtInLaunch(sandbox, job, held, (host) => {
        blocked.push(host);
        options.onBlocked?.(host);
      })
      : sandbox.kind === "wrapper"
      ? wrapperLaunch(sandbox.command, job)
      : byCmd
      ? cmdLaunch(job, options)
      : hostLaunch(job.argv, job);
    const end = await superviseTree(launch, {
      timeoutMs: options.timeoutMs,
      signal: AbortSignal.any([overflow.signal, ...(options.signal ? [options.signal] : [])]),
      onStdout: (bytes) => record(gate.pass(bytes)),
      // The command's own errors come on standard output, so these are the sandbox's.
      onStderr: byCmd ? record : (bytes) => complaints.add(bytes),
    });
    if (!gate.opened && end.ended !== "aborted") return notStarted(end.code);
    const ended = overflow.signal.aborted ? "output_limit" : end.ended;
    const code = ended === "exit" ? end.code : end.code || NOT_FINISHED;
    const result = { ended, code, ...log.finish(), ...blocked.length > 0 && { blocked } } as const;
    const hint = isBuiltIn(sandbox) && code === NOT_FOUND
      ? missingProgramHint(sandbox.host(), result.tail)
      : undefined;
    return hint === undefined ? result : { ...result, hint };
  } catch (error) {
    if (heard) throw error;
    complaints.add(utf8(error instanceof Error ? error.message : String(error)));
    return notStarted(NOT_FINISHED);
  }
}

function jobFor(sandbox: Sandbox, options: RunOptions, id: string): SandboxedCommand {
  const folder = realPath(options.folder);
  const cwd = realPath(resolve(options.folder, options.cwd ?? "."));
  if (!isWithin(folder, cwd)) throw new Error(`${options.cwd} is not inside the command's folder`);
  if (!entryAt(cwd)?.isDirectory) throw new Error(`there is no folder ${cwd}`);
  const argv = ["/bin/sh", "-c", ANNOUNCE, "sh", id, options.command];
  const filtered = options.network && sandbox.net?.hosts.length ? sandbox.net : undefined;
  const network = options.network && sandbox.net === undefined;
  return { folder, cwd, argv, network, filtered, env: { ...sandbox.env, ...options.env } };
}

/** Nothing of the job is pasted into shell text: it travels as arguments and variables. */
function wrapperLaunch(wrapper: string, job: SandboxedCommand): Launch {
  const start = Deno.build.os === "windows"
    ? [wrapper]
    : ["/bin/sh", "-c", `${wrapper.trim()} "$@"`, "wrapper"];
  const env = {
    ...job.env,
    GUILDHALL_FOLDER: job.folder,
    GUILDHALL_CWD: relative(job.folder, job.cwd).replaceAll("\\", "/") || ".",
    GUILDHALL_NETWORK: job.network ? "bridge" : "none",
    GUILDHALL_ENV: Object.keys(job.env).join(" "),
  };
  // The wrapper runs unconfined, so `./box.sh` must mean the user's file and not the mission's.
  return hostLaunch([...start, ...job.argv], { cwd: Deno.cwd(), env });
}

function cmdLaunch(job: SandboxedCommand, { command }: RunOptions): Launch {
  const shell = Deno.env.get("ComSpec") ?? "cmd.exe";
  return { ...hostLaunch([shell, "/d", "/s", "/c", `"${command}"`], job), verbatim: true };
}

function hostLaunch(
  argv: readonly string[],
  { cwd, env }: Pick<SandboxedCommand, "cwd" | "env">,
): Launch {
  return { program: argv[0]!, args: argv.slice(1), cwd, env: { ...Deno.env.toObject(), ...env } };
}
