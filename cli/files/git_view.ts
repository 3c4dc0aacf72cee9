import { homedir, tmpdir } from "node:os";
import { dirname, join, relative, sep } from "node:path";
import { Home } from "../home/home.ts";
import { MODES } from "./diff_file.ts";
import { entryAt, isWithin, parentsOf, realPath } from "./paths.ts";
import { NO_HOOKS, userGitVariables } from "./user_git.ts";

/** The folder, in the connector's root, that holds the folders of its roles. */
export const ROLES_FOLDER = "guildhall-work";
const TIMEOUT_MS = 60_000;

/** What git says of a folder: the files that it tracks or would add. Paths are from that folder. */
export class GitView {
  /** Files that a sparse checkout keeps off the disk, and submodules, which may be absent too. */
  readonly sparse: string[] = [];
  readonly submodules: string[] = [];
  /** Each file's mode in the index, if it is there. Folders end in "/". */
  readonly #modes = new Map<string, string | undefined>();
  readonly #repositories = new Set<string>();

  private constructor(listing: string, private readonly settings: string) {
    for (const line of listing.split("\0").slice(0, -1)) {
      const [, tag, mode, name] = /^(?:\? |(\S) (\d+) \w+ \d\t)(.*)$/s.exec(line)!;
      const path = mode === MODES.submodule ? `${name}/` : name!;
      if (tag === "S") this.sparse.push(path);
      else if (mode === MODES.submodule) this.submodules.push(path);
      if (path.endsWith("/")) this.#repositories.add(keyOf(path));
      for (const parent of parentsOf(path)) this.#modes.set(keyOf(parent), undefined);
      this.#modes.set(keyOf(path), mode);
    }
  }

  /** Asks about `folder`, in the repository at `top`. Throws an `Error` that says why it cannot. */
  static async of(top: string, folder: string): Promise<GitView> {
    if (isWorkedIn(folder)) {
      throw new Error("a helper's command may have written there");
    }
    // The ceiling keeps git from passing over a broken repository to one further up.
    const where = { GIT_CEILING_DIRECTORIES: dirname(top) };
    const inside = ["-C", folder, `--work-tree=${top}`];
    const [listing, settings] = await Promise.all([
      git([...inside, "ls-files", "-zt", "--stage", "--others", "--exclude-standard"], where),
      git([...inside, "config", "--bool", "--get-regexp", "^core\\.(filemode|symlinks)$"], where)
        .catch(() => ""),
    ]);
    return new GitView(listing, settings);
  }

  get isEmpty(): boolean {
    return this.#modes.size === 0;
  }

  /** A folder's path ends in "/". */
  has(path: string): boolean {
    return this.#modes.has(keyOf(path));
  }

  /** Whether git leaves a folder to a repository of its own. */
  isRepository(folder: string): boolean {
    return this.#repositories.has(keyOf(folder));
  }

  /** On a disk that keeps no modes or no links, git goes by its index. */
  kindOf(path: string, executable: boolean): { executable: boolean; link?: true } {
    const mode = this.#modes.get(keyOf(path));
    if (mode === MODES.link && this.#isOff("symlinks")) return { executable: false, link: true };
    return { executable: this.#isOff("filemode") ? mode === MODES.executable : executable };
  }

  /** The last line about a setting is the one in force. */
  #isOff(name: string): boolean {
    const said = (value: boolean): number => this.settings.lastIndexOf(`core.${name} ${value}`);
    return said(false) > said(true);
  }
}

/** The top of the repository that `folder` lies in, and the way down: empty, or ending in "/". */
export function repositoryAround(folder: string): { top: string; way: string } | undefined {
  for (let top = folder;; top = dirname(top)) {
    if (entryAt(join(top, ".git"))) {
      return { top, way: top === folder ? "" : `${relative(top, folder).replaceAll(sep, "/")}/` };
    }
    if (top === dirname(top)) return undefined;
  }
}

/** The user's global ignore file, for a folder that git has no word on. No repository is read. */
export async function globalIgnoreFile(): Promise<string> {
  const named = await git(["config", "--path", "core.excludesFile"], { GIT_DIR: "" })
    .catch(() => "");
  const settings = Deno.env.get("XDG_CONFIG_HOME") || join(homedir(), ".config");
  return named.trim() || join(settings, "git", "ignore");
}

/** Whether `folder` lies where commands work: for the connector, in the home, or in a `scratch`. */
function isWorkedIn(folder: string): boolean {
  return folder.split(sep).some((name) => name.toLowerCase() === ROLES_FOLDER) ||
    isWithin(realPath(join(new Home().folder, "work")), folder) ||
    /^guildhall-[0-9a-f]+$/.test(relative(realPath(tmpdir()), folder).split(sep)[0]!);
}

/** Elsewhere than on Linux, git may spell a name in another case or Unicode form than the disk. */
function keyOf(path: string): string {
  return Deno.build.os === "linux" ? path : path.normalize("NFC").toLowerCase();
}

async function git(args: readonly string[], variables: Record<string, string>): Promise<string> {
  const command = new Deno.Command("git", {
    args: [...NO_HOOKS, "-c", "safe.bareRepository=explicit", ...args],
    clearEnv: true,
    // With no protocol allowed, a partial clone fetches nothing.
    env: { ...userGitVariables(), GIT_ALLOW_PROTOCOL: "", ...variables },
    stdin: "null",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  let output: Deno.CommandOutput;
  try {
    output = await command.output();
  } catch (error) {
    throw error instanceof Deno.errors.NotFound ? new Error("git is not installed") : error;
  }
  const decoder = new TextDecoder();
  if (output.success) return decoder.decode(output.stdout);
  const said = decoder.decode(output.stderr).trim().replace(/\s+/g, " ");
  throw new Error(output.signal ? "git took too long" : `git says "${said}"`);
}
