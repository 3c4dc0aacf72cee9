import { devNull } from "node:os";
import { join, resolve } from "node:path";
import { GuildError } from "../../protocol/errors.ts";
import { pickVariables, TLS_VARIABLES } from "../sandbox/environment.ts";
import { type GitSource, type Resolver, vetGitSource } from "./git_source.ts";
import { CommandLog } from "../sandbox/command_log.ts";
import { entryAt } from "./paths.ts";
import { superviseTree } from "../sandbox/process_tree.ts";

export interface CloneOptions {
  /** `--allow-git`: URL prefixes and local folders that the user trusts. */
  readonly allow: readonly string[];
  /** For the whole clone. */
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
  readonly resolve?: Resolver;
}

const DEFAULT_TIMEOUT_MS = 600_000;
const ALL_REFS = ["+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*"];
const HOST_VARIABLES = [
  ...["PATH", "SystemRoot", "TEMP", "TMPDIR", "GIT_EXEC_PATH", "SSH_AUTH_SOCK"],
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
        "address needs no password and does not redirect.",
    });
  }
}

/**
 * Checks out exactly `commit` in `into`, which must be new or empty, and runs nothing that the
 * repository or the user's git settings name. Throws `invalid_input`, `CloneFailed` or the reason of
 * `signal`, and then leaves no clone behind.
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

async function checkOut(
  source: GitSource,
  commit: string,
  folder: string,
  options: CloneOptions,
): Promise<void> {
  const deadline = Date.now() + (options.timeoutMs ?? DEFAULT_TIMEOUT_MS);
  const git = (...args: string[]): Promise<string> =>
    runGit(args, { source, folder, deadline, signal: options.signal });
  const fetch = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"];

  const format = commit.length === 64 ? "sha256" : "sha1";
  await git("init", "--quiet", "--template=", `--object-format=${format}`);
  await Deno.mkdir(join(folder, ".git", "info"));
  await Deno.writeTextFile(join(folder, ".git", "info", "attributes"), RAW_ATTRIBUTES);
  // Some servers give out only what a branch or a tag names, or no shallow history.
  await git(...fetch, "--depth=1", "--", source.location, commit).catch(() =>
    git(...fetch, "--", source.location, ...ALL_REFS)
  );
  const type = await git("cat-file", "-t", commit).catch(() => "missing");
  if (Date.now() < deadline && type !== "commit") {
    throw new GuildError(
      "invalid_input",
      `cannot clone commit ${commit}: there is no such commit`,
      {
        next: "Check that the commit is pushed.",
      },
    );
  }
  await git("checkout", "--quiet", "--detach", commit, "--");
}

async function runGit(
  args: readonly string[],
  run: { source: GitSource; folder: string; deadline: number; signal?: AbortSignal },
): Promise<string> {
  const timeoutMs = run.deadline - Date.now();
  if (timeoutMs <= 0) throw new Error("it took too long");
  const settings = [
    `core.hooksPath=${devNull}`,
    "core.protectNTFS=true",
    "core.protectHFS=true",
    "credential.helper=",
    "http.followRedirects=false",
    "gc.auto=0",
    "maintenance.auto=false",
    ...(run.source.pin ? [`http.curloptResolve=${run.source.pin}`] : []),
  ];
  const env = {
    ...pickVariables(Deno.env.toObject(), HOST_VARIABLES),
    // With no home there is no .gitconfig, and no .netrc for curl to take passwords from.
    HOME: devNull,
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_ATTR_NOSYSTEM: "1",
    GIT_TERMINAL_PROMPT: "0",
    GIT_ALLOW_PROTOCOL: run.source.protocol,
    GIT_SSH_COMMAND: "ssh -o BatchMode=yes",
    GIT_NO_REPLACE_OBJECTS: "1",
    LC_ALL: "C",
  };
  const [output, errors] = [new CommandLog(), new CommandLog()];
  const { ended, code } = await superviseTree({
    program: "git",
    args: [...settings.flatMap((setting) => ["-c", setting]), ...args],
    cwd: run.folder,
    env,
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
