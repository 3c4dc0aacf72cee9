import { closeSync, constants, fstatSync, openSync, readSync, symlinkSync } from "node:fs";
import { join, sep } from "node:path";
import { GuildError } from "../../protocol/errors.ts";
import { pathFault } from "../../protocol/text/path.ts";
import { entryAt, isExecutable } from "./paths.ts";

// A command may have left anything under a root, so every step below it is checked. The root itself
// is the caller's word. No command may be running there meanwhile; `runCommand` sees to that.

const CAREFUL_READ = constants.O_RDONLY | (constants.O_NOFOLLOW ?? 0) | (constants.O_NONBLOCK ?? 0);

/**
 * The bytes of the plain file at `path` under `root`, or `undefined` if nothing is there. Throws
 * `invalid_input` for a link on the way or anything but a plain file, and `too_large`.
 */
// deno-lint-ignore require-await
export async function readInside(
  root: string,
  path: string,
  maxBytes: number,
): Promise<Uint8Array<ArrayBuffer> | undefined> {
  return plainFileAt(root, path) && readPlainFile(root, path, maxBytes);
}

/**
 * Writes a plain file under `root`, making folders as needed, and refuses what `readInside` does.
 * A file that is replaced stays executable or not, unless `executable` says.
 */
export async function writeInside(
  root: string,
  path: string,
  bytes: Uint8Array,
  executable?: boolean,
): Promise<void> {
  await Deno.mkdir(root, { recursive: true });
  writePlainFile(root, path, bytes, executable);
}

/**
 * The full path of the folder `path` under `root`, which need not exist. Throws if it goes through
 * a link. Use it for any root or `cwd` that lies in a folder where a command has run.
 */
export function folderInside(root: string, path: string): string {
  const entry = entryInside(root, path);
  if (entry && !entry.isDirectory) throw refusal(path, `it is ${kindOf(entry)}, not a folder`);
  return join(root, path);
}

/** Throws unless `path` can name a file inside a tree. */
export function vetPath(path: string): void {
  const fault = pathFault(path);
  if (fault === undefined) return;
  throw new GuildError("invalid_input", `cannot use the path ${JSON.stringify(path)}: ${fault}`, {
    next: 'Use a relative path with "/" between its parts, that stays inside the folder.',
  });
}

/** The plain file at `path`, or `undefined` if nothing is there. Throws for anything else. */
export function plainFileAt(root: string, path: string): Deno.FileInfo | undefined {
  const entry = entryInside(root, path);
  if (entry && !entry.isFile) throw refusal(path, `it is ${kindOf(entry)}, not a plain file`);
  return entry;
}

/** Reads a file whose parents the caller has checked. It neither follows a link nor blocks. */
export function readPlainFile(
  root: string,
  path: string,
  maxBytes: number,
): Uint8Array<ArrayBuffer> {
  const file = attempt(path, () => openSync(join(root, path), CAREFUL_READ));
  try {
    const entry = fstatSync(file);
    if (!entry.isFile()) throw refusal(path, "it is not a plain file");
    if (entry.size > maxBytes) {
      throw new GuildError("too_large", `${path} has ${entry.size} bytes, over ${maxBytes}`, {
        where: path,
        next: "Make the file smaller.",
      });
    }
    const bytes = new Uint8Array(entry.size);
    for (let filled = 0; filled < bytes.length;) {
      const count = readSync(file, bytes, filled, bytes.length - filled, filled);
      if (count === 0) return bytes.slice(0, filled);
      filled += count;
    }
    return bytes;
  } finally {
    closeSync(file);
  }
}

/** The target of a link whose parents the caller has checked. */
export function readLink(root: string, path: string): Uint8Array<ArrayBuffer> {
  const target = attempt(path, () => Deno.readLinkSync(join(root, path)));
  return new TextEncoder().encode(target.replaceAll(sep, "/"));
}

/** Makes a link at `path`, where nothing may be. The caller has checked where it leads. */
export function writeLink(root: string, path: string, target: Uint8Array): void {
  const old = entryInside(root, path);
  if (old) throw refusal(path, `${kindOf(old)} is there`);
  attempt(path, () => {
    Deno.mkdirSync(join(root, path, ".."), { recursive: true });
    symlinkSync(new TextDecoder("utf-8", { ignoreBOM: true }).decode(target), join(root, path));
  });
}

/** `writeInside`, for a root that exists. */
export function writePlainFile(
  root: string,
  path: string,
  bytes: Uint8Array,
  executable?: boolean,
): void {
  const old = plainFileAt(root, path);
  const mode = (executable ?? (old !== undefined && isExecutable(old))) ? 0o777 : 0o666;
  const target = join(root, path);
  attempt(path, () => {
    // A new file, not new content: the old one may be read-only, or a hard link to another.
    if (old) Deno.removeSync(target);
    else Deno.mkdirSync(join(target, ".."), { recursive: true });
    Deno.writeFileSync(target, bytes, { createNew: true, mode: mode & ~umask() });
  });
}

/** Deno sets a given mode outright, so the user's mask has to be applied by hand. */
function umask(): number {
  return Deno.build.os === "windows" ? 0 : Deno.umask();
}

/** Words for what an entry is: "a link". */
export function kindOf(entry: Omit<Deno.DirEntry, "name">): string {
  if (entry.isSymlink) return "a link";
  if (entry.isDirectory) return "a folder";
  return entry.isFile ? "a file" : "a pipe, socket or device";
}

/** Runs `action`, and tells a failure of the file system as one about `path`. */
export function attempt<T>(path: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    const why = error instanceof Error ? error.message : String(error);
    throw new GuildError("invalid_input", `cannot use ${path}: ${why}`, {
      where: path,
      next: "Check the path, its permissions and the room on the disk.",
    });
  }
}

/** What is at `path`, a link not followed. Throws if anything but folders leads to it. */
export function entryInside(root: string, path: string): Deno.FileInfo | undefined {
  vetPath(path);
  for (let end = path.indexOf("/"); end >= 0; end = path.indexOf("/", end + 1)) {
    const parent = path.slice(0, end);
    const entry = entryAt(join(root, parent));
    if (entry === undefined) return undefined;
    if (!entry.isDirectory) throw refusal(path, `${parent} is ${kindOf(entry)}, not a folder`);
  }
  return entryAt(join(root, path));
}

function refusal(path: string, why: string): GuildError {
  return new GuildError("invalid_input", `cannot use ${path}: ${why}`, {
    where: path,
    next: "Use plain files and folders there: links are never followed.",
  });
}
