import { pathFault } from "./path.ts";

/** macOS takes no longer target. */
export const LONGEST_LINK_BYTES = 1023;
/** macOS follows no more links in one path. */
const MOST_HOPS = 32;
/** Bounds the work for one link, as strangers write these. */
const MOST_STEPS = 1024;

/** A part of a path, and the form in which a disk that ignores case and accents' order sees it. */
interface Part {
  readonly name: string;
  readonly folded: string;
}

/** A link, or a folder that has links under it. */
interface Entry {
  readonly children: Map<string, Entry>;
  /** By exact path: several links may fold to one name. */
  readonly links: Map<string, readonly Part[] | string>;
}

/**
 * The links that do not stay inside their tree, each with a clause that says why. `links` has every
 * link of the tree, with its target. A link that passes is relative, ends, and reaches neither git's
 * own folder nor anything above the top, even on the way. What it names need not exist.
 */
export function linkFaults(links: ReadonlyMap<string, Uint8Array>): Map<string, string> {
  const top = emptyEntry();
  for (const [path, target] of links) {
    let entry = top;
    for (const { folded } of partsOf(path)) {
      if (!entry.children.has(folded)) entry.children.set(folded, emptyEntry());
      entry = entry.children.get(folded)!;
    }
    entry.links.set(path, parseTarget(target));
  }
  const faults = new Map<string, string>();
  for (const path of links.keys()) {
    const fault = follow(top, path);
    if (fault !== undefined) faults.set(path, fault);
  }
  return faults;
}

/** Walks `path` as a system would, and gives the fault that it meets. */
function follow(top: Entry, path: string): string | undefined {
  const ahead = partsOf(path).reverse();
  const walked: { path: string; entry?: Entry }[] = [{ path: "", entry: top }];
  for (let steps = 0, hops = 0; ahead.length > 0; steps++) {
    if (steps > MOST_STEPS || hops > MOST_HOPS) return "it is a link in a loop or too long a chain";
    const { name, folded } = ahead.pop()!;
    if (name === "..") {
      walked.pop();
      if (walked.length === 0) return "it is a link that leads out of the folder";
      continue;
    }
    const parent = walked.at(-1)!;
    const here = parent.path + name;
    const entry = parent.entry?.children.get(folded);
    if (!entry?.links.size) {
      walked.push({ path: `${here}/`, entry });
      continue;
    }
    if (hops++ === 0 && ahead.length > 0) return "it lies under a link";
    const target = entry.links.get(here);
    // One disk would follow the other link here, and another would not.
    if (target === undefined) return "it is a link to another link, spelt in another case";
    if (typeof target === "string") {
      return here === path ? target : "it is a link that leads through a faulty link";
    }
    ahead.push(...target.toReversed());
  }
  return undefined;
}

/** The parts of a target, or its fault. */
function parseTarget(bytes: Uint8Array): Part[] | string {
  if (bytes.length === 0) return "it is a link to nothing";
  if (bytes.length > LONGEST_LINK_BYTES) {
    return `it is a link whose target is over ${LONGEST_LINK_BYTES} bytes`;
  }
  const target = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  if (target.includes("\ufffd")) return "it is a link whose target is not UTF-8";
  if (/^(\/|[A-Za-z]:)/.test(target)) return "it is a link to an absolute path";
  const parts = partsOf(target);
  for (const { name } of parts) {
    const fault = name === ".." ? undefined : pathFault(`_/${name}`);
    if (fault !== undefined) return `it is a link whose target cannot be used, as ${fault}`;
  }
  return parts;
}

function partsOf(path: string): Part[] {
  return path.split("/").filter((name) => name !== "" && name !== ".").map((name) => ({
    name,
    folded: name.normalize("NFD").toUpperCase().toLowerCase()
      .replace(/[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g, ""),
  }));
}

function emptyEntry(): Entry {
  return { children: new Map(), links: new Map() };
}

/** The links among `files`, as `linkFaults` takes them. */
export function linksAmong(
  files: Iterable<{ readonly path: string; readonly bytes: Uint8Array; readonly link?: true }>,
): Map<string, Uint8Array> {
  return new Map([...files].filter(({ link }) => link).map(({ path, bytes }) => [path, bytes]));
}
