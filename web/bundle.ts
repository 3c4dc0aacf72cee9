import { join } from "node:path";
import { pathOf, ROOT } from "../packaging/layout.ts";
import { type Files, readFolder } from "./folder.ts";

/** The one script that a page names. It loads the islands that the page holds, and no others. */
export const CLIENT_ENTRY = "client.js";

const BUILD_TIMEOUT_MS = 120_000;

/** Whether `name` is one that the bundler gave, which ends in a hash of the script. */
export function isChunk(name: string): boolean {
  return /-[A-Z\d]{8}\.js$/.test(name);
}

/** Builds the browser's scripts for `islands` (paths under `islands/`). Leaves nothing on disk. */
export async function bundleClient(islands: readonly string[]): Promise<Files> {
  const folder = await Deno.makeTempDir({ prefix: "guildhall-client-" });
  try {
    const [entry, out] = [join(folder, CLIENT_ENTRY), join(folder, "out")];
    await Deno.writeTextFile(entry, entrySource(islands));
    const { success, stderr } = await new Deno.Command(Deno.execPath(), {
      args: ["bundle", "--platform=browser", "--minify", "--code-splitting", "--outdir", out]
        .concat("--config", pathOf("deno.json"), entry),
      cwd: ROOT,
      env: { NO_COLOR: "1" },
      stdin: "null",
      stdout: "null",
      signal: AbortSignal.timeout(BUILD_TIMEOUT_MS),
    }).output();
    if (!success) throw new Error(`Cannot bundle the islands: ${new TextDecoder().decode(stderr)}`);
    return await readFolder(out);
  } finally {
    await Deno.remove(folder, { recursive: true });
  }
}

function entrySource(islands: readonly string[]): string {
  const specifier = (path: string): string => JSON.stringify(new URL(path, ROOT).href);
  const loaders = islands.map((file) =>
    `${JSON.stringify(file)}: () => import(${specifier(`islands/${file}`)})`
  );
  return `import { hydrateIslands } from ${specifier("web/hydrate.ts")};
hydrateIslands({ ${loaders.join(", ")} });`;
}
