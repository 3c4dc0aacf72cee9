import { cp, mkdir } from "node:fs/promises";
import { dirname, join, posix } from "node:path";
import config from "../deno.json" with { type: "json" };
import { runDeno } from "./deno.ts";
import { pathOf } from "./layout.ts";
import type { Bundled } from "./notices.ts";

const ENTRIES = ["client/mod", "client/site/kit"];
const SPECIFIER = /(?<=^(?:import|export|\}) [^"\n]*?\bfrom "|^import "|\bimport\(")[^"]+/gm;

const COMPILER_OPTIONS = {
  // What Node 20 has, so the build fails if the library comes to use anything newer.
  lib: ["es2023", "es2024.string", "dom"],
  target: "es2023",
  module: "preserve",
  types: [],
  strict: true,
  noUncheckedIndexedAccess: true,
  skipLibCheck: true,
  allowImportingTsExtensions: true,
  declaration: true,
  emitDeclarationOnly: true,
  rootDir: ".",
  outDir: "types",
};

/**
 * Writes the library's types to `dist/types/`. They are inferred from zod's, so those are copied in
 * too: the package depends on nothing but Deno.
 */
export async function writeDeclarations(packages: readonly Bundled[]): Promise<void> {
  const project = await Deno.makeTempDir({ prefix: "guildhall-types-" });
  try {
    await layOut(project, packages);
    const inProject = `--config=${join(project, "deno.json")}`;
    await runDeno("install", inProject);
    await runDeno("run", "-A", inProject, "typescript/tsc", "--project", project);
    await copyReachable(project);
  } finally {
    await Deno.remove(project, { recursive: true });
  }
}

/** The library's source as tsc expects a project, whose packages go in `node_modules`. */
async function layOut(project: string, packages: readonly Bundled[]): Promise<void> {
  for (const folder of ["client", "protocol"]) {
    await cp(pathOf(folder), join(project, folder), { recursive: true });
  }
  const needed = new Set(["typescript", ...packages.map(({ name }) => name)]);
  const imports = Object.entries(config.imports).filter(([name]) => needed.has(name));
  await Deno.copyFile(pathOf("deno.lock"), join(project, "deno.lock"));
  await Deno.writeTextFile(
    join(project, "deno.json"),
    JSON.stringify({ imports: Object.fromEntries(imports), nodeModulesDir: "auto" }),
  );
  // The library uses it where it finds it, and no public type names it.
  await Deno.writeTextFile(join(project, "node.d.ts"), 'declare module "node:crypto";');
  const files = ["node.d.ts", ...ENTRIES.map((entry) => `${entry}.ts`)];
  await Deno.writeTextFile(
    join(project, "tsconfig.json"),
    JSON.stringify({ compilerOptions: COMPILER_OPTIONS, files }),
  );
}

async function copyReachable(project: string): Promise<void> {
  // A Set's iterator reaches what is added on the way.
  const modules = new Set(ENTRIES);
  for (const module of modules) {
    const file = `${module}.d.ts`;
    const from = join(project, module.startsWith("zod/") ? "node_modules" : "types", file);
    const text = (await Deno.readTextFile(from)).replace(SPECIFIER, (specifier) => {
      const target = moduleOf(specifier, module);
      modules.add(target);
      return `./${posix.relative(`/${posix.dirname(module)}`, `/${target}`)}.js`;
    });
    const to = pathOf(`dist/types/${file}`);
    await mkdir(dirname(to), { recursive: true });
    await Deno.writeTextFile(to, text);
  }
}

function moduleOf(specifier: string, importer: string): string {
  if (specifier === "zod") return "zod/index";
  if (specifier.startsWith(".")) {
    return posix.join(posix.dirname(importer), specifier).replace(/\.[jt]s$/, "");
  }
  throw new Error(`Cannot ship the types of ${importer}: they expose the package ${specifier}`);
}
