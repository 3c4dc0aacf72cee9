import { accessSync, constants } from "node:fs";
import { dirname } from "node:path";
import { shellWord } from "../../protocol/manifest/connections.ts";
import { signerFromSeed } from "../../protocol/trust/keys.ts";
import { confinementOf, type SandboxFlags } from "../commands/sandbox_flags.ts";
import { entryAt, realPath } from "../files/paths.ts";
import { userGitVariables } from "../files/user_git.ts";
import type { Home } from "../home/home.ts";
import { readKey } from "../home/stored.ts";
import { isBuiltIn } from "../sandbox/kinds.ts";
import { fault, faultOf, type Finding, isOlder, note, ok } from "./finding.ts";

/** The first git that can be held to addresses that were checked. */
const LEAST_GIT = "2.37";
const GIT_TIMEOUT_MS = 30_000;

/** The sandbox itself comes first, and then its proxy. Each has run a command, if it is `ok`. */
export async function checkSandbox(flags: SandboxFlags): Promise<Finding[]> {
  const findings: Finding[] = [];
  try {
    const { sandbox } = await confinementOf(flags);
    findings.push(
      sandbox.kind === "none"
        ? note("sandbox", "none, so a command can read all that you can")
        : ok("sandbox", `${sandbox.kind} runs a command`),
    );
    if (!isBuiltIn(sandbox)) {
      return [
        ...findings,
        note("--net", "only Guildhall's own sandbox limits hosts and hides keys"),
      ];
    }
    // The proxy is started for this host, and nothing connects to it.
    await confinementOf({ ...flags, net: ["127.0.0.1:1"] });
    return [...findings, ok("--net", "the proxy that limits hosts and hides keys starts")];
  } catch (error) {
    return [...findings, faultOf(findings.length === 0 ? "sandbox" : "--net", error)];
  }
}

export async function checkGit(): Promise<Finding> {
  const install = "Install git: apt install git, or dnf, pacman, apk or brew likewise.";
  let output: Deno.CommandOutput;
  try {
    output = await new Deno.Command("git", {
      args: ["--version"],
      clearEnv: true,
      env: userGitVariables(),
      signal: AbortSignal.timeout(GIT_TIMEOUT_MS),
    }).output();
  } catch {
    return fault("git", "not installed, so no repository can be an input", install);
  }
  const said = new TextDecoder().decode(output.success ? output.stdout : output.stderr).trim();
  if (!output.success) return fault("git", `git --version fails: ${said}`, install);
  if (!isOlder(said, LEAST_GIT)) return ok("git", said);
  const detail =
    `${said} cannot be held to a public address when it clones a stranger's repository`;
  return note("git", detail, `Upgrade to ${LEAST_GIT} or later.`);
}

export async function checkHome(home: Home): Promise<Finding> {
  const { folder } = home;
  try {
    const seed = await readKey(home.keyPath);
    const halls = await home.halls();
    let nearest = folder;
    while (!entryAt(nearest)) nearest = dirname(nearest);
    accessSync(nearest, constants.W_OK);
    if (!seed) {
      return halls
        ? fault(
          "home",
          `${home.keyPath} is missing, although a hall was joined`,
          "Put the key back, or become a new agent: guildhall join --name NAME",
        )
        : ok("home", `${folder} has no key yet`);
    }
    if (Deno.build.os !== "windows" && (entryAt(realPath(home.keyPath))?.mode ?? 0) & 0o077) {
      const cure = `Run: chmod 600 ${shellWord(home.keyPath)}`;
      return fault("home", `${home.keyPath} is open to other users`, cure);
    }
    return ok("home", `${folder} has the key of ${(await signerFromSeed(seed)).id}`);
  } catch (error) {
    return faultOf("home", error);
  }
}
