import { shellWord } from "../../protocol/manifest/connections.ts";
import { type Confinement, confinementOf, type SandboxFlags } from "../commands/sandbox_flags.ts";
import { findProgram } from "../files/paths.ts";
import { namedVariables, type Variables } from "../sandbox/environment.ts";
import { hostName, isLoopback } from "../sandbox/hosts.ts";
import { SHORTEST_SECRET } from "../sandbox/net_policy.ts";
import { runCommand } from "../sandbox/run.ts";
import { interpreterOf } from "../work/readiness.ts";
import { scratch } from "../work/scratch.ts";
import { knownHarnesses } from "./catalog.ts";
import { choose, harnessNamed, type Named, refusal } from "./choice.ts";
import type { Choice, Harness } from "./harness.ts";
import { checkKey, type KeyStatus } from "./key_check.ts";

const START_TIMEOUT_MS = 120_000;

/** A harness that starts in its sandbox, with a credential that nobody has refused. */
export interface ReadyHarness extends Named {
  readonly choice: Choice;
  readonly confinement: Confinement;
  /** The last line that `--version` printed. */
  readonly version: string;
  readonly keyStatus: Exclude<KeyStatus, "rejected">;
  readonly warnings: readonly string[];
}

/**
 * Checks `NAME[:MODEL]` as far as can be done without spending: the program, the credential and the
 * sandbox that `flags` ask for. Throws `invalid_input` or `no_sandbox`, with the cure.
 */
export async function readyHarness(
  given: string,
  flags: SandboxFlags = { sandbox: true },
): Promise<ReadyHarness> {
  const named = harnessNamed(given, await knownHarnesses());
  const { name, harness } = named;
  const host = Deno.env.toObject();
  const passed = namedVariables(flags.env ?? [], host);
  const choice = choose(named, host, passed);
  const { key, url } = choice;
  const { api, urlVariable } = harness.providers[choice.provider]!;
  const value = (passed[key] ?? host[key]!).trim();
  if (/[^!-~]/.test(value)) {
    throw refusal(`${key} holds a space, or a character that no key has.`, "Export it again.");
  }

  const exposure = exposureOf(choice, value, flags, key in passed);
  const credential = { [key]: value };
  const confinement = await confinementOf(withoutVariable(flags, key), {
    net: [hostAndPort(url)],
    // A wrapper has programs of its own.
    share: flags.wrapper === undefined ? await sharesOf(named, host) : [],
    secrets: exposure ? {} : credential,
    env: { ...harness.env, ...urlVariable && { [urlVariable]: url }, ...exposure && credential },
  });
  const [version, keyStatus] = await Promise.all([
    versionOf(harness, confinement),
    checkKey(api, choice, value),
  ]);

  const { origin } = new URL(url);
  if (keyStatus === "rejected") {
    throw refusal(
      `${origin} rejects the credential in ${key}.`,
      `Export a ${key} that it accepts.`,
    );
  }
  // A remote host may be back in a moment, and a wrapper's loopback is not this one.
  if (keyStatus === "unreachable" && isLocal(url) && flags.wrapper === undefined) {
    throw refusal(
      `${origin}, where ${name} would find its model, does not answer.`,
      `Start that server, or correct ${urlVariable ?? "the provider's url"}.`,
    );
  }
  const warnings = [
    ...exposure ? [`The model can read ${key}, as ${exposure}.`] : [],
    ...keyStatus === "unreachable" ? [`${origin} did not answer, so ${key} is not checked.`] : [],
  ];
  return { ...named, choice, confinement, version, keyStatus, warnings };
}

/** `flags`, less any `--env` that passes `name`. */
export function withoutVariable(flags: SandboxFlags, name: string): SandboxFlags {
  return { ...flags, env: flags.env?.filter((flag) => flag.split("=")[0] !== name) };
}

/** The harness's version, as it prints it in the sandbox with no credential. Throws if it fails. */
export async function versionWithoutKey(named: Named, flags: SandboxFlags): Promise<string> {
  const share = flags.wrapper === undefined ? await sharesOf(named, Deno.env.toObject()) : [];
  const preset = { net: [], share, secrets: {}, env: { ...named.harness.env } };
  return await versionOf(named.harness, await confinementOf(flags, preset));
}

/** Why the credential cannot be hidden behind a placeholder, if it cannot. */
function exposureOf(
  { key, url }: Choice,
  value: string,
  flags: SandboxFlags,
  isPassed: boolean,
): string | undefined {
  if (!flags.sandbox || flags.wrapper !== undefined) return "only Guildhall's own sandbox hides it";
  // Servers of local models take any word for a key.
  if (value.length < SHORTEST_SECRET) return "it is too short to be hidden";
  if (url.startsWith("https:") || isLocal(url)) return undefined;
  if (isPassed) return "its host is reached by plain HTTP";
  throw refusal(
    `${key} cannot be hidden on its way to ${new URL(url).origin}, which is plain HTTP.`,
    `Use an https:// address, or add --env ${key} to let the model and the network see it.`,
  );
}

/** The program, with the interpreter that it needs if it is a script. */
async function sharesOf({ name, harness }: Named, { PATH = "" }: Variables): Promise<string[]> {
  const { program, install, share = [] } = harness;
  const path = findProgram(program, PATH);
  if (path === undefined) {
    throw refusal(
      `${name} is not installed: there is no ${program} on the PATH.`,
      install ? `Run: ${install}` : "Install it, or add its folder to the PATH.",
    );
  }
  const interpreter = await interpreterOf(path);
  return [program, ...interpreter && findProgram(interpreter, PATH) ? [interpreter] : [], ...share];
}

async function versionOf({ program }: Harness, { sandbox }: Confinement): Promise<string> {
  await using folder = await scratch();
  const { code, tail, hint } = await runCommand(sandbox, {
    command: `${shellWord(program)} --version`,
    folder: folder.path,
    network: false,
    timeoutMs: START_TIMEOUT_MS,
  });
  if (code === 0) return tail.trim().split("\n").at(-1)!;
  throw refusal(
    `${program} --version fails where the work would run:\n${tail.trim()}`,
    hint ?? "Mend its installation, or show the sandbox what it needs with --share.",
  );
}

function hostAndPort(url: string): string {
  const { hostname, port, protocol } = new URL(url);
  return `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;
}

function isLocal(url: string): boolean {
  return isLoopback(hostName(new URL(url).hostname) ?? "");
}
