import { cp } from "node:fs/promises";
import { devNull } from "node:os";
import { join, resolve } from "node:path";
import { GuildError } from "../../protocol/errors.ts";
import { pickVariables, TLS_VARIABLES, type Variables } from "../sandbox/environment.ts";
import { GitCache } from "./git_cache.ts";
import { type GitSource, type Resolver, vetGitSource } from "./git_source.ts";
import { CommandLog } from "../sandbox/command_log.ts";
import { entryAt } from "./paths.ts";
import { superviseTree } from "../sandbox/process_tree.ts";
import { NO_HOOKS, userGitVariables } from "./user_git.ts";

export interface CloneOptions {
  /** `--allow-git`: URL prefixes and local folders that the user trusts. */
  readonly allow: readonly string[];
  /** The folder in which fetched commits are kept for the next clone. */
  readonly cache?: string;
  /** For the whole clone. */
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
  readonly resolve?: Resolver;
}

const DEFAULT_TIMEOUT_MS = 600_000;
const FETCH = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"];
const ALL_REFS = ["+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*"];
const HOST_VARIABLES = [
  ...["PATH", "SystemRoot", "TEMP", "TMPDIR", "GIT_EXEC_PATH"],
  ...["https_proxy", "HTTPS_PROXY", "http_proxy", "no_proxy", "NO_PROXY"],
  ...TLS_VARIABLES,
];
/** Outranks the repository's .gitattributes, so that files hold exactly the committed bytes. */
const RAW_ATTRIBUTES = "* -text -eol -ident -filter -working-tree-encoding\n";

/** A class of its own, since a caller waits for a hall that is away, but not for a repository. */
export class CloneFailed extends GuildError {
  constructor(commit: string, why: string) {
    super("unreachable", `cannot clone commit ${commit}: ${why}`, {
      next: "Check that git is installed, that the repository can be reached, and that the " +
        "address does not redirect. A private one needs --allow-git, and credentials that work " +
        "with no prompt.",
    });
  }
}

/**
 * Checks out exactly `commit` in `into`, which must be new or empty, and runs nothing that the
 * repository names. The user's git settings serve only to fetch from an address in `allow`.
 * Throws `invalid_input`, `CloneFailed` or the reason of `signal`, and then leaves no clone behind.
 */
export async function cloneAt(
  { url, commit }: { readonly url: string; readonly commit: string },
  into: string,
  options: CloneOptions,
): Promise<void> {
  if (!/^([0-9a-f]{40}|[0-9a-f]{64})$/i.test(commit)) {
    throw new GuildError("invalid_input", `${JSON.stringify(commit)} is not a full commit id`, {
      next: "Give the id that `git rev-parse HEAD` prints: a branch or a tag can move.",
    });
  }
  const source = await vetGitSource(url, options.allow, options.resolve);
  const folder = resolve(into);
  const existing = entryAt(folder);
  if (existing && (!existing.isDirectory || [...Deno.readDirSync(folder)].length > 0)) {
    throw new GuildError("invalid_input", `cannot clone into ${into}: something is there`, {
      next: "Name a new or empty folder.",
    });
  }
  await Deno.mkdir(folder, { recursive: true });
  try {
    await checkOut(source, commit.toLowerCase(), folder, options);
  } catch (error) {
    await Deno.remove(folder, { recursive: true });
    if (existing) await Deno.mkdir(folder);
    options.signal?.throwIfAborted();
    if (error instanceof GuildError) throw error;
    throw new CloneFailed(commit, error instanceof Error ? error.message : String(error));
  }
}

interface Run {
  readonly source: GitSource;
  readonly folder: string;
  readonly deadline: number;
  readonly signal?: AbortSignal;
}

