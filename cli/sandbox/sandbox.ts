import { GuildError } from "../../protocol/errors.ts";
import { namedVariables, type Variables } from "./environment.ts";
import { findProgram, isWithin, realPath } from "../files/paths.ts";
import type { BuiltIn, Sandbox } from "./kinds.ts";
import { type NetFlags, netPolicy } from "./net_policy.ts";
import { runCommand } from "./run.ts";
import { resolveShare } from "./share.ts";

export interface SandboxOptions extends NetFlags {
  /** False for `--no-sandbox`. */
  readonly sandbox: boolean;
  /** `--wrapper`: a command that confines the program that it is given as arguments. */
  readonly wrapper?: string;
  /** `--share`: paths, or names of programs, to show read-only. */
  readonly share?: readonly string[];
  /** `--share-rw`. */
  readonly shareWritable?: readonly string[];
  /** `--env`: `NAME` or `NAME=VALUE`. */
  readonly env?: readonly string[];
  /** Folders that the sandbox never shows, although a command's own folder may lie inside one. */
  readonly secrets: readonly string[];
}

/** Long enough for a wrapper to pull its image. */
const PROBE_TIMEOUT_MS = 300_000;
const OTHER_WAYS = "name a container with --wrapper COMMAND, or pass --no-sandbox to let the " +
  "command read everything that you can, the agent's key included. See docs/help.md#the-sandbox.";

/**
 * The sandbox that the flags ask for, once it has run a command. Throws `no_sandbox` if it cannot,
 * and `invalid_input` for flags that make no sense. It never falls back to a weaker kind.
 */
export async function chooseSandbox(
  options: SandboxOptions,
  host: Variables = Deno.env.toObject(),
  os: typeof Deno.build.os = Deno.build.os,
): Promise<Sandbox> {
  const { wrapper, preset, shareWritable = [] } = options;
  const env = { ...preset?.env, ...namedVariables(options.env ?? [], host) };
  if (wrapper !== undefined || !options.sandbox) {
    return await withoutProxy(options, { ...preset?.secrets, ...env });
  }
  const net = netPolicy(options, env, host);
  const share = [...preset?.share ?? [], ...options.share ?? []];

  if (os !== "linux" && os !== "darwin") {
    throw new GuildError("no_sandbox", "the sandbox runs only on Linux and macOS", {
      next: `Use one of them (on Windows, WSL 2), ${OTHER_WAYS}`,
    });
  }
  const secrets = options.secrets.map(realPath);
  const shares = [
    ...share.map((path) => resolveShare(path, { writable: false, secrets, host })),
    ...shareWritable.map((path) => resolveShare(path, { writable: true, secrets, host })),
  ];
  const settings = { shares, secrets, env, net, host: () => host };
  if (os === "darwin") return await proven(vettedSeatbelt({ kind: "seatbelt", ...settings }));
  const program = findProgram("bwrap", host.PATH ?? "");
  if (program === undefined) {
    throw new GuildError("no_sandbox", "the sandbox needs bubblewrap, which is not installed", {
      next: `Install it (apt install bubblewrap, or dnf, pacman or apk likewise), ${OTHER_WAYS}`,
    });
  }
  if (net?.hosts.length && findProgram("socat", host.PATH ?? "") === undefined) {
    throw new GuildError("no_sandbox", "limiting the hosts needs socat, which is not installed", {
      next: "Install it: apt install socat, or dnf, pacman or apk likewise.",
    });
  }
  return await proven({ kind: "bubblewrap", program, ...settings });
}

/** Seatbelt cannot show a command's folder inside a hidden one that is inside a shown one. */
function vettedSeatbelt(sandbox: BuiltIn): BuiltIn {
  for (const path of sandbox.shares.flatMap((share) => share.paths)) {
    const secret = sandbox.secrets.find((folder) => isWithin(path, folder));
    if (secret === undefined) continue;
    throw new GuildError("invalid_input", `cannot share ${path} on macOS: it holds ${secret}`, {
      next: "Share only the folders in it that the command needs.",
    });
  }
  return sandbox;
}

