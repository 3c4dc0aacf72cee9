import { linkFaults } from "../../text/links.ts";
import { quoted } from "../reasons.ts";
import type { Change, PatchTree } from "./changes.ts";
import { fromByteString } from "./lines.ts";
import type { Patch } from "./parse.ts";
import { Refused } from "./refusal.ts";

/** Throws `Refused` if `changes` make a link, new or old, lead out of `tree`. */
export async function refuseStrayLinks(
  changes: ReadonlyMap<string, Change>,
  tree: PatchTree,
): Promise<void> {
  const isLink = (change: Change): boolean => change.kind === "written" && change.link === true;
  if (![...changes].some(([path, change]) => isLink(change) || tree.links?.has(path))) return;
  const links = new Map<string, Uint8Array>();
  for (const path of tree.links ?? []) links.set(path, await tree.read(path));
  // A git input may come with such links, which are not the patch's doing.
  const inherited = linkFaults(links);
  for (const [path, change] of changes) {
    inherited.delete(path);
    if (change.kind === "deleted" || !change.link) links.delete(path);
    else {
      if (tree.onlyFile !== undefined) refuse(path, "a single file cannot become a link");
      links.set(path, change.bytes);
    }
  }
  refuseFaults(links, inherited);
}

/** The same for a tree that cannot be seen, of which only the links that `patch` makes are known. */
export function refuseStrayNewLinks({ commits }: Patch): void {
  const links = new Map<string, Uint8Array>();
  for (const { action, path, link, hunks } of commits.flat()) {
    const target = hunks.map(({ after }) => after).join("");
    if (link && action !== "delete" && target !== "") links.set(path, fromByteString(target));
  }
  refuseFaults(links, new Map());
}

function refuseFaults(links: Map<string, Uint8Array>, inherited: Map<string, string>): void {
  for (const [path, fault] of linkFaults(links)) if (!inherited.has(path)) refuse(path, fault);
  for (const path of links.keys()) {
    if (/(^|\/)(\.gitmodules|gitmod~\d|gi7eba~\d)[. ]*(:[^/]*)?(\/|$)/i.test(path)) {
      refuse(path, "git allows no link of that name");
    }
  }
}

function refuse(path: string, fault: string): never {
  const message = `After the patch, ${quoted(path)} cannot be laid out: ${fault}. ` +
    "Keep every link relative, and inside the target.";
  throw new Refused("unsafe_link", message, { file: path });
}
