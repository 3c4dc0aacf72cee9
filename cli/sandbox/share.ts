import { basename, dirname, join, resolve } from "node:path";
import { GuildError } from "../../protocol/errors.ts";
import type { Variables } from "./environment.ts";
import { entryAt, findProgram, isWithin, realPath } from "../files/paths.ts";

/** What one `--share` or `--share-rw` shows. */
export interface Share {
  /** Real paths, each shown at its own place. */
  readonly paths: readonly string[];
  /** The names by which the user reaches them, where those go through links. */
  readonly links: readonly { readonly at: string; readonly to: string }[];
  readonly writable: boolean;
  /** Whether it was given as the name of a program, and so holds a tool and not the user's data. */
  readonly isProgram: boolean;
}

const MOST_HOPS = 16;

/**
 * Reads a flag's value: a path, or for `--share` the bare name of a program on PATH, which stands
 * for the installation that it belongs to. Throws if it is neither, or lies inside a secret.
 */
export function resolveShare(
  given: string,
  options: { writable: boolean; secrets: readonly string[]; host: Variables },
): Share {
  const { writable, secrets, host } = options;
  const refuse = (why: string, next: string): GuildError =>
    new GuildError("invalid_input", `cannot share "${given}": ${why}`, {
      where: writable ? "--share-rw" : "--share",
      next,
    });
  const program = writable || given.includes("/") ? undefined : findProgram(given, host.PATH ?? "");
  const named = program ?? resolve(given.replace(/^~(?=\/|$)/, () => host.HOME ?? "~"));
  const real = realPath(named);
  if (given === "" || (entryAt(real)?.isSymlink ?? true)) {
    throw refuse("there is no such path or program", "Name a file or a folder that exists.");
  }
  const paths = program === undefined ? [real] : installation(program, host);
  if (paths.includes("/")) {
    throw refuse("that is the whole machine", "Share only what is needed, or pass --no-sandbox.");
  }
  const secret = secrets.find((folder) => paths.some((path) => isWithin(folder, path)));
  if (secret !== undefined) {
    throw refuse(`no command may see ${secret}`, "Move what the command needs out of that folder.");
  }
  const links = hops(named).map((at) => ({ at, to: real }));
  return { paths, links, writable, isProgram: program !== undefined };
}

/** A share's paths, to show to one more command. Throws if one is no longer what was shared. */
export function sharedPaths(share: Share): readonly string[] {
  // An earlier command with a writable share may have put a link in the way.
  const moved = share.paths.find((path) => realPath(path) !== path);
  if (moved !== undefined) throw new Error(`the shared path ${moved} has become a link`);
  return share.paths;
}

/** The cure, if `tail` shows the shell missing a program that the user has outside the sandbox. */
export function missingProgramHint(host: Variables, tail: string): string | undefined {
  const complaints = /([\w.+-]{1,64})['’]?: (?:not found|command not found|No such file)/g;
  for (const [, name] of tail.matchAll(complaints)) {
    const path = findProgram(name!, host.PATH ?? "");
    if (path !== undefined) return `The sandbox does not show ${path}. Add --share ${name}.`;
  }
  return undefined;
}

/** Every name on the way from `path` to the real file. */
function hops(path: string): string[] {
  const names = [path];
  for (let hop = 0; hop < MOST_HOPS; hop++) {
    const at = join(realPath(dirname(path)), basename(path));
    names.push(at);
    if (!entryAt(at)?.isSymlink) break;
    path = resolve(dirname(at), Deno.readLinkSync(at));
    names.push(path);
  }
  return [...new Set(names)].filter((name) => name !== realPath(name));
}

/** The least that lets a program run, going by the layouts that installers use. */
function installation(program: string, host: Variables): string[] {
  const home = realPath(host.HOME ?? "/");
  const real = realPath(program);
  const folder = realPath(dirname(program));
  // These hold much more than one program, and so may hold anything.
  const isGeneral = (path: string): boolean =>
    isWithin(path, home) || path === join(home, ".local");
  const paths = [real];

  // pyenv, rbenv, asdf: a shim calls back into its manager, which holds every version.
  if (basename(folder) === "shims") paths.push(dirname(folder));
  // nvm, a virtualenv, a JDK: bin/ beside lib/.
  for (const bin of [folder, dirname(real)]) {
    const hasLibrary = ["lib", "libexec", "pkg"].some((name) => entryAt(join(bin, "..", name)));
    if (basename(bin) === "bin" && hasLibrary) paths.push(dirname(bin));
  }
  // npm and npx: a package needs its neighbours.
  const packages = /^.*?\/node_modules(?=\/)/.exec(real)?.[0];
  if (packages !== undefined) paths.push(packages);
  // Codex outside npm: its tools lie beside bin/.
  if (entryAt(join(real, "../../codex-package.json"))) paths.push(join(real, "../.."));
  // rustup: not all of ~/.cargo, which holds the token for crates.io.
  if (basename(dirname(folder)) === ".cargo" && entryAt(join(folder, "rustup"))) {
    paths.push(folder, realPath(host.RUSTUP_HOME ?? join(home, ".rustup")));
  }
  const found = [...new Set(paths)].filter((path) => entryAt(path) && !isGeneral(path));
  return found.filter((path) => !found.some((other) => other !== path && isWithin(other, path)));
}
