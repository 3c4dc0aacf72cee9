import { tmpdir } from "node:os";
import { join } from "node:path";
import { digestOfJson } from "../../protocol/trust/digest.ts";
import { succeed } from "../outside/program.ts";

/** A virtual environment with pytest and these pinned packages. Its programs are in `bin/`. */
export function pytestVenv(packages = []) {
  const pinned = ["pytest==9.2.0", ...packages];
  return installedOnce("python", pinned, async (folder) => {
    await succeed("python3", ["-m", "venv", folder]);
    await succeed(join(folder, "bin/python"), ["-m", "pip", "install", "--quiet", ...pinned]);
  });
}

/** A `node_modules` folder with Vitest and Jest, in versions that run on Node 20. */
export function jsRunnerModules() {
  return nodeModules(["vitest@3.2.4", "vite@6.4.1", "jest@30.5.2"]);
}

/** A `node_modules` folder with these pinned packages. */
export async function nodeModules(pinned) {
  const installed = await installedOnce("node", pinned, async (folder) => {
    await Deno.writeTextFile(join(folder, "package.json"), "{}");
    const flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--legacy-peer-deps"];
    await succeed("npm", ["install", ...flags, ...pinned], { cwd: folder });
  });
  return join(installed, "node_modules");
}

/** A build cache for Go that outlives a check, so that the standard library is compiled once. */
export function goCache() {
  return installedOnce("go-build", [], () => {});
}

/** A folder under the system's temp that `install` fills once, for every check that asks. */
export async function installedOnce(kind, pinned, install) {
  const root = join(tmpdir(), `guildhall-test-tools-${Deno.uid()}`);
  const folder = join(root, `${kind}-${digestOfJson(pinned).slice(-12)}`);
  await Deno.mkdir(root, { recursive: true, mode: 0o700 });
  using lock = await Deno.open(`${folder}.lock`, { create: true, write: true });
  await lock.lock(true);
  const done = join(folder, "installed");
  if (await Deno.stat(done).catch(() => false)) return folder;
  await Deno.remove(folder, { recursive: true }).catch(() => {});
  await Deno.mkdir(folder);
  await install(folder);
  await Deno.writeTextFile(done, "");
  return folder;
}
