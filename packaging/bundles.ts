import { join, resolve } from "node:path";
import { runDeno } from "./deno.ts";
import { pathOf } from "./layout.ts";

/** Each folder under `dist/`, with what is bundled into it. */
const BUNDLES: Readonly<Record<string, readonly string[]>> = {
  bin: ["packaging/launcher.ts"],
  // Split, so that a command loads a hall or an MCP server only if it runs one.
  app: ["--code-splitting", "packaging/command.ts"],
  // Whole, since a process with no permissions may not load a second file.
  checker: ["actors/checker/process.ts"],
  deploy: ["packaging/deploy/main.ts"],
  // Split, so that both entries share one GuildError. For a browser means for any runtime.
  library: ["--code-splitting", "--platform=browser", "client/mod.ts", "client/site/kit.ts"],
};

/** Writes every bundle, and gives the path of each source file that went into one. */
export async function writeBundles(): Promise<string[]> {
  const sources = await Promise.all(
    Object.entries(BUNDLES).map(async ([name, args]) => {
      const folder = pathOf(`dist/${name}`);
      // The minifier inlines a `using` value that is read once, and so never disposes of it. Locks
      // and quotas rest on `using`, which only the code for browsers does without.
      const minify = args.includes("--platform=browser") ? ["--minify"] : [];
      await runDeno("bundle", ...minify, "--sourcemap=external", "--outdir", folder, ...args);
      return await takeSourceMaps(folder);
    }),
  );
  return sources.flat();
}

/** The maps are made only for what they list: they name the builder's own folders. */
async function takeSourceMaps(folder: string): Promise<string[]> {
  const sources: string[] = [];
  for (const { name, isDirectory } of await Array.fromAsync(Deno.readDir(folder))) {
    const path = join(folder, name);
    if (isDirectory) sources.push(...await takeSourceMaps(path));
    if (!name.endsWith(".map")) continue;
    const map = JSON.parse(await Deno.readTextFile(path)) as { sources: string[] };
    sources.push(...map.sources.map((source) => resolve(folder, source)));
    await Deno.remove(path);
  }
  return sources;
}
