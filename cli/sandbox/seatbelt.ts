// Loads the library, which is slow, so import this file only for a run on macOS.
import { dirname, isAbsolute, join, relative } from "node:path";
import {
  type MacOSSandboxParams,
  wrapCommandWithSandboxMacOS,
} from "@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js";
import { quote } from "@anthropic-ai/sandbox-runtime/dist/utils/shell-quote.js";
import { isWithin, realPath } from "../files/paths.ts";
import { commandVariables, pickVariables, TLS_VARIABLES } from "./environment.ts";
import { type BuiltIn, isOnline, type SandboxedCommand } from "./kinds.ts";
import type { Launch } from "./process_tree.ts";
import { sharedPaths } from "./share.ts";

/** What one run has to itself. */
export interface SeatbeltRun {
  /** Holds the command's home, its temporary folder and the proxy's certificates. */
  readonly folder: string;
  readonly proxyPort?: number;
}

const DEVICES = ["null", "zero", "random", "urandom", "fd", "stdout", "stderr", "dtracehelper"]
  .map((name) => `/dev/${name}`);
// Not all of /System, under which the users' volume is mounted.
const SYSTEM = `/usr /bin /sbin /opt/homebrew /opt/local /nix/store /Applications/Xcode.app
  /System/Library /System/Cryptexes /System/Volumes/Preboot/Cryptexes
  /Library/Apple /Library/Developer /Library/Frameworks /Library/Java /Library/Perl /Library/Ruby
  /private/etc/ssl /private/etc/hosts /private/etc/resolv.conf /private/etc/localtime
  /private/etc/services /private/etc/protocols /private/etc/passwd /private/etc/group
  /private/var/select /private/var/run/resolv.conf /private/var/db/dyld /private/var/db/timezone
  /private/var/db/xcode_select_link /dev/stdin`.split(/\s+/);
/** Links into /private. A plain path would show all that is behind one; a pattern, the link alone. */
const ROOT_LINKS = ["/[e]tc", "/[t]mp", "/[v]ar"];

/** How to start `job` under Seatbelt. Throws if it cannot be done safely. */
export function seatbeltLaunch(sandbox: BuiltIn, job: SandboxedCommand, run: SeatbeltRun): Launch {
  const wrapped = wrapCommandWithSandboxMacOS(seatbeltSettings(sandbox, job, run));
  const host = sandbox.host();
  const { home, temporary } = scratchFolders(run);
  for (const path of [home, temporary]) Deno.mkdirSync(path);
  linkShares(sandbox, home);
  return {
    program: "/bin/sh",
    args: ["-c", `exec ${wrapped}`],
    cwd: job.cwd,
    env: { ...commandVariables(host, home, isOnline(job)), SHELL: "/bin/bash", ...job.env },
  };
}

/** What the library makes its profile from. It holds no variable, since it becomes arguments. */
export function seatbeltSettings(
  sandbox: BuiltIn,
  job: SandboxedCommand,
  run: SeatbeltRun,
): MacOSSandboxParams {
  if (sandbox.secrets.includes(job.folder)) throw new Error(`${job.folder} holds secrets`);
  const { home, temporary } = scratchFolders(run);
  const shared = (writable: boolean): string[] =>
    sandbox.shares.filter((share) => share.writable === writable).flatMap(sharedPaths);
  const writable = [job.folder, home, temporary, ...shared(true)];
  const links = sandbox.shares.flatMap((share) => share.links.map(({ at }) => at));
  const tls = isOnline(job) ? Object.values(pickVariables(sandbox.host(), TLS_VARIABLES)) : [];
  const certificates = tls.filter(isAbsolute).map(realPath)
    .filter((path) => !sandbox.secrets.some((secret) => isWithin(secret, path)));
  const readable = [...SYSTEM, ...DEVICES, ...certificates, ...shared(false), ...links, run.folder];
  const kept = [...sandbox.secrets, ...shared(false)].filter((path) =>
    writable.some((folder) => isWithin(folder, path)) && !isWithin(path, job.folder)
  );
  return {
    // The library sets a TMPDIR of its own, which every run would share.
    command: `exec ${quote(["/usr/bin/env", `TMPDIR=${temporary}`, ...job.argv])}`,
    binShell: "/bin/sh",
    needsNetworkRestriction: !job.network,
    allowLocalPorts: run.proxyPort === undefined ? [] : [run.proxyPort],
    // The system's certificate checker fetches addresses that a certificate names.
    enableWeakerNetworkIsolation: job.network,
    // Or the library would copy the user's own into the sandbox.
    unsetEnvVars: "JAVA_TOOL_OPTIONS" in job.env ? [] : ["JAVA_TOOL_OPTIONS"],
    readConfig: {
      denyOnly: ["/"],
      literalDenyOnly: [...sandbox.secrets],
      allowWithinDeny: ROOT_LINKS,
      literalAllowWithinDeny: [...readable, ...writable],
    },
    writeConfig: {
      allowOnly: DEVICES,
      literalAllowOnly: writable,
      denyWithinAllow: [],
      literalDenyWithinAllow: kept,
    },
  };
}

function scratchFolders({ folder }: SeatbeltRun): { home: string; temporary: string } {
  return { home: join(folder, "home"), temporary: join(folder, "tmp") };
}

/** Seatbelt cannot mount, so a link puts `~/.tool` in place in the command's own home. */
function linkShares(sandbox: BuiltIn, home: string): void {
  const real = realPath(sandbox.host().HOME || "/");
  const names = sandbox.shares.flatMap(({ paths, links }) => [...paths, ...links.map((l) => l.at)]);
  const inHome = [...new Set(names)].filter((path) => path !== real && isWithin(real, path));
  for (const path of inHome) {
    if (inHome.some((other) => other !== path && isWithin(other, path))) continue;
    const at = join(home, relative(real, path));
    Deno.mkdirSync(dirname(at), { recursive: true });
    Deno.symlinkSync(path, at);
  }
}
