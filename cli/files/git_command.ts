import { GuildError } from "../../protocol/errors.ts";
import { pickVariables } from "../sandbox/environment.ts";
import { NO_HOOKS, userGitVariables } from "./user_git.ts";

const TIMEOUT_MS = 600_000;
const IDENTITY = ["AUTHOR", "COMMITTER"].flatMap((who) => [`GIT_${who}_NAME`, `GIT_${who}_EMAIL`]);

export interface GitOptions {
  readonly input?: Uint8Array;
  /** As `NAME=VALUE`. */
  readonly settings?: readonly string[];
  readonly variables?: Readonly<Record<string, string>>;
}

export interface GitOutput {
  readonly code: number;
  readonly bytes: Uint8Array<ArrayBuffer>;
  /** The output, less its last line break. */
  readonly text: string;
  /** What it wrote to standard error, on one line. */
  readonly said: string;
}

/** Runs the user's git in `folder`, with no hook and no optional lock. */
export async function tryGit(
  folder: string,
  args: readonly string[],
  { input, settings = [], variables }: GitOptions = {},
): Promise<GitOutput> {
  let child: Deno.ChildProcess;
  try {
    child = new Deno.Command("git", {
      args: ["-C", folder, ...NO_HOOKS, ...settings.flatMap((each) => ["-c", each]), ...args],
      clearEnv: true,
      env: {
        ...userGitVariables(),
        ...pickVariables(Deno.env.toObject(), IDENTITY),
        GIT_OPTIONAL_LOCKS: "0",
        GIT_NO_REPLACE_OBJECTS: "1",
        GIT_LITERAL_PATHSPECS: "1",
        ...variables,
      },
      stdin: input ? "piped" : "null",
      stdout: "piped",
      stderr: "piped",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).spawn();
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
    throw new GuildError("invalid_input", "This needs git, which is not installed.", {
      next: "Install git, and see that it is on the PATH.",
    });
  }
  const [{ code, stdout, stderr }] = await Promise.all([
    child.output(),
    // A git that stops reading says why in its exit code.
    input && ReadableStream.from([input]).pipeTo(child.stdin).catch(() => {}),
  ]);
  const decoder = new TextDecoder();
  return {
    code,
    bytes: stdout,
    get text() {
      return decoder.decode(stdout).replace(/\n$/, "");
    },
    said: decoder.decode(stderr).trim().replace(/\s+/g, " "),
  };
}

/** The same, for a command that must succeed. */
export async function git(
  folder: string,
  args: readonly string[],
  options?: GitOptions,
): Promise<GitOutput> {
  const output = await tryGit(folder, args, options);
  if (output.code !== 0) throw gitFailed(folder, args[0]!, output);
  return output;
}

export function gitFailed(folder: string, command: string, { said, code }: GitOutput): GuildError {
  const why = said || `it ended with code ${code}`;
  return new GuildError("wrong_state", `git ${command} failed in ${folder}: ${why}`, {
    next: "Mend what git names, and run the same command again.",
  });
}

/** The items of output that `-z` has ended with NULs. */
export function itemsOf({ text }: GitOutput): string[] {
  return text.split("\0").slice(0, -1);
}
