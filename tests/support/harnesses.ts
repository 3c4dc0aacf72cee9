/**
 * Pinned copies of the real coding harnesses, from npm, in one cache folder under the system's
 * temporary folder. A check uses these and never a copy that the machine already had.
 * `deno run -A tests/support/harnesses.ts [NAME...]` fills the cache.
 */
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const PACKAGES = {
  node: "node@22.23.3",
  claude: "@anthropic-ai/claude-code@2.1.358",
  codex: "@openai/codex@0.177.3",
  gemini: "@google/gemini-cli@0.72.0",
  opencode: "opencode-ai@1.19.5",
  pi: "@earendil-works/pi-coding-agent@1.10.0",
};

export type RealHarness = Exclude<keyof typeof PACKAGES, "node">;
export const REAL_HARNESSES: RealHarness[] = ["claude", "codex", "gemini", "opencode", "pi"];

const CACHE = join(tmpdir(), "guildhall-harnesses");

/** Installs what the cache lacks. Returns the folders that put these and Node 22 on a PATH. */
export async function installHarnesses(names: readonly RealHarness[]): Promise<string[]> {
  const folders = [];
  for (const name of ["node", ...names] as const) folders.push(await install(PACKAGES[name]));
  return folders;
}

async function install(spec: string): Promise<string> {
  const folder = join(CACHE, spec.replace("/", "+"));
  const done = join(folder, "installed");
  await Deno.mkdir(folder, { recursive: true });
  using lock = await Deno.open(join(folder, "lock"), { create: true, write: true });
  await lock.lock(true);
  if (!existsSync(done)) {
    const { success, stderr } = await new Deno.Command("npm", {
      args: ["install", "--prefix", folder, "--no-audit", "--no-fund", "--loglevel=error", spec],
      cwd: folder,
    }).output();
    if (!success) throw new Error(`Cannot install ${spec}:\n${new TextDecoder().decode(stderr)}`);
    await Deno.writeTextFile(done, "");
  }
  return join(folder, "node_modules", ".bin");
}

/** The harnesses that a command line names, or all of them if it names none. */
export function harnessesNamed(args: string[]): RealHarness[] {
  const unknown = args.find((name) => !REAL_HARNESSES.includes(name as RealHarness));
  if (unknown) {
    throw new Error(`No harness "${unknown}": name any of ${REAL_HARNESSES.join(", ")}.`);
  }
  return args.length > 0 ? args as RealHarness[] : REAL_HARNESSES;
}

if (import.meta.main) console.log((await installHarnesses(harnessesNamed(Deno.args))).join(":"));