/**
 * The same sandbox for a stranger's `setup` and test commands on a helper's machine. It shows the
 * shared programs and no other share, and has no variables and no secrets. A preset's hosts do not
 * bind it, since a setup needs its registry, but the user's own `--net` does.
 */
export function forMissionCommands(sandbox: Sandbox): Sandbox {
  if (sandbox.kind === "none") return { kind: "none", env: {} };
  const named = sandbox.net?.named;
  const bare = { env: {}, net: named && { hosts: named, named, secrets: [] } };
  return sandbox.kind === "wrapper"
    ? { ...sandbox, ...bare }
    : { ...sandbox, ...bare, shares: sandbox.shares.filter((share) => share.isProgram) };
}

/** A wrapper, or no sandbox. Neither can filter hosts, so a preset's key is an ordinary variable. */
async function withoutProxy(options: SandboxOptions, env: Variables): Promise<Sandbox> {
  const { wrapper, net = [], secret = [] } = options;
  if (wrapper !== undefined) vetWrapper(wrapper, options);
  const isOffline = wrapper !== undefined && net.every((host) => host === "none");
  if (secret.length > 0 || (net.length > 0 && !isOffline)) {
    const flag = secret.length > 0 ? "--secret" : "--net";
    const other = wrapper === undefined ? "--no-sandbox" : "--wrapper";
    throw new GuildError("invalid_input", `${flag} cannot be enforced with ${other}`, {
      where: flag,
      next: `Drop ${other} to use Guildhall's own sandbox, or drop ${flag}.`,
    });
  }
  if (wrapper === undefined) return { kind: "none", env };
  const offline = net.length > 0 ? netPolicy(options, {}, {}) : undefined;
  return await proven({ kind: "wrapper", command: wrapper, env, net: offline });
}

function vetWrapper(wrapper: string, options: SandboxOptions): void {
  const refuse = (why: string, next: string): never => {
    throw new GuildError("invalid_input", why, { where: "--wrapper", next });
  };
  // An unset shell variable must not turn the sandbox off in silence.
  if (wrapper.trim() === "") refuse("the wrapper is empty", "Name a command, or drop the flag.");
  if (!options.sandbox) refuse("--no-sandbox contradicts --wrapper", "Drop one of them.");
  if (options.share?.length || options.shareWritable?.length) {
    refuse("a wrapper decides for itself what it shows", "Drop --share, and mount the path there.");
  }
}

async function proven(sandbox: Sandbox): Promise<Sandbox> {
  const folder = await Deno.makeTempDir({ prefix: "guildhall-probe-" });
  // A wrapper that loses the exit code would pass every `command` rule.
  const network = Boolean(sandbox.net?.hosts.length);
  const probe = { command: "exit 42", folder, network, timeoutMs: PROBE_TIMEOUT_MS };
  const { ended, code, tail } = await runCommand(sandbox, probe)
    .finally(() => Deno.remove(folder, { recursive: true }));
  if (ended === "exit" && code === 42) return sandbox;
  const why = ended === "exit" ? `a command exited 42, but ${code} came back` : tail || ended;
  if (sandbox.kind === "seatbelt") {
    throw new GuildError("no_sandbox", `the sandbox of macOS does not work: ${why}`, {
      next: `Start Guildhall outside any other sandbox, ${OTHER_WAYS}`,
    });
  }
  throw sandbox.kind === "wrapper"
    ? new GuildError("no_sandbox", `the wrapper does not work: ${why}`, {
      next: "Make it run its arguments, and pass on their output and exit code. " +
        "See docs/help.md#the-sandbox.",
    })
    : new GuildError("no_sandbox", `bubblewrap is installed, but does not work: ${why}`, {
      next: `Allow it user namespaces (AppArmor and containers often forbid them), ${OTHER_WAYS}`,
    });
}
