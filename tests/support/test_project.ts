import { dirname, join } from "node:path";
import { runnerOf } from "../../cli/testing/runners/mod.ts";

/** The files `{ path: text }` as a runner sees them. */
export function treeOf(files) {
  return { paths: Object.keys(files), text: (path) => files[path] };
}

/** A scratch folder in which a command runs, each time on a new tree and with one cache. */
export async function testProject({ env = {}, nodeModules } = {}) {
  const root = await Deno.realPath(await Deno.makeTempDir({ prefix: "guildhall-project-" }));
  const [cwd, report, cache] = ["tree", "report", "cache"].map((name) => join(root, name));
  const paths = { cwd, report, cache };
  await Deno.mkdir(cache);

  async function run(command, files, { warmUp = false } = {}) {
    for (const old of [cwd, report]) await Deno.remove(old, { recursive: true }).catch(() => {});
    for (const [path, text] of Object.entries(files)) {
      await Deno.mkdir(dirname(join(cwd, path)), { recursive: true });
      await Deno.writeTextFile(join(cwd, path), text, { mode: 0o755 });
    }
    if (nodeModules) await Deno.symlink(nodeModules, join(cwd, "node_modules"));
    const { runner, invocation } = runnerOf(command, treeOf(files), paths);
    const { stdout } = await new Deno.Command("sh", {
      args: ["-c", 'exec sh -c "$0" 2>&1', warmUp ? invocation.warmUp : invocation.command],
      cwd,
      env: { ...env, GUILDHALL_REPORT: report, ...invocation.env },
    }).output();
    const log = new TextDecoder().decode(stdout);
    const written = await Deno.readTextFile(report).catch(() => undefined);
    return { runner, log, results: runner.results({ report: written, log }, paths) };
  }

  return { run, [Symbol.asyncDispose]: () => Deno.remove(root, { recursive: true }) };
}
