// Where the product's files lie, and how its programs start, in a checkout and in a build alike.
import { fileURLToPath } from "node:url";

/** Whether this code runs from a build. Every bundle lies in a folder directly under `dist/`. */
export const IS_BUILT: boolean = !import.meta.url.endsWith(".ts");

/** The checkout, or the installed package. */
export const ROOT: URL = new URL(IS_BUILT ? "../../" : "../", import.meta.url);

export const EXAMPLE_MISSIONS: URL = new URL("fixtures/missions/", ROOT);
export const SKILL_FILE: URL = new URL("cli/connector/SKILL.md", ROOT);
export const BUILT_ASSETS: URL = new URL("dist/assets/", ROOT);

/** The variable by which the launcher, or the connector, tells the command its process id. */
export const LAUNCHER_VARIABLE = "GUILDHALL_LAUNCHER";

/** A bundle holds all its code, so it heeds no project's settings and asks no registry. */
const SELF_CONTAINED = ["--no-config", "--no-lock", "--no-npm", "--no-remote"];

/**
 * Left alone, V8 lets a heap grow to four times what is in use, and a busy hall to twice the memory.
 * It also keeps shrinking the space for new objects, which it must then collect more often, and
 * collects a whole heap twice in every quiet half minute. It can be told otherwise only at the start,
 * so the tasks in `deno.json` repeat this. Deploy's older Deno must know each flag, for a restore.
 */
export const FRUGAL_HEAP: string = "--v8-flags=" + [
  "--heap-growing-percent=40",
  "--initial-old-space-size=64",
  "--min-semi-space-size=16",
  "--max-semi-space-size=16",
  "--memory-reducer-gc-count=1",
  "--gc-memory-reducer-start-delay-ms=300000",
].join();

export function pathOf(file: string): string {
  return fileURLToPath(new URL(file, ROOT));
}

/** Deno's arguments for running the `guildhall` command. */
export function commandArgs(): string[] {
  const unstable = ["--unstable-kv", "--unstable-no-legacy-abort"];
  return IS_BUILT
    ? ["run", "-A", FRUGAL_HEAP, ...SELF_CONTAINED, ...unstable, pathOf("dist/app/command.js")]
    : ["run", "-A", FRUGAL_HEAP, "--config", pathOf("deno.json"), pathOf("cli/main.ts")];
}

/** What follows `deno run` to start a checker. It grants no permission. */
export function checkerArgs(): string[] {
  return IS_BUILT
    ? [...SELF_CONTAINED, pathOf("dist/checker/process.js")]
    : ["--config", pathOf("deno.json"), pathOf("actors/checker/process.ts")];
}
