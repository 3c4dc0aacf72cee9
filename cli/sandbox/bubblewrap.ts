import { dirname, isAbsolute } from "node:path";
import { commandVariables, pickVariables, TLS_VARIABLES } from "./environment.ts";
import { mountArguments, sandboxHome } from "./mounts.ts";
import { findProgram } from "../files/paths.ts";
import { type Bubblewrap, isOnline, type SandboxedCommand } from "./kinds.ts";
import type { Launch } from "./process_tree.ts";
import { resolveShare } from "./share.ts";

/** Root appears as this user, since tar and npm try to chown as root, and some agents refuse it. */
const ORDINARY_ID = 1000;

// Bubblewrap reads made-up files from descriptors. A here-document leaves nothing to clean up.
const WITH_ACCOUNTS = `passwd=$1 group=$2; shift 2; exec "$@" 3<<END 4<<END
$passwd
END
$group
END`;

/** Where a command finds its proxy. Each sandbox has a loopback of its own, so all use one port. */
export const BRIDGE_PORT = 61128;

// Programs reach a proxy by a port, and only a Unix socket crosses a network namespace. The command
// starts once the kernel lists the port.
const WITH_BRIDGE = `socat=$1 socket=$2; shift 2
("$socat" TCP4-LISTEN:${BRIDGE_PORT},bind=127.0.0.1,fork,backlog=256 "UNIX-CONNECT:$socket" >&2 &)
tries=0
until grep -q ':${BRIDGE_PORT.toString(16).toUpperCase()} ' /proc/net/tcp; do
  [ $((tries += 1)) -le 1000 ] || { echo "socat did not start" >&2; exit 1; }
  sleep 0.01
done
exec "$@"`;

/** As `bubblewrapLaunch`, with the proxy at `socket` on the command's `BRIDGE_PORT`. */
export function bridgedLaunch(sandbox: Bubblewrap, job: SandboxedCommand, socket: string): Launch {
  const options = { writable: false, secrets: sandbox.secrets, host: sandbox.host() };
  const socat = findProgram("socat", options.host.PATH ?? "");
  if (socat === undefined) throw new Error("socat is not installed");
  const own = [dirname(socket), socat].map((path) => resolveShare(path, options));
  return bubblewrapLaunch(
    { ...sandbox, shares: [...sandbox.shares, ...own] },
    { ...job, argv: ["/bin/sh", "-c", WITH_BRIDGE, "sh", socat, socket, ...job.argv] },
  );
}

/** How to start `job` under bubblewrap. Throws if it cannot be done safely. */
export function bubblewrapLaunch(sandbox: Bubblewrap, job: SandboxedCommand): Launch {
  const host = sandbox.host();
  const home = sandboxHome(host.HOME);
  const isRoot = Deno.uid() === 0;
  const uid = Deno.uid() || ORDINARY_ID;
  const gid = Deno.gid() || ORDINARY_ID;
  const tls = Object.values(pickVariables(host, isOnline(job) ? TLS_VARIABLES : []));
  const extras = [...job.network ? ["/etc/resolv.conf"] : [], ...tls.filter(isAbsolute)];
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
      ...commandVariables(host, home, isOnline(job)),
      SHELL: findProgram("bash", "/usr/bin:/bin") ?? "/bin/sh",
      ...job.env,
    },
  };
}
