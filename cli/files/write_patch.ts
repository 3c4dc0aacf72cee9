import { Buffer } from "node:buffer";
import type { Omission } from "../../client/work/omissions.ts";
import type { RulesVersion } from "../../protocol/versions.ts";
import { folderInside } from "./confined_access.ts";
import { type DiffFile, hasSameBytes, isBinary, modeOf } from "./diff_file.ts";
import { listEdited } from "./edited_folder.ts";
import { Leftovers } from "./leftovers.ts";
import type { Skipped } from "./list_folder.ts";
import { parentsOf } from "./paths.ts";
import { byPath, type FolderLimits, readFolder } from "./read_folder.ts";
import { findRenames } from "./renames.ts";
import { type SetupChanges, withoutChanged, withoutMade } from "./setup_changes.ts";
import type { StepBudget } from "./write_hunks.ts";
import { type FileChange, sectionOf } from "./write_sections.ts";

type Omitted = Omit<Omission, "output">;

export interface FolderDiff {
  /** As `git diff` writes it. Empty if `changed` is. */
  readonly patch: Uint8Array<ArrayBuffer>;
  /** The paths in the patch, with both ends of a rename. */
  readonly changed: string[];
  /** Changes that the patch does not carry. Whoever sends the patch must say so. */
  readonly omitted: Omitted[];
  /** New files that tools left, which are no part of the change. `why` is their kind. */
  readonly leftovers: Skipped[];
}

export interface DiffOptions extends FolderLimits {
  /** The rules version of the mission, which says what a patch can carry. */
  readonly version: RulesVersion;
  /** Globs of the paths that the mission allows. A leftover's name in one is not a leftover. */
  readonly asked?: readonly string[];
  /** What a setup did before the work began, which is no part of the change. */
  readonly setup?: SetupChanges;
}

const COMPARISONS_FOR_A_PATCH = 20_000_000;
const COMPARISONS_FOR_RENAMES = 20_000_000;
const NAMED_IN_A_FOLDER = 3;

/**
 * The patch that turns `before` into `after`, as far as the `patch` rule of `version` takes it.
 * The files at the paths `kept` stay as they were, and nothing may take their place.
 */
export function diffFolder(
  before: readonly DiffFile[],
  after: readonly DiffFile[],
  version: RulesVersion,
  kept: readonly string[] = [],
): FolderDiff {
  const omitted: Omitted[] = [];
  const staying = [...kept];
  const possible = changesBetween(before, after).filter((change) => {
    const obstacle = obstacleTo(change, version);
    if (obstacle) omitted.push({ path: pathOf(change), ...obstacle });
    if (obstacle && change.from) staying.push(change.from.path);
    return !obstacle;
  });
  const carried = clearOf(staying, possible, omitted);
  const budget: StepBudget = { steps: COMPARISONS_FOR_A_PATCH };
  const text = carried.map((change) => sectionOf(change, budget)).join("");
  const paths = carried.flatMap(({ from, to }) => [from?.path ?? [], to?.path ?? []].flat());
  return {
    patch: new Uint8Array(Buffer.from(text, "latin1")),
    changed: [...new Set(paths)].sort(),
    omitted: omitted.sort(byPath),
    leftovers: [],
  };
}

/**
 * The changes that a command, run in `root`, made to the folder `path`, which held `before`.
 * Throws if the command put a link in that folder's place, or left more than the limits allow.
 */
export async function diffInside(
  root: string,
  path: string,
  before: { readonly files: readonly DiffFile[]; readonly skipped?: readonly Skipped[] },
  { version, asked, setup, ...limits }: DiffOptions,
): Promise<FolderDiff> {
  const folder = folderInside(root, path);
  const unread = new Map(before.skipped?.map(({ path, why }) => [path, why]));
  const old = [...before.files.map(({ path }) => path), ...unread.keys()];
  const found = await listEdited(folder, old, new Leftovers(asked), limits.maxFiles);
  const edited = withoutMade(found, setup);
  const after = await readFolder(folder, {
    ...limits,
    gitignore: "none",
    exclude: ["*"],
    tracked: edited.paths,
    links: true,
  });

  // A file that became a pipe was not deleted, and the patch must not say that it was.
  const strange = after.skipped.filter(({ path, why }) => unread.get(path) !== why);
  const blocked = new Set(strange.flatMap(({ path }) => [path, `${path}/`]));
  const { comparable = [], kept = [] } = Object.groupBy(
    before.files,
    ({ path }) =>
      [path, ...parentsOf(path)].some((part) => blocked.has(part)) ? "kept" : "comparable",
  );
  const isStillThere = new Set(edited.paths.map((path) => path.replace(/\/$/, "")));
  const diff = diffFolder(
    comparable,
    withoutChanged(comparable, after.files, setup),
    version,
    [...kept.map(({ path }) => path), ...unread.keys()],
  );

  // A folder that was moved takes along what the input had under a leftover's name.
  const touched = new Map(setup?.changed);
  const goneNames = new Set(
    old.filter((path) => !isStillThere.has(path) && !touched.has(path)).flatMap((path) =>
      path.split("/")
    ),
  );
  const { moved = [], leftovers = [] } = Object.groupBy(
    edited.leftovers.sort(byPath),
    ({ path }) => goneNames.has(path.split("/").findLast(Boolean)!) ? "moved" : "leftovers",
  );
  const omitted: Omitted[] = [
    ...diff.omitted,
    ...strange.map((entry) => ({ ...entry, cure: "Make it a plain file, or delete it." })),
    ...[...unread.keys()].filter((path) => !isStillThere.has(path)).map((path) => (
      { path, why: "it was deleted, and no patch can name it", cure: "Put it back." }
    )),
    ...moved.map(({ path, why }) => (
      { path, why: `it seems to have been moved, and is named like ${why}`, cure: OWN_PATCH }
    )),
    ...Array.from(edited.ignored, ([path, files]) => ignoredNew(path, files)),
  ];
  return { ...diff, omitted: omitted.sort(byPath), leftovers };
}

