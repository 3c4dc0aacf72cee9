import { join } from "node:path";
import { installedOnce, pytestVenv } from "../support/test_tools.ts";
import { succeed } from "./program.ts";

/** What building an archive adds, and no commit has. */
const BUILT = /(^|\/)(PKG-INFO$|__pycache__\/|[^/]*\.egg-info\/)/;

async function download(kind, name, version, cwd) {
  if (kind === "go") {
    const env = { GOMODCACHE: join(cwd, "modules"), GOFLAGS: "-modcacherw" };
    const args = ["mod", "download", "-json", `${name}@${version}`];
    const { stdout } = await succeed("go", args, { cwd, env });
    return await Deno.rename(JSON.parse(stdout).Dir, join(cwd, "tree"));
  }
  if (kind === "npm") await succeed("npm", ["pack", "--silent", `${name}@${version}`], { cwd });
  else {
    const builders = await pytestVenv([
      "setuptools==80.9.0",
      "flit_core==3.12.0",
      "hatchling==1.27.0",
    ]);
    const flags = ["--quiet", "--no-deps", "--no-build-isolation", "--no-binary", name];
    await succeed(`${builders}/bin/pip`, ["download", ...flags, `${name}==${version}`], { cwd });
  }
  const [archive] = Deno.readDirSync(cwd);
  await Deno.mkdir(join(cwd, "tree"));
  await succeed("tar", ["-xzf", archive.name, "--strip-components=1", "-C", "tree"], { cwd });
}

/** A published version's files, as `{ path: bytes }`. */
export async function published(kind, name, version) {
  const fill = (folder) => download(kind, name, version, folder);
  const cwd = join(await installedOnce(kind, [name, version], fill), "tree");
  const { stdout } = await succeed("find", [".", "-type", "f", "-printf", "%P\\n"], { cwd });
  const paths = stdout.trim().split("\n").filter((path) => !BUILT.test(path));
  return Object.fromEntries(paths.map((path) => [path, Deno.readFileSync(join(cwd, path))]));
}
