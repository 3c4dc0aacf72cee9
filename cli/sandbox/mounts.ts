// These show only what is listed. Those of sandbox-runtime show all that is not denied.
import { dirname, join, relative } from "node:path";
import { entryAt, isWithin, realPath } from "../files/paths.ts";
import { type Share, sharedPaths } from "./share.ts";

/** What a sandbox shows. Every path is real. */
export interface MountOptions {
  readonly folder: string;
  readonly home: string;
  readonly shares: readonly Share[];
  readonly secrets: readonly string[];
  /** More of the system to show where it exists, such as what the network needs. */
  readonly extras: readonly string[];
}

interface Mount {
  readonly kind: "read" | "write" | "empty" | "link";
  readonly at: string;
  /** The host's path, or a link's target. */
  readonly from: string;
}

const SYSTEM = words(`/usr /bin /sbin /lib /lib32 /lib64 /libx32
  /nix/store /gnu/store /run/current-system/sw`);

// A list of what may be seen, not of what may not: root owns /etc/shadow, and needs no capability
// to read it; and npmrc, pip.conf and gitconfig often hold tokens.
const SETTINGS = words(`alternatives ld.so.cache ld.so.conf ld.so.conf.d nsswitch.conf hosts
  host.conf gai.conf protocols services localtime timezone os-release debian_version locale.alias
  mime.types magic fonts terminfo perl R maven/m2.conf maven/logging
  ssl/certs ssl/cert.pem ssl/ca-bundle.pem ssl/openssl.cnf ca-certificates crypto-policies
  pki/ca-trust pki/java pki/tls/certs pki/tls/cert.pem pki/tls/openssl.cnf`);
const VERSIONED_SETTINGS = /^(java|python\d|php|ld-musl)/;

function words(text: string): string[] {
  return text.split(/\s+/);
}

/** A home folder that an empty one can stand in for, without hiding the system. */
export function sandboxHome(hostHome: string | undefined): string {
  const home = realPath(hostHome || "/");
  const isSystem = [...SYSTEM, "/dev", "/proc"].some((path) => isWithin(home, realPath(path)));
  return isSystem || !entryAt(home)?.isDirectory ? "/home/sandbox" : home;
}

/** Bubblewrap's arguments for `view`. Throws if a secret could not be kept out of it. */
export function mountArguments(view: MountOptions): string[] {
  if (view.secrets.includes(view.folder)) throw new Error(`${view.folder} holds secrets`);
  const named = [...view.shares.flatMap(sharedMounts), same("write", view.folder)];
  const system = systemMounts(view.extras).filter(({ at, from, kind }) =>
    !named.some((mount) => isWithin(mount.at, at)) &&
    (kind === "link" || !view.secrets.some((secret) => isWithin(secret, from)))
  );
  const scratch = ["/tmp", "/var/tmp", view.home].map((path) => same("empty", path));
  const shown = [...system, ...scratch, ...named];
  const masks = shown.flatMap((mount) => view.secrets.flatMap((secret) => mask(secret, mount)));
  // A mount covers those before it. So parents go first, and at one place a mask goes last.
  const mounts = parentsFirst([...shown, ...masks]);
  // Renaming a parent would carry a secret away from the next run's mask. A mount point cannot be
  // renamed, so each parent that is writable becomes one.
  for (const parent of masks.flatMap((mount) => ancestors(mount.at))) {
    const over = topmost(mounts, parent);
    if (over?.kind !== "write" || over.at === parent) continue;
    mounts.push(same("write", parent));
    parentsFirst(mounts);
  }

  for (const { at, to } of view.shares.flatMap((share) => share.links)) {
    // Under anything but an empty folder, the host's own link is there already.
    const over = topmost(mounts, at);
    const isTaken = mounts.some((mount) => isWithin(at, mount.at));
    if (!isTaken && (over?.kind ?? "empty") === "empty") {
      mounts.push({ kind: "link", at, from: to });
    }
  }
  return mounts.flatMap(({ kind, at, from }) => {
    if (kind === "empty") return entryAt(from)?.isFile ? blank(at) : ["--tmpfs", at];
    return [{ read: "--ro-bind", write: "--bind", link: "--symlink" }[kind], from, at];
  });
}

function parentsFirst(mounts: Mount[]): Mount[] {
  return mounts.sort((a, b) => a.at.length - b.at.length);
}

/** The mount that decides what is seen at `path`. */
function topmost(mounts: readonly Mount[], path: string): Mount | undefined {
  return mounts.findLast((mount) => isWithin(mount.at, path));
}

function ancestors(path: string): string[] {
  return path === "/" ? [] : [...ancestors(dirname(path)), dirname(path)];
}

function blank(at: string): string[] {
  return ["--ro-bind", "/dev/null", at];
}

function same(kind: Mount["kind"], path: string): Mount {
  return { kind, at: path, from: path };
}

function isBound(mount: Mount): boolean {
  return mount.kind === "read" || mount.kind === "write";
}

function sharedMounts(share: Share): Mount[] {
  return sharedPaths(share).map((path) => same(share.writable ? "write" : "read", path));
}

function systemMounts(extras: readonly string[]): Mount[] {
  const versioned = [...Deno.readDirSync("/etc")].map((entry) => entry.name)
    .filter((name) => VERSIONED_SETTINGS.test(name));
  const settings = [...SETTINGS, ...versioned].map((name) => `/etc/${name}`);
  const mounts: Mount[] = [];
  for (const at of [...SYSTEM, ...settings, ...extras]) {
    const from = realPath(at);
    const isMissing = entryAt(from)?.isSymlink ?? true;
    if (isMissing || mounts.some((mount) => isWithin(mount.at, at))) continue;
    const isAlias = from !== at && isWithin("/usr", from);
    mounts.push({ kind: isAlias ? "link" : "read", at, from });
  }
  return mounts;
}

/** The mount that keeps `secret` out of `mount`, if it would show there. */
function mask(secret: string, mount: Mount): Mount[] {
  if (!isBound(mount) || !isWithin(mount.from, secret)) return [];
  // A mask needs a place, and a folder that was made while the command ran would have none.
  if (!entryAt(secret)) Deno.mkdirSync(secret, { recursive: true, mode: 0o700 });
  return [{ kind: "empty", at: join(mount.at, relative(mount.from, secret)), from: secret }];
}
