import { gzipSync } from "node:zlib";
import { packTar } from "modern-tar";
import manifest from "../package.json" with { type: "json" };
import { IS_BUILT, pathOf } from "./layout.ts";

export const CONTENTS_FILE = "dist/app/contents.json";
export const TARBALL_FILE = `dist/guildhall-${manifest.version}.tgz`;

/** What the build put in the package, besides this record. */
export interface PackageContents {
  /** Of every file's path and bytes. */
  readonly digest: string;
  readonly files: readonly { readonly path: string; readonly executable: boolean }[];
}

let contents: PackageContents | undefined;
let tarball: Promise<Uint8Array<ArrayBuffer>> | undefined;

/** A file name that changes whenever the package does. A checkout is no package, and has none. */
export function ownTarballName(): string | undefined {
  if (!IS_BUILT) return undefined;
  return `guildhall-${manifest.version}-${ownContents().digest}.tgz`;
}

/**
 * The package that this code runs from. A tarball cannot hold itself, so an installed package has
 * none at hand, and packs its own files again, once, in memory.
 */
export function ownTarball(): Promise<Uint8Array<ArrayBuffer>> {
  return tarball ??= Deno.readFile(pathOf(TARBALL_FILE)).catch(() => pack(ownContents())).catch(
    (error) => {
      tarball = undefined;
      throw error;
    },
  );
}

/** An npm tarball. It records no time or owner, so the same files give the same bytes. */
export async function pack({ files }: PackageContents): Promise<Uint8Array<ArrayBuffer>> {
  const entries = [];
  for (const { path, executable } of [...files, { path: CONTENTS_FILE, executable: false }]) {
    const body = await Deno.readFile(pathOf(path));
    const mode = executable ? 0o755 : 0o644;
    const header = { name: `package/${path}`, size: body.length, mode, mtime: new Date(0) };
    entries.push({ header, body });
  }
  return new Uint8Array(gzipSync(await packTar(entries)));
}

function ownContents(): PackageContents {
  return contents ??= JSON.parse(Deno.readTextFileSync(pathOf(CONTENTS_FILE))) as PackageContents;
}
