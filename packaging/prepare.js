// npm's `prepare`, which builds the package when it is installed from git. Node runs it as it is.
import { execSync } from "node:child_process";
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { basename, join } from "node:path";
import process from "node:process";

const { name, version, optionalDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const isNpmsClone = basename(process.cwd()).startsWith("git-clone");

/** Under `-g`, npm before 12 installs a link to its clone, deletes the clone and reports success. */
function isLinkedGlobally() {
  const { npm_config_global_prefix: prefix = "" } = process.env;
  const place = join(prefix, process.platform === "win32" ? "" : "lib", "node_modules", name);
  return existsSync(place) && realpathSync(place) === realpathSync(".");
}

if (isNpmsClone && isLinkedGlobally()) {
  console.error("This npm would leave a broken link. Run the same command with --install-links.");
  process.exit(1);
}
// npm prepares its clone twice, and the tarball is the last thing that a build writes.
if (!isNpmsClone || !existsSync(`dist/${name}-${version}.tgz`)) {
  // Through npx, since under `-g` npm has not installed the clone's own Deno.
  const deno = `npx -y --global=false deno@${optionalDependencies.deno}`;
  execSync(`${deno} task package`, { stdio: "inherit" });
}
