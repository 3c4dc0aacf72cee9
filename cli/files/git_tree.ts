import { Buffer } from "node:buffer";
import type { Opened, TreeFile } from "../../client/hire/input_sources.ts";
import { GuildError } from "../../protocol/errors.ts";
import { applyPatch } from "../../protocol/rules/patch/apply.ts";
import { fromUtf8, utf8 } from "../../protocol/text/decode.ts";
import { linkFaults, linksAmong } from "../../protocol/text/links.ts";
import { pathFault } from "../../protocol/text/path.ts";
import type { RulesVersion } from "../../protocol/versions.ts";
import { modeOf, MODES } from "./diff_file.ts";
import { git } from "./git_command.ts";
import type { Skipped } from "./list_folder.ts";
import { byPath, vetSizes } from "./read_folder.ts";
import { FOLDER_LIMITS } from "./read_mission.ts";

/** By path from the top of the repository. `null` is a deletion. */
export type TreeChanges = ReadonlyMap<string, TreeFile | null>;

export interface TreeEntry {
  readonly path: string;
  readonly mode: string;
  readonly id: string;
  readonly size: number;
}

/** A patch, with the folder that its paths start from: empty, or ending in "/". */
export interface PlacedPatch {
  readonly bytes: Uint8Array;
  readonly within: string;
  readonly version: RulesVersion;
  /** The name of the file in that folder, if the patch is of that file alone. */
  readonly onlyFile?: string;
}

/** The files of one commit, read from git's objects, so that no filter or checkout bears on them. */
export class GitTree {
  private constructor(
    private readonly root: string,
    private readonly commit: string,
    readonly entries: ReadonlyMap<string, TreeEntry>,
    private readonly skipped: readonly Skipped[],
  ) {}

  static async of(root: string, commit: string): Promise<GitTree> {
    const { bytes } = await git(root, ["ls-tree", "-rzl", "--full-tree", commit]);
    const entries = new Map<string, TreeEntry>();
    const skipped: Skipped[] = [];
    for (const line of Buffer.from(bytes).toString("latin1").split("\0").slice(0, -1)) {
      const [, mode, type, id, size, raw] = /^(\d+) (\w+) (\w+) +(\S+)\t(.*)$/s.exec(line)!;
      const name = Buffer.from(raw!, "latin1");
      const path = name.toString();
      if (type !== "blob") skipped.push({ path: `${path}/`, why: "it is a submodule" });
      else if (fromUtf8(name) === undefined) skipped.push({ path, why: "its name is not UTF-8" });
      else entries.set(path, { path, mode: mode!, id: id!, size: Number(size) });
    }
    return new GitTree(root, commit, entries, skipped);
  }

  /** The whole tree as a mission's input. Throws `too_large` before reading any file. */
  async open(name: string): Promise<Opened> {
    const skipped = [...this.skipped];
    const listed = [...this.entries.values()].filter(({ path }) => {
      const why = pathFault(path);
      if (why !== undefined) skipped.push({ path, why });
      return why === undefined;
    }).sort(byPath);
    const cure = "Post a mission whose input is a `git` address, or a folder with `exclude`.";
    vetSizes(this.root, listed, true, FOLDER_LIMITS, cure);
    const files = await this.read(listed);
    const faults = linkFaults(linksAmong(files));
    for (const [path, why] of faults) skipped.push({ path, why });
    const kept = files.filter(({ path }) => !faults.has(path));
    return { kind: "folder", name, files: kept, skipped: skipped.sort(byPath) };
  }

  /** With one process, however many they are. */
  async read(entries: readonly TreeEntry[]): Promise<TreeFile[]> {
    if (entries.length === 0) return [];
    const input = utf8(entries.map(({ id }) => `${id}\n`).join(""));
    const { bytes } = await git(this.root, ["cat-file", "--batch=%(objectname)", "--buffer"], {
      input,
    });
    let end = -1;
    return entries.map(({ path, mode, id, size }) => {
      const start = end + 1 + id.length + 1;
      if (bytes[start - 1] !== 0x0a) {
        throw new GuildError("wrong_state", `${this.root} lacks the content of ${path}.`, {
          next: "Run git fsck, and fetch what is missing.",
        });
      }
      end = start + size;
      const link = mode === MODES.link;
      const executable = mode === MODES.executable;
      return { path, bytes: bytes.slice(start, end), executable, ...link && { link } };
    });
  }

  /** What turns `earlier` into this tree. */
  async changesSince(earlier: GitTree): Promise<TreeChanges> {
    const written = await this.read([...this.entries.values()].filter(({ path, id, mode }) => {
      const before = earlier.entries.get(path);
      return before?.id !== id || before.mode !== mode;
    }));
    const deleted = [...earlier.entries.keys()].filter((path) => !this.entries.has(path));
    return new Map<string, TreeFile | null>([
      ...deleted.map((path) => [path, null] as const),
      ...written.map((file) => [file.path, file] as const),
    ]);
  }

  /**
   * What `patches` do, one on top of another. They are applied by the code that checked them and not
   * by git, so the result is the tree that was tested. Throws `wrong_state` if one does not apply.
   */
  async changesOf(patches: readonly PlacedPatch[]): Promise<TreeChanges> {
    const changes = new Map<string, TreeFile | null>();
    for (const { bytes, within, version, onlyFile } of patches) {
      const modes = new Map([...this.entries.values()].map(({ path, mode }) => [path, mode]));
      for (const [path, file] of changes) {
        if (file) modes.set(path, modeOf(file));
        else modes.delete(path);
      }
      const pathsWith = (wanted?: string): Set<string> =>
        new Set(
          [...modes].filter(([path, mode]) => path.startsWith(within) && mode === (wanted ?? mode))
            .map(([path]) => path.slice(within.length)),
        );
      const [paths, executables] = [pathsWith(), pathsWith(MODES.executable)];
      const read = async (path: string): Promise<Uint8Array> =>
        (changes.get(within + path) ?? (await this.read([this.entries.get(within + path)!]))[0]!)
          .bytes;
      const has = (path: string): boolean => paths.has(path);
      const tree = { paths, has, read, executables, onlyFile, links: pathsWith(MODES.link) };
      const applied = await applyPatch(bytes, tree, version);
      if (!applied.ok) throw this.#doesNotApply(applied.reasons[0]!.message);
      for (const [inner, change] of applied.changes) {
        const path = within + inner;
        this.#expectRoomFor(path);
        changes.set(
          path,
          change.kind === "deleted" ? null : {
            path,
            bytes: change.bytes,
            executable: change.executable ?? executables.has(change.origin ?? ""),
            ...change.link && { link: true },
          },
        );
      }
    }
    return changes;
  }

  /** A helper never saw the submodules, and a file in the place of one would delete it. */
  #expectRoomFor(path: string): void {
    const taken = this.skipped.find((each) =>
      `${path}/`.startsWith(each.path.replace(/\/?$/, "/")) || each.path.startsWith(`${path}/`)
    );
    if (taken) throw this.#doesNotApply(`It would replace ${taken.path}, and ${taken.why}.`);
  }

  #doesNotApply(why: string): GuildError {
    const commit = this.commit.slice(0, 12);
    return new GuildError("wrong_state", `The patch does not apply to commit ${commit}. ${why}`, {
      next: "Check out the commit that the patch was made for, and try again.",
    });
  }
}