const OWN_PATCH = "If it belongs to the work, write the patch yourself. If not, delete it.";

function ignoredNew(path: string, files: string[]): Omitted {
  const names = files.sort().slice(0, NAMED_IN_A_FOLDER).map((file) => file.slice(path.length));
  const more = files.length > names.length ? ` and ${files.length - names.length} more` : "";
  const holding = path.endsWith("/") ? ` (it holds ${names.join(", ")}${more})` : "";
  return {
    path,
    why: `it is new, and a .gitignore matches it${holding}`,
    cure: "If it belongs to the work, rename it, or change the .gitignore to let it in. " +
      "If not, delete it.",
  };
}

function pathOf({ from, to }: FileChange): string {
  return (to ?? from)!.path;
}

/** In the order of their new paths. */
function changesBetween(before: readonly DiffFile[], after: readonly DiffFile[]): FileChange[] {
  const old = new Map(before.map((file) => [file.path, file]));
  const fresh = new Map(after.map((file) => [file.path, file]));
  const deleted = before.filter(({ path }) => !fresh.has(path)).sort(byPath);
  const added = after.filter(({ path }) => !old.has(path)).sort(byPath);
  // Git takes a link for gone only where a section gives its mode, and a pure rename gives none.
  const folders = new Set(added.flatMap(({ path }) => parentsOf(path)));
  const movable = deleted.filter(({ path, link }) => !(link && folders.has(`${path}/`)));
  const renames = findRenames(movable, added, { steps: COMPARISONS_FOR_RENAMES });
  const renamed = new Set(renames.flatMap(({ from, to }) => [from, to]));
  const changes: FileChange[] = [
    ...renames,
    ...deleted.filter((file) => !renamed.has(file)).map((from) => ({ from })),
    ...added.filter((file) => !renamed.has(file)).map((to) => ({ to })),
    ...before.flatMap((from): FileChange[] => {
      const to = fresh.get(from.path);
      if (!to || (modeOf(from) === modeOf(to) && hasSameBytes(from, to))) return [];
      return [{ from, to }];
    }),
  ];
  return changes.sort((a, b) => byPath({ path: pathOf(a) }, { path: pathOf(b) }));
}

function obstacleTo(
  { from, to }: FileChange,
  version: RulesVersion,
): Omit<Omitted, "path"> | undefined {
  if (version > 1) return undefined;
  const isLink = from?.link || to?.link;
  if (!isLink && (hasSameBytes(from, to) || !(isBinary(from) || isBinary(to)))) return undefined;
  const what = !from ? "added" : !to ? "deleted" : from.path === to.path ? "changed" : "moved";
  return {
    why: `it is a ${isLink ? "link" : "binary file"} that was ${what}, which takes a mission ` +
      "with rulesVersion: 2",
    cure: from ? "Put it back as it was." : "Use a text file in its place, or delete it.",
  };
}

/** The changes that make no file at, in or around one that stays. The rest go to `omitted`. */
function clearOf(staying: string[], changes: FileChange[], omitted: Omitted[]): FileChange[] {
  const taken = new Map(
    staying.flatMap((path) => [path, ...parentsOf(path)].map((part) => [part, path])),
  );
  const sources: string[] = [];
  const clear = changes.filter(({ from, to }) => {
    if (!to) return true;
    const places = [`${to.path}/`, ...parentsOf(`${to.path}/`).map((part) => part.slice(0, -1))];
    const other = places.map((place) => taken.get(place)).find(Boolean);
    if (other === undefined) return true;
    const why = `it would take the place of ${other}, which the patch cannot remove`;
    omitted.push({ path: to.path, why, cure: "Give it another name." });
    if (from) sources.push(from.path);
    return false;
  });
  // A rename that is left out leaves its source in the way of others.
  return sources.length > 0 ? clearOf(sources, clear, omitted) : clear;
}
