import { join } from "node:path";
import type { Job } from "../../client/work/job.ts";
import type { Collected, Omission } from "../../client/work/omissions.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { listed } from "../../protocol/rules/reasons.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import type { Confinement } from "../commands/sandbox_flags.ts";
import { folderInside, readInside, writeInside } from "../files/confined_access.ts";
import type { DiffFile } from "../files/diff_file.ts";
import { isWithin, PRISTINE } from "../files/paths.ts";
import {
  changedFiles,
  type SetupChanges,
  setupChangesIn,
  withoutChanged,
} from "../files/setup_changes.ts";
import { diffFolder, diffInside, type FolderDiff } from "../files/write_patch.ts";
import { writeFolder } from "../files/write_folder.ts";
import { layOutEarlierWork } from "./apply_patches.ts";
import { briefOf, missionYamlOf } from "./brief.ts";
import { editedInPlace, layOutInputs, type Tree, TREE_LIMITS } from "./inputs.ts";
import { removeTree } from "./scratch.ts";

export interface FolderOptions extends Pick<Confinement, "allowGit" | "gitCache"> {
  /** Whether the work is handed in with the connector's tools. */
  readonly byTools?: boolean;
}

/** The folders in which roles are worked on, and what each held at first. */
export class RoleFolders {
  readonly #trees = new Map<string, ReadonlyMap<string, Tree>>();

  constructor(private readonly options: FolderOptions) {}

  /** Removes `parent`, and every role's folder in it. */
  async clear(parent: string): Promise<void> {
    for (const key of this.#trees.keys()) if (isWithin(parent, key)) this.#trees.delete(key);
    await removeTree(parent);
  }

  /** Makes the folder if it is not there, and brings its brief up to date, with `advice` in it. */
  async layOut(
    job: Job,
    folder: string,
    signal: AbortSignal,
    advice?: readonly string[],
  ): Promise<void> {
    if (!this.#trees.has(folder)) {
      // The inputs are made aside and moved in, so that a crash leaves all of them or none.
      const fresh = `${folder}.fresh`;
      await removeTree(fresh);
      const inputs = join(fresh, "inputs");
      const posted = await layOutInputs(job, inputs, this.options, signal);
      const { trees } = await layOutEarlierWork(job, posted, inputs);
      for (const [name, { files }] of trees) {
        const kind = job.posting.inputs.find((input) => input.name === name)?.kind ?? "file";
        if (kind === "git") continue;
        await writeFolder(join(fresh, PRISTINE, kind === "file" ? "" : name), files);
      }
      if (await Deno.lstat(folder).catch(() => undefined)) await removeTree(fresh);
      else await Deno.rename(fresh, folder);
      this.#trees.set(folder, trees);
    }
    await Deno.mkdir(folderInside(folder, "outputs"), { recursive: true });
    await writeInside(folder, "BRIEF.md", utf8(briefOf(job, this.options.byTools, advice)));
    await writeInside(folder, "mission.yaml", utf8(missionYamlOf(job)));
  }

  /** How each input that is edited in place differs from what was laid out. */
  async changesSoFar(job: Job, folder: string): Promise<Map<string, SetupChanges>> {
    const changes = new Map<string, SetupChanges>();
    for (
      const { name, kind } of job.role.outputs.flatMap(({ name }) => editedInPlace(job, name) ?? [])
    ) {
      const { files } = this.#trees.get(folder)!.get(name)!;
      changes.set(
        name,
        kind === "file"
          ? { made: [], changed: changedFiles(files, await loneFile(folder, name, files)) }
          : await setupChangesIn(folderInside(folder, `inputs/${name}`), files, TREE_LIMITS),
      );
    }
    return changes;
  }

  /** The outputs in a folder that was laid out. A patch that is not written is made from the edits. */
  async collect(
    job: Job,
    folder: string,
    setups?: ReadonlyMap<string, SetupChanges>,
  ): Promise<Collected> {
    const outputs = new Map<string, Uint8Array>();
    const omitted: Omission[] = [];
    const notes: string[] = [];
    for (const { name } of job.role.outputs) {
      const written = await readInside(folder, `outputs/${name}`, LIMITS.fileBytes);
      if (written) outputs.set(name, written);
      const diff = written ? undefined : await this.#changes(job, name, folder, setups);
      if (!diff) continue;
      if (diff.changed.length > 0) outputs.set(name, diff.patch);
      for (const each of diff.omitted) omitted.push({ output: name, ...each });
      for (const [kind, entries] of Map.groupBy(diff.leftovers, ({ why }) => why)) {
        notes.push(`Kept out of ${name}, as ${kind}: ${listed(entries.map(({ path }) => path))}.`);
      }
    }
    return { outputs, omitted, notes };
  }

  async #changes(
    job: Job,
    output: string,
    folder: string,
    setups?: ReadonlyMap<string, SetupChanges>,
  ): Promise<FolderDiff | undefined> {
    const input = editedInPlace(job, output);
    if (!input) return undefined;
    const [before, path] = [this.#trees.get(folder)!.get(input.name)!, `inputs/${input.name}`];
    const version = job.posting.rulesVersion;
    const setup = setups?.get(input.name);
    if (input.kind === "file") {
      const after = await loneFile(folder, input.name, before.files);
      return diffFolder(before.files, withoutChanged(before.files, after, setup), version);
    }
    const asked = job.role.outputs.find(({ name }) => name === output)!.rules
      .flatMap((rule) => rule.rule === "patch" ? rule.allow ?? [] : []);
    return await diffInside(folder, path, before, { ...TREE_LIMITS, version, asked, setup });
  }
}

/** An input that is a single file, as it is now: a tree of one, or of none. */
async function loneFile(
  folder: string,
  name: string,
  before: readonly DiffFile[],
): Promise<DiffFile[]> {
  const bytes = await readInside(folder, `inputs/${name}`, LIMITS.fileBytes);
  return bytes ? [{ ...before[0], path: name, bytes }] : [];
}
