import { LEAST_PI } from "../../protocol/manifest/connections.ts";
import type { SandboxFlags } from "../commands/sandbox_flags.ts";
import { findProgram } from "../files/paths.ts";
import { HARNESS_FILE, knownHarnesses } from "../harnesses/catalog.ts";
import { choose, type Named } from "../harnesses/choice.ts";
import { readyHarness, versionWithoutKey } from "../harnesses/readiness.ts";
import { namedVariables, type Variables } from "../sandbox/environment.ts";
import { SHORTEST_SECRET } from "../sandbox/net_policy.ts";
import { fault, faultOf, type Finding, isOlder, note, ok } from "./finding.ts";

/** Each harness, as `--with` would find it. With no sandbox that works, none is started. */
export async function checkHarnesses(flags: SandboxFlags, canStart: boolean): Promise<Finding[]> {
  const known = await knownHarnesses().catch((error) => faultOf(HARNESS_FILE, error));
  if (!(known instanceof Map)) return [known];
  const host = Deno.env.toObject();
  const variables = { ...host, ...namedVariables(flags.env ?? [], host) };
  const findings = await Promise.all([...known].map(([name, harness]) => {
    // A wrapper's programs cannot be seen from here, so the user's own stand for them.
    if (findProgram(harness.program, host.PATH ?? "") === undefined) {
      return [note(name, "not installed")];
    }
    return checkHarness({ name, harness }, flags, variables, canStart);
  }));

  // A program that fails may print its environment.
  const secrets = [...known.values()]
    .flatMap(({ providers }) => Object.values(providers).flatMap(({ keys }) => keys))
    .map((key) => ({ key, value: variables[key]?.trim() ?? "" }))
    .filter(({ value }) => value.length >= SHORTEST_SECRET);
  return findings.flat().map((finding) => ({
    ...finding,
    detail: secrets.reduce((text, { key, value }) => text.replaceAll(value, key), finding.detail),
  }));
}

async function checkHarness(
  named: Named,
  flags: SandboxFlags,
  variables: Variables,
  canStart: boolean,
): Promise<Finding[]> {
  const { name } = named;
  const start = canStart
    ? await versionWithoutKey(named, flags)
      .then((version) => versionFinding(named, version, flags), (error) => faultOf(name, error))
    : note(name, "installed, but not started, since the sandbox has a fault");
  const check = `${name} key`;
  try {
    const { key } = choose(named, variables);
    if (start.status !== "ok") return [start, ok(check, `${key} is set, and was not tried`)];
    const { keyStatus, warnings } = await readyHarness(name, flags);
    const detail = `${key} is set${
      keyStatus === "accepted" ? ", and the provider accepts it" : ""
    }`;
    return [start, (warnings.length > 0 ? note : ok)(check, [detail, ...warnings].join("\n"))];
  } catch (error) {
    const finding = faultOf(check, error);
    return [start, { ...finding, detail: `${finding.detail} Only --with ${name} needs this.` }];
  }
}

function versionFinding({ name, harness }: Named, version: string, flags: SandboxFlags): Finding {
  if (harness.program !== "pi" || !isOlder(version, LEAST_PI)) {
    return ok(name, `${version} starts${flags.sandbox ? " in the sandbox" : ""}`);
  }
  const cure = `With Node 22.19 or later, run: ${harness.install ?? "its installer"}`;
  return fault(name, `${version} has no MCP, which came with ${LEAST_PI}`, cure);
}
