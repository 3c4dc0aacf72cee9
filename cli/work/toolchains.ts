import type { Posting } from "../../protocol/mission/posting_schema.ts";
import { isRefusal } from "../../protocol/errors.ts";
import { findProgram, isWithin, realPath } from "../files/paths.ts";
import { isBuiltIn, type Sandbox } from "../sandbox/kinds.ts";
import { resolveShare } from "../sandbox/share.ts";

/** The programs that run tests, and the others that each needs. */
const TOOLCHAINS: Readonly<Record<string, readonly string[]>> = {
  ...Object.fromEntries(["python", "python3", "node", "deno", "go"].map((name) => [name, []])),
  ...Object.fromEntries(["pytest", "pip", "pip3", "uv"].map((name) => [name, ["python3"]])),
  ...Object.fromEntries(
    ["npm", "npx", "pnpm", "yarn", "jest", "vitest"].map((name) => [name, ["node"]]),
  ),
  cargo: ["rustc"],
};

/**
 * `sandbox`, showing read-only the installed toolchains that a mission's `tests` rules name, so that
 * the plain command is enough. It is for a mission that the user has chosen to run.
 */
export function withToolchains(
  sandbox: Sandbox,
  postings: readonly Pick<Posting, "roles">[],
  report: (line: string) => void,
): Sandbox {
  const commands = postings.flatMap(({ roles }) => roles).flatMap(({ outputs }) => outputs)
    .flatMap(({ rules }) => rules)
    .flatMap((rule) => rule.rule === "tests" ? [rule.run, rule.setup ?? "", rule.score ?? ""] : []);
  return withProgramsOf(sandbox, commands, report);
}

export function withProgramsOf(
  sandbox: Sandbox,
  commands: readonly string[],
  report: (line: string) => void,
): Sandbox {
  if (!isBuiltIn(sandbox)) return sandbox;
  const host = sandbox.host();
  const named = commands.flatMap((command) => command.split(/[\s;&|()]+/))
    .flatMap((word) => Object.hasOwn(TOOLCHAINS, word) ? [word, ...TOOLCHAINS[word]!] : []);
  const shares = [...sandbox.shares];
  for (const name of new Set(named)) {
    const program = findProgram(name, host.PATH ?? "");
    if (!program) continue;
    const shown = ["/usr", ...shares.flatMap(({ paths }) => paths)];
    const isShown = (path: string): boolean => shown.some((each) => isWithin(each, path));
    if (isShown(program) && isShown(realPath(program))) continue;
    try {
      shares.push(resolveShare(name, { writable: false, secrets: sandbox.secrets, host }));
      report(`Showing ${name} to the sandbox, read-only: ${shares.at(-1)!.paths.join(", ")}`);
    } catch (error) {
      // The run then says that the program is missing.
      if (!isRefusal(error, "invalid_input")) throw error;
    }
  }
  return { ...sandbox, shares };
}
