import { join } from "node:path";
import { runDeno } from "./deno.ts";

/** A package whose code is in a bundle. */
export interface Bundled {
  readonly name: string;
  readonly version: string;
  /** Its place in Deno's cache. */
  readonly folder: string;
  /** Whether it came inside another package's own bundle. */
  readonly inlined: boolean;
}

const CACHED = /^(.*\/npm\/[^/]+)\/((?:@[^/]+\/)?[^/]+)\/(\d+\.\d+\.\d+[^/]*)\//;
const INLINED = /^(.*\/npm\/[^/]+)\/.*\/\.pnpm\/(@?[^/@]+)@([^/_]+)/;
const NOTICE_FILE = /^(licen[cs]e|copying|notice|third.party)/i;

/** The packages that the files `sources` belong to, by name. */
export function packagesOf(sources: readonly string[]): Bundled[] {
  const found = new Map<string, Bundled>();
  for (const source of sources.map((path) => path.replaceAll("\\", "/"))) {
    const inlined = INLINED.exec(source);
    const [, cache, written, version] = inlined ?? CACHED.exec(source) ?? [];
    if (!cache || !written || !version) continue;
    const name = written.replace("+", "/");
    const folder = join(cache, name, version);
    if (!inlined || !found.has(folder)) {
      found.set(folder, { name, version, folder, inlined: Boolean(inlined) });
    }
  }
  return [...found.keys()].sort().map((folder) => found.get(folder)!);
}

/** Each package's licence, in its own words. Throws if one states none. */
export async function noticesOf(packages: readonly Bundled[]): Promise<string> {
  const inlined = packages.filter(({ inlined }) => inlined)
    .map(({ name, version }) => `npm:${name}@${version}`);
  // Fetched for their licences alone, which the packages that hold their code leave out.
  if (inlined.length > 0) await runDeno("cache", "--no-config", "--no-lock", ...inlined);
  const opening = "Guildhall's bundles hold code from the packages below.\n" +
    "The licences of its fonts lie beside them, in dist/assets/.";
  return [opening, ...packages.map(noticeOf)].join(`\n\n${"=".repeat(80)}\n`) + "\n";
}

function noticeOf({ name, version, folder }: Bundled): string {
  const read = (file: string): string => Deno.readTextFileSync(join(folder, file)).trim();
  const { license, author } = JSON.parse(read("package.json")) as {
    license?: string;
    author?: string | { name: string };
  };
  const texts = [...Deno.readDirSync(folder)]
    .filter(({ name, isFile }) => isFile && NOTICE_FILE.test(name))
    .map(({ name }) => name).sort().map(read);
  if (texts.length === 0) {
    if (!license) throw new Error(`Cannot bundle ${name} ${version}: it states no licence`);
    const holder = typeof author === "object" ? author.name : author ?? "its authors";
    texts.push(`By ${holder}, under the ${license} licence. The package has no licence file.`);
  }
  return [`${name} ${version}${license ? ` (${license})` : ""}`, ...texts].join("\n\n");
}
