import { BUILT_ASSETS, IS_BUILT } from "../packaging/layout.ts";
import { GuildError } from "../protocol/errors.ts";
import { bundleClient } from "./bundle.ts";
import type { Context } from "./define.ts";
import { type Files, readFolder } from "./folder.ts";
import { joinStyles, STYLESHEET } from "./styles.ts";

export const ASSETS_PATH = "/assets/";

/** Finds a stylesheet, image or script by its name. */
export type Assets = (name: string) => Promise<Asset | undefined>;

export interface Asset {
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly etag: string;
}

const STATIC_FOLDER = new URL("./static/", import.meta.url);

const MEDIA_TYPES: Readonly<Record<string, string>> = {
  css: "text/css; charset=utf-8",
  js: "text/javascript; charset=utf-8",
  svg: "image/svg+xml",
  txt: "text/plain; charset=utf-8",
  woff2: "font/woff2",
};

/** The assets that `load` gives, such as a package's prebuilt ones. It runs once, on first need. */
export function assetsFrom(load: () => Promise<Files>): Assets {
  let loading: Promise<Map<string, Asset>> | undefined;
  return async (name) => (await (loading ??= load().then(tagged))).get(name);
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
  return (name) => name.endsWith(".js") ? scripts(name) : fixed(name);
}

/** Every file that `sourceAssets` would serve, for a package to ship and hand to `assetsFrom`. */
export async function buildAssets(islands: readonly string[]): Promise<Files> {
  return new Map([...await fixedFiles(), ...await bundleClient(islands)]);
}

export async function serveAsset(assets: Assets, ctx: Context<unknown>): Promise<Response> {
  const name = ctx.params.name!;
  const asset = await assets(name);
  if (!asset) {
    throw new GuildError("not_found", "There is no such asset.", { next: "Reload the page." });
  }
  const headers = {
    "content-type": MEDIA_TYPES[name.split(".").at(-1)!] ?? "application/octet-stream",
    "cache-control": "no-cache",
    etag: asset.etag,
  };
  // A search, since a server that compresses the answer makes its tag weak.
  const held = ctx.req.headers.get("if-none-match")?.includes(asset.etag);
  return new Response(held ? null : asset.bytes, { status: held ? 304 : 200, headers });
}

async function fixedFiles(): Promise<Files> {
  return new Map([...await readFolder(STATIC_FOLDER), [STYLESHEET, await joinStyles()]]);
}

async function tagged(files: Files): Promise<Map<string, Asset>> {
  const assets = new Map<string, Asset>();
  for (const [name, bytes] of files) {
    const hash = new DataView(await crypto.subtle.digest("SHA-256", bytes));
    assets.set(name, { bytes, etag: `"${hash.getBigUint64(0).toString(36)}"` });
  }
  return assets;
}
