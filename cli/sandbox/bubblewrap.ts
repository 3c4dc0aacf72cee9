import { isAbsolute } from "node:path";
import { pickVariables, TLS_VARIABLES, type Variables } from "./environment.ts";
import { mountArguments, sandboxHome } from "./mounts.ts";
import { findProgram } from "../files/paths.ts";
import type { NetPolicy } from "./net_policy.ts";
import type { Launch } from "./process_tree.ts";
import type { Share } from "./share.ts";

export interface Bubblewrap {
  readonly kind: "bubblewrap";
  /** The path of `bwrap`. */
  readonly program: string;
  readonly shares: readonly Share[];
  /** Real paths that stay hidden, whatever is shared. */
  readonly secrets: readonly string[];
  /** The variables that the user named. */
  readonly env: Variables;
  /** Absent for the whole network. */
  readonly net?: NetPolicy;
  /** The user's environment, of which a command gets only a few harmless variables. */
  readonly host: () => Variables;
}

/** One run: real paths, and the program with its arguments. */
export interface SandboxedCommand {
  readonly folder: string;
  readonly cwd: string;
  readonly network: boolean;
  readonly env: Variables;
  readonly argv: readonly string[];
}

const HARMLESS_VARIABLES = ["LANG", "LC_ALL", "LC_CTYPE", "TZ"];
/** Version managers find their files by these. They are paths, useless unless shared. */
const TOOLCHAIN_VARIABLES = ["PYENV_ROOT", "RBENV_ROOT", "ASDF_DATA_DIR", "RUSTUP_HOME"];
/** Root appears as this user, since tar and npm try to chown as root, and some agents refuse it. */
const ORDINARY_ID = 1000;

// Bubblewrap reads made-up files from descriptors. A here-document leaves nothing to clean up.
const WITH_ACCOUNTS = `passwd=$1 group=$2; shift 2; exec "$@" 3<<END 4<<END
$passwd
END
$group
END`;

/** How to start `job` under bubblewrap. Throws if it cannot be done safely. */
export function bubblewrapLaunch(sandbox: Bubblewrap, job: SandboxedCommand): Launch {
  const host = sandbox.host();
  const home = sandboxHome(host.HOME);
  const isRoot = Deno.uid() === 0;
  const uid = Deno.uid() || ORDINARY_ID;
  const gid = Deno.gid() || ORDINARY_ID;
  const tls = job.network ? pickVariables(host, TLS_VARIABLES) : {};
  const extras = job.network ? ["/etc/resolv.conf", ...Object.values(tls).filter(isAbsolute)] : [];
  const args = [
    ["--unshare-all", "--unshare-user", ...(job.network ? ["--share-net"] : [])],
    ["--uid", `${uid}`, "--gid", `${gid}`, "--cap-drop", "ALL"],
    // With no terminal of ours, a command cannot type into it.
    ["--new-session", "--die-with-parent"],
    ["--proc", "/proc", "--dev", "/dev"],
    // The kernel lets the real root write /proc/sys with no capability at all.
    isRoot ? ["--remount-ro", "/proc"] : [],
    mountArguments({ ...sandbox, folder: job.folder, home, extras }),
    ["--ro-bind-data", "3", "/etc/passwd", "--ro-bind-data", "4", "/etc/group"],
    ["--chdir", job.cwd, "--", ...job.argv],
  ].flat();
  const accounts = [`sandbox:x:${uid}:${gid}::${home}:/bin/sh`, `sandbox:x:${gid}:`];
  return {
    program: "/bin/sh",
    args: ["-c", WITH_ACCOUNTS, "sh", ...accounts, sandbox.program, ...args],
    cwd: "/",
    // Not by --setenv: every user of the machine can read a process's arguments.
    env: {
      ...pickVariables(host, [...HARMLESS_VARIABLES, ...TOOLCHAIN_VARIABLES]),
      ...tls,
      PATH: searchPath(host),
      HOME: home,
      USER: "sandbox",
      LOGNAME: "sandbox",
      SHELL: findProgram("bash", "/usr/bin:/bin") ?? "/bin/sh",
      TERM: "dumb",
      ...job.env,
    },
  };
}

/** The user's own order, so that a shared toolchain wins inside just as it does outside. */
function searchPath(host: Variables): string {
  const folders = [...(host.PATH ?? "").split(":"), "/usr/local/bin", "/usr/bin", "/bin"];
  return [...new Set(folders.filter(isAbsolute))].join(":");
}

/** The cure, if `tail` shows the shell missing a program that the user has outside the sandbox. */
export function missingProgramHint(sandbox: Bubblewrap, tail: string): string | undefined {
  const complaints = /([\w.+-]{1,64})['’]?: (?:not found|command not found|No such file)/g;
  for (const [, name] of tail.matchAll(complaints)) {
    const path = findProgram(name!, sandbox.host().PATH ?? "");
    if (path !== undefined) return `The sandbox does not show ${path}. Add --share ${name}.`;
  }
  return undefined;
}
