// The builds that release_check.ts sets against each other. A build has its `root` folder, and the
// `command` that runs its `guildhall`.
import { join } from "node:path";
import { commandArgs } from "../../packaging/layout.ts";
import { attempt, succeed } from "../outside/program.ts";
import { ROOT } from "../support/cli.ts";

const RELEASED_COMMIT = "c0db43681ea3d98cb856cedcd39f6984d20a6aa2";

export const HEAD = { root: ROOT, command: [Deno.execPath(), ...commandArgs()] };

/** Puts the first release's source in the new folder `root`, from the project's history. */
export async function unpackRelease(root) {
  const found = await attempt("git", ["cat-file", "-e", `${RELEASED_COMMIT}^{commit}`], {
    cwd: ROOT,
  });
  if (found.code !== 0) {
    throw new Error(
      `Cannot build the first release: this checkout's history lacks commit ${RELEASED_COMMIT}. ` +
        "If the clone is shallow, run: git fetch --unshallow",
    );
  }
  await Deno.mkdir(root);
  await succeed("git", ["archive", "--output", `${root}.tar`, RELEASED_COMMIT], { cwd: ROOT });
  await succeed("tar", ["-xf", `${root}.tar`], { cwd: root });
}

/** The first release's package, built in `root` beside its source. */
export async function buildRelease(root) {
  await unpackRelease(root);
  await succeed(Deno.execPath(), ["task", "package"], { cwd: root });
  const alone = ["--no-config", "--no-lock", "--no-npm", "--no-remote"];
  const unstable = ["--unstable-kv", "--unstable-no-legacy-abort"];
  const entry = join(root, "dist/app/command.js");
  return { root, command: [Deno.execPath(), "run", "-A", ...alone, ...unstable, entry] };
}
