import { execFileSync } from "node:child_process";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { ROOT } from "./cli.ts";
import { installHarnesses } from "./harnesses.ts";

const MARK = "GUILDHALL_CHECK_IS_ISOLATED";

/**
 * Returns only in a copy of this script that has an empty environment, a scratch home, a network of
 * loopback alone, and our own copies of the harnesses `names` first on its PATH. The first copy
 * installs them, waits for the second, and exits with its code.
 */
export async function isolate(names) {
  if (Deno.env.get(MARK)) return;
  const path = [...await installHarnesses(names), dirname(Deno.execPath()), "/usr/bin", "/bin"];
  const deno = (...args) => execFileSync(Deno.execPath(), args, { cwd: ROOT, encoding: "utf8" });
  // Nothing can be fetched in there.
  deno("install", "--quiet", "--entrypoint", "cli/main.ts");
  const { denoDir } = JSON.parse(deno("info", "--json"));
  const home = await Deno.makeTempDir({ prefix: "guildhall-home-" });
  const script = ["run", "-A", "--config", join(ROOT, "deno.json"), fileURLToPath(Deno.mainModule)];
  const { code } = await new Deno.Command("bwrap", {
    args: [
      ...["--unshare-net", "--die-with-parent", "--dev-bind", "/", "/"],
      ...[Deno.execPath(), ...script, ...Deno.args],
    ],
    clearEnv: true,
    env: {
      [MARK]: "1",
      PATH: path.join(":"),
      HOME: home,
      DENO_DIR: denoDir,
      NO_COLOR: "1",
      TMPDIR: tmpdir(),
    },
    stdin: "null",
  }).spawn().status;
  await Deno.remove(home, { recursive: true });
  Deno.exit(code);
}
