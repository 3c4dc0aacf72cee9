import type { RulesVersion } from "../../versions.ts";
import { RULE_LIMITS } from "../limits.ts";
import type { Reason } from "../rule.ts";
import type { AppliedPatch, AppliedSection, Change, PatchTree, WrittenFile } from "./changes.ts";
import { editFile, Work } from "./edit.ts";
import { gitFault } from "./git_faults.ts";
import { sameBytes } from "./lines.ts";
import { refuseStrayLinks } from "./links.ts";
import { parsePatch, type Patch } from "./parse.ts";
import { type PatchRefusal, refusalOf, Refused } from "./refusal.ts";
import type { Section } from "./section.ts";

const DELETED: Change = { kind: "deleted" };
const NEW_FILE: WrittenFile = {
  kind: "written",
  bytes: new Uint8Array(),
  executable: false,
  origin: undefined,
};

/** What a patch does to `tree`, which it leaves untouched. An error from `read` passes through. */
export function applyPatch(
  bytes: Uint8Array,
  tree: PatchTree,
  version: RulesVersion = 1,
): Promise<AppliedPatch | PatchRefusal> {
  const patch = parsePatch(bytes, tree.onlyFile, version);
  return patch.ok ? applyByVersion(patch, tree) : Promise.resolve(patch);
}

/** `applyPatch`, for a parsed patch. From version 2 on, it refuses what `git apply` would. */
export async function applyByVersion(
  patch: Patch,
  tree: PatchTree,
): Promise<AppliedPatch | PatchRefusal> {
  const applied = await applyParsed(patch, tree);
  if (!applied.ok || patch.lines.version === 1) return applied;
  return gitFault(patch, { steps: applied.steps, tree }) ?? applied;
}

/** What a patch means to do to `tree`, whether or not it is in git's form. */
export async function applyParsed(
  patch: Patch,
  tree: PatchTree,
): Promise<AppliedPatch | PatchRefusal> {
  const changes = new Map<string, Change>();
  const steps: AppliedSection[] = [];
  const work = new Work();
  try {
    for (const sections of patch.commits) {
      const commit = new Commit(tree, changes, sections);
      const reasons: Reason[] = [];
      for (const section of sections) {
        try {
          steps.push(await commit.apply(section, work));
        } catch (error) {
          if (!(error instanceof Refused) || error.code !== "does_not_apply") throw error;
          if (reasons.push(error.reason) === RULE_LIMITS.reasons) break;
        }
      }
      if (reasons.length > 0) return { ok: false, code: "does_not_apply", reasons };
      for (const [path, change] of commit.changes) changes.set(path, change);
    }
    await dropUnchanged(changes, tree);
    refuseClashes(changes, tree);
    if (patch.lines.version > 1) await refuseStrayLinks(changes, tree);
    return { ok: true, changes, steps };
  } catch (error) {
    return refusalOf(error);
  }
}

/** One commit's changes, over those of the commits before it. */
class Commit {
  readonly changes = new Map<string, Change>();
  /** Paths that a rename will leave, and that another file may take before then, as in a swap. */
  readonly #leaving: Set<string>;
  readonly #taken = new Set<string>();
  #lastRead: WrittenFile | undefined;

  constructor(
    private readonly tree: PatchTree,
    private readonly earlier: ReadonlyMap<string, Change>,
    sections: readonly Section[],
  ) {
    const renames = sections.filter(({ action }) => action === "rename");
    this.#leaving = new Set(renames.map(({ source }) => source));
  }

