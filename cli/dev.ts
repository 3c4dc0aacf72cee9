// `deno task dev`: runs `guildhall serve` with the permissions that a hall needs, and no others.
// A task's own flags cannot say that, since they would have to name the folder in `--data`.
import { tmpdir } from "node:os";
import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { FRUGAL_HEAP } from "../packaging/layout.ts";

const ROOT = fileURLToPath(new URL("../", import.meta.url));

const { data } = parseArgs({
  args: Deno.args,
  options: { data: { type: "string" } },
  strict: false,
}).values;
const folder = resolve(typeof data === "string" ? data : Deno.env.get("GUILDHALL_DATA") || "data");
// A permission cannot name a path that has a comma, so the folder above stands in for it.
const nameable = (path: string): string => path.includes(",") ? nameable(dirname(path)) : path;
const list = (...paths: string[]): string => paths.map(nameable).join(",");
// Where the loader's variables are set, Deno starts no program under a permission that names it.
const canName = !Deno.execPath().includes(",") && !Object.entries(Deno.env.toObject())
  .some(([name, value]) => /^(LD|DYLD)_/.test(name) && value);

const hall = new Deno.Command(Deno.execPath(), {
  args: [
    "run",
    "--no-prompt",
    FRUGAL_HEAP,
    "--allow-net",
    "--allow-env",
    `--allow-read=${list(ROOT, folder, tmpdir())}`,
    `--allow-write=${list(folder, tmpdir())}`,
    // Deno itself, as the checkers and as the bundler of the pages' scripts.
    canName ? `--allow-run=${Deno.execPath()}` : "--allow-run",
    fileURLToPath(new URL("main.ts", import.meta.url)),
    ...["serve", "--data", folder, ...Deno.args],
  ],
}).spawn();

// Windows sends Ctrl-C to every process of the console, and has no other signal to pass on.
if (Deno.build.os === "windows") Deno.addSignalListener("SIGINT", () => {});
else {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    Deno.addSignalListener(signal, () => hall.kill(signal));
  }
}
Deno.exit((await hall.status).code);