async function checkOut(
  source: GitSource,
  commit: string,
  folder: string,
  { cache, signal, timeoutMs = DEFAULT_TIMEOUT_MS }: CloneOptions,
): Promise<void> {
  const run = { source, folder, deadline: Date.now() + timeoutMs, signal };
  const make = (into: string): Promise<void> => fetchCommit(commit, { ...run, folder: into });
  const checkout = ["checkout", "--quiet", "--force", "--detach", commit, "--"];
  if (cache === undefined) {
    await make(folder);
    await runGit(checkout, run);
    return;
  }
  const use = async (entry: string): Promise<void> => {
    await Deno.remove(folder, { recursive: true });
    // A copy and no hard links, since a command will be free to write in it.
    await cp(entry, folder, { recursive: true });
    await runGit(checkout, run);
    // Git checks out what it can of a damaged store, and may still succeed.
    if (await runGit(["ls-files", "--deleted"], run)) throw new Error("some files are missing");
  };
  // A commit's id is no secret, so it alone must not open what was fetched with credentials.
  const key = [source.location, source.trusted ?? false, commit];
  const stop = AbortSignal.any([AbortSignal.timeout(timeoutMs), ...signal ? [signal] : []]);
  await new GitCache(cache).with(key, { make, use }, stop);
}

/** Makes a repository that holds `commit`, with nothing checked out. */
async function fetchCommit(commit: string, run: Run): Promise<void> {
  const { source, folder } = run;
  const format = commit.length === 64 ? "sha256" : "sha1";
  await runGit(["init", "--quiet", "--template=", `--object-format=${format}`], run);
  await Deno.mkdir(join(folder, ".git", "info"));
  await Deno.writeTextFile(join(folder, ".git", "info", "attributes"), RAW_ATTRIBUTES);
  const fetch = (...args: string[]): Promise<string> =>
    runGit([...FETCH, ...args], run, source.trusted);
  // Some servers give out only what a branch or a tag names, or no shallow history.
  await fetch("--depth=1", "--", source.location, commit).catch(() =>
    fetch("--", source.location, ...ALL_REFS)
  );
  const type = await runGit(["cat-file", "-t", commit], run).catch(() => "missing");
  if (Date.now() >= run.deadline) throw new Error("it took too long");
  if (type === "commit") return;
  throw new GuildError("invalid_input", `cannot clone commit ${commit}: there is no such commit`, {
    next: "Check that the commit is pushed.",
  });
}

function variablesFor({ protocol }: GitSource, asUser: boolean): Variables {
  // A user's `insteadOf` commonly turns one of https and ssh into the other.
  if (asUser) return { ...userGitVariables(), GIT_ALLOW_PROTOCOL: `${protocol}:https:ssh` };
  return {
    ...pickVariables(Deno.env.toObject(), HOST_VARIABLES),
    // With no home there is no .gitconfig, and no .netrc for curl to take passwords from.
    HOME: devNull,
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_ATTR_NOSYSTEM: "1",
    GIT_TERMINAL_PROMPT: "0",
    GIT_ALLOW_PROTOCOL: protocol,
    GIT_NO_REPLACE_OBJECTS: "1",
    LC_ALL: "C",
  };
}

/** Git runs with no terminal, so ssh cannot ask for a passphrase or about a host's key. */
async function runGit(args: readonly string[], run: Run, asUser = false): Promise<string> {
  const timeoutMs = run.deadline - Date.now();
  if (timeoutMs <= 0) throw new Error("it took too long");
  const settings = [
    "core.protectNTFS=true",
    "core.protectHFS=true",
    "credential.interactive=false",
    "http.followRedirects=false",
    // One pack is quicker to write and to copy than a file for each object.
    "fetch.unpackLimit=1",
    ...(run.source.pin ? [`http.curloptResolve=${run.source.pin}`] : []),
  ];
  const [output, errors] = [new CommandLog(), new CommandLog()];
  const { ended, code } = await superviseTree({
    program: "git",
    args: [...NO_HOOKS, ...settings.flatMap((setting) => ["-c", setting]), ...args],
    cwd: run.folder,
    env: variablesFor(run.source, asUser),
  }, {
    timeoutMs,
    signal: run.signal,
    onStdout: (bytes) => output.add(bytes),
    onStderr: (bytes) => errors.add(bytes),
  });
  if (ended !== "exit") throw new Error("it took too long");
  if (code !== 0) throw new Error(errors.finish().tail.trim());
  return output.finish().tail.trim();
}