  async apply(section: Section, work: Work): Promise<AppliedSection> {
    const { action, path, source } = section;
    if (action === "create" || action === "rename" || action === "copy") this.#take(section);
    const old = await this.#source(section);
    const link = action === "create" ? section.link : old.link;
    if (section.link !== undefined && section.link !== Boolean(link)) {
      const [is, taken] = link ? ["link", "file"] : ["file", "link"];
      refuse(section, `takes ${source} for a ${taken}, and it is a ${is}`);
    }
    const { bytes, placed } = editFile(old.bytes, section, work);
    if (action === "delete" && bytes.length > 0) {
      refuse(section, `deletes ${path}, but does not remove all of its lines`);
    }
    const executable = section.executable ?? old.executable;
    this.changes.set(
      path,
      action === "delete" ? DELETED : { ...old, bytes, executable, ...link && { link } },
    );
    if (action === "rename" && !this.#taken.has(source)) this.changes.set(source, DELETED);
    return { section, old, bytes, placed, fromTree: old === this.#lastRead };
  }

  #take(section: Section): void {
    const { path } = section;
    const change = this.changes.get(path) ?? this.earlier.get(path);
    if (!(change ? change.kind === "written" : this.tree.has(path))) return;
    if (!this.#leaving.has(path) || this.#taken.has(path)) {
      refuse(section, `makes ${path}, which exists already`);
    }
    this.#taken.add(path);
  }

  async #source(section: Section): Promise<WrittenFile> {
    const { action, source } = section;
    if (action === "create") return NEW_FILE;
    // Git writes renames and copies against the commit's parent, whatever else the commit does.
    const fromParent = action === "copy" || (action === "rename" && this.#taken.has(source));
    const change = (fromParent ? undefined : this.changes.get(source)) ??
      await this.#inParent(source);
    if (change?.kind === "written") return change;
    if (action === "fill") return NEW_FILE;
    // The usual slip is a diff made one folder too high or too low.
    const near = [...this.tree.paths ?? []]
      .find((path) => path.endsWith(`/${source}`) || source.endsWith(`/${path}`));
    const cure = near ? `did you mean ${near}?` : "paths start at the top of the target";
    return refuse(section, `changes ${source}, which does not exist (${cure})`);
  }

  async #inParent(path: string): Promise<Change | undefined> {
    if (this.earlier.has(path) || !this.tree.has(path)) return this.earlier.get(path);
    const bytes = await this.tree.read(path);
    const link = this.tree.links?.has(path) && { link: true } as const;
    return this.#lastRead = {
      kind: "written",
      bytes,
      executable: undefined,
      origin: path,
      ...link,
    };
  }
}

function refuse(section: Section, problem: string): never {
  const message = `Line ${section.line} of the patch ${problem}.`;
  throw new Refused("does_not_apply", message, { line: section.line });
}

async function dropUnchanged(changes: Map<string, Change>, tree: PatchTree): Promise<void> {
  for (const [path, change] of changes) {
    if (change.kind === "deleted") {
      if (!tree.has(path)) changes.delete(path);
    } else if (change.origin === path && change.executable === undefined) {
      if (sameBytes(await tree.read(path), change.bytes)) changes.delete(path);
    }
  }
  if (changes.size === 0) throw new Refused("empty_patch", "The patch undoes all its own changes.");
}

/** Refuses a result that some file system could not hold: one name for two things. */
function refuseClashes(changes: ReadonlyMap<string, Change>, tree: PatchTree): void {
  const remains = (path: string): boolean =>
    changes.has(path) ? changes.get(path) !== DELETED : tree.has(path);
  const added = [...changes.keys()].filter((path) => remains(path) && !tree.has(path));
  if (added.length === 0) return;
  const clash = (path: string, other: string): never => {
    const message = `The patch makes ${path}, whose name clashes with ${other}. Choose another.`;
    throw new Refused("does_not_apply", message, { file: path });
  };

  // Sorted so, a file comes just before its twin in another letter case, or what lies under it.
  const key = (path: string): string =>
    `${path}/`.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
  const kept = [...tree.paths ?? []].filter(remains);
  const sorted = [...kept, ...added].map((path) => ({ path, key: key(path) }))
    .sort((a, b) => a.key < b.key ? -1 : a.key > b.key ? 1 : 0);
  for (let index = 1; index < sorted.length; index++) {
    const [outer, inner] = [sorted[index - 1]!, sorted[index]!];
    if (!inner.key.startsWith(outer.key)) continue;
    if (!tree.has(inner.path)) clash(inner.path, outer.path);
    if (!tree.has(outer.path)) clash(outer.path, inner.path);
  }
  if (tree.paths) return;
  for (const path of added) {
    for (let slash = path.indexOf("/"); slash > 0; slash = path.indexOf("/", slash + 1)) {
      if (remains(path.slice(0, slash))) clash(path, path.slice(0, slash));
    }
  }
}
