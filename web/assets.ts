import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { BUILT_ASSETS, IS_BUILT } from "../packaging/layout.ts";
import { GuildError } from "../protocol/errors.ts";
import { utf8 } from "../protocol/text/decode.ts";
import { VERSION_FIELD, versioned } from "./asset_address.ts";
import { bundleClient, isChunk } from "./bundle.ts";
import { acceptsGzip } from "./compress.ts";
import type { Context } from "./define.ts";
import { type Files, readFolder } from "./folder.ts";
import { joinStyles, STYLESHEET } from "./styles.ts";

/** Stylesheets, images and scripts, by name. */
export interface Assets {
  find(name: string): Promise<Asset | undefined>;
  /** Only of one that is loaded already, so that no page waits for the scripts to be built. */
  versionOf(name: string): string | undefined;
}

export interface Asset {
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly version: string;
  /** Made on the first request that takes it. */
  gzipped?: Uint8Array<ArrayBuffer>;
}

const STATIC_FOLDER = new URL("./static/", import.meta.url);

const MEDIA_TYPES: Readonly<Record<string, string>> = {
  css: "text/css; charset=utf-8",
  js: "text/javascript; charset=utf-8",
  svg: "image/svg+xml",
  txt: "text/plain; charset=utf-8",
  woff2: "font/woff2",
};

const FOR_GOOD = "public, max-age=31536000, immutable";

/** The assets that `load` gives, such as a package's prebuilt ones. It runs once, on first need. */
export function assetsFrom(load: () => Promise<Files>): Assets {
  const loaded = new Map<string, Asset>();
  let loading: Promise<void> | undefined;
  const loadAll = async (): Promise<void> => {
    for (const [name, bytes] of await load()) loaded.set(name, { bytes, version: hashOf(bytes) });
  };
  return {
    find: (name) => (loading ??= loadAll()).then(() => loaded.get(name)),
    versionOf: (name) => loaded.get(name)?.version,
  };
}

/** A build's own assets, or else those of the source tree. */
export function ownAssets(islands: readonly string[], report?: (error: unknown) => void): Assets {
  return IS_BUILT ? assetsFrom(() => readFolder(BUILT_ASSETS)) : sourceAssets(islands, report);
}

/** The assets of a source tree. If the client cannot be built, `report` hears and it is absent. */
export function sourceAssets(
  islands: readonly string[],
  report = (error: unknown): void => console.error("Pages will not update live:", error),
): Assets {
  const fixed = assetsFrom(fixedFiles);
  const scripts = assetsFrom(() =>
    bundleClient(islands).catch((error) => {
      report(error);
      return new Map();
    })
  );
  const groupOf = (name: string): Assets => name.endsWith(".js") ? scripts : fixed;
  return {
    find: (name) => groupOf(name).find(name),
    versionOf: (name) => groupOf(name).versionOf(name),
  };
}

/** Every file that `sourceAssets` would serve, for a package to ship and hand to `assetsFrom`. */
export async function buildAssets(islands: readonly string[]): Promise<Files> {
  return new Map([...await fixedFiles(), ...await bundleClient(islands)]);
}

export async function serveAsset(
  assets: Assets,
  { req, url, params }: Context<unknown>,
): Promise<Response> {
  const name = params.name!;
  const asset = await assets.find(name);
  if (!asset) {
    throw new GuildError("not_found", "There is no such asset.", { next: "Reload the page." });
  }
  const type = MEDIA_TYPES[name.split(".").at(-1)!] ?? "application/octet-stream";
  // During an upgrade, another instance's page may name a version that this one does not have.
  const isHashed = isChunk(name) || url.searchParams.get(VERSION_FIELD) === asset.version;
  const headers = new Headers({
    "content-type": type,
    "cache-control": isHashed ? FOR_GOOD : "no-cache",
    // Weak, since it stands for the compressed bytes too.
    etag: `W/"${asset.version}"`,
    vary: "accept-encoding",
  });
  if (req.headers.get("if-none-match")?.includes(`"${asset.version}"`)) {
    return new Response(null, { status: 304, headers });
  }
  if (type.startsWith("font/") || !acceptsGzip(req)) return new Response(asset.bytes, { headers });
  headers.set("content-encoding", "gzip");
  asset.gzipped ??= new Uint8Array(gzipSync(asset.bytes, { level: 9 }));
  return new Response(asset.gzipped, { headers });
}

async function fixedFiles(): Promise<Files> {
  const files = await readFolder(STATIC_FOLDER);
  const styles = (await joinStyles()).replace(/(?<=url\(")[\w.]+(?="\))/g, (name) => {
    const bytes = files.get(name);
    if (!bytes) throw new Error(`Cannot build the stylesheet: web/static has no ${name}`);
    return versioned(name, hashOf(bytes));
  });
  return new Map([...files, [STYLESHEET, utf8(styles)]]);
}

function hashOf(bytes: Uint8Array): string {
  return createHash("sha256").update(bytes).digest("hex").slice(0, 16);
}
