// Builds dist/: the package's files, its tarball, and the entry for Deno Deploy.
import { createHash } from "node:crypto";
import { rm } from "node:fs/promises";
import manifest from "../package.json" with { type: "json" };
import { islands } from "../routes/(_shared)/table.ts";
import { buildAssets } from "../web/assets.ts";
import { writeBundles } from "./bundles.ts";
import { writeDeclarations } from "./declarations.ts";
import { BUILT_ASSETS, pathOf } from "./layout.ts";
import { noticesOf, packagesOf } from "./notices.ts";
import { CONTENTS_FILE, pack, type PackageContents, TARBALL_FILE } from "./tarball.ts";

/** npm packs these whatever `files` says, and an install from git must get the same package. */
const ALWAYS_PACKED = ["package.json", "README.md", "LICENSE"];

async function writeAssets(): Promise<void> {
  const assets = await buildAssets(Object.keys(islands));
  await Deno.mkdir(BUILT_ASSETS, { recursive: true });
  for (const [name, bytes] of assets) await Deno.writeFile(new URL(name, BUILT_ASSETS), bytes);
}

function filesAt(path: string): string[] {
  if (!Deno.statSync(pathOf(path)).isDirectory) return [path];
  return [...Deno.readDirSync(pathOf(path))].flatMap(({ name }) => filesAt(`${path}/${name}`));
}

function contentsOf(paths: readonly string[]): PackageContents {
  const hash = createHash("sha256");
  const files = paths.toSorted().map((path) => {
    const bytes = Deno.readFileSync(pathOf(path));
    hash.update(`${path} ${bytes.length}\n`).update(bytes);
    return { path, executable: bytes[0] === 0x23 && bytes[1] === 0x21 };
  });
  return { digest: hash.digest("hex").slice(0, 16), files };
}

await rm(pathOf("dist"), { recursive: true, force: true });
// First and alone, since a first bundle downloads the bundler.
await writeAssets();
const packages = packagesOf(await writeBundles());
await writeDeclarations(packages);
await Deno.writeTextFile(pathOf("dist/NOTICES.txt"), await noticesOf(packages));

const bin = pathOf(manifest.bin.guildhall);
await Deno.writeTextFile(bin, `#!/usr/bin/env node\n${await Deno.readTextFile(bin)}`, {
  mode: 0o755,
});

const contents = contentsOf([...ALWAYS_PACKED, ...manifest.files].flatMap(filesAt));
await Deno.writeTextFile(pathOf(CONTENTS_FILE), JSON.stringify(contents));
await Deno.writeFile(pathOf(TARBALL_FILE), await pack(contents));
console.log(pathOf(TARBALL_FILE));
