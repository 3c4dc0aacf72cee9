import { join } from "node:path";
import type { Job } from "../../client/job.ts";
import type { Performance } from "../../client/role_work.ts";
import { isRefusal } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { decodeText, utf8 } from "../../protocol/text/decode.ts";
import type { Confinement } from "../sandbox_flags.ts";
import { diffFolder, diffInside } from "../system/diff.ts";
import { folderInside, readInside, writeFolder, writeInside } from "../system/folder.ts";
import { runCommand } from "../system/run.ts";
import { briefOf, missionYamlOf, PRISTINE } from "./brief.ts";
import { editedInPlace, layOutInputs, layOutOutputs, type Tree, TREE_LIMITS } from "./inputs.ts";
import { removeTree } from "./scratch.ts";

const QUESTION = "QUESTION.md";

export interface WorkshopOptions extends Confinement {
  /** Holds a folder for each role. A retry, also after a restart, finds it as it was left. */
  readonly root: string;
  readonly command: string;
  report(line: string): void;
}

/** Does roles by running the user's command in a folder. */
export class Workshop {
  readonly #trees = new Map<string, Map<string, Tree>>();

  constructor(private readonly options: WorkshopOptions) {}

  readonly perform = async (job: Job, signal: AbortSignal): Promise<Performance> => {
    const { root, sandbox, command, report } = this.options;
    const folder = join(root, job.mission, job.role.name);
    try {
      const trees = await this.#layOut(job, folder, signal);
      const env = {
        GUILDHALL_MISSION: job.mission,
        GUILDHALL_ROLE: job.role.name,
        GUILDHALL_ATTEMPT: String(job.attempt),
      };
      const run = await runCommand(sandbox, { command, folder, network: true, signal, env });
      if (signal.aborted) return {};
      if (run.code !== 0) {
        report(
          [`The command's output ends:`, run.tail.trimEnd(), run.hint ?? []].flat().join("\n"),
        );
      }
      const question = await takeQuestion(folder);
      // The log stays here: it is the helper's own, and may show its machine.
      if (run.code !== 0) {
        return { question, failure: `The helper's command ended with ${run.ended} ${run.code}.` };
      }
      return { question, outputs: await this.#collect(job, folder, trees) };
    } catch (error) {
      if (!isRefusal(error, "invalid_input", "too_large")) throw error;
      report(`${error.message} ${error.next}`);
      return { failure: error.message.replaceAll(root, "") };
    }
  };

  /** Removes a mission's folders. */
  readonly clear = async (mission: string): Promise<void> => {
    const folder = join(this.options.root, mission);
    for (const key of this.#trees.keys()) if (key.startsWith(folder)) this.#trees.delete(key);
    await removeTree(folder);
  };

  async #layOut(job: Job, folder: string, signal: AbortSignal): Promise<Map<string, Tree>> {
    let trees = this.#trees.get(folder);
    if (!trees) {
      // The inputs are made aside and moved in, so that a crash leaves all of them or none.
      const fresh = `${folder}.fresh`;
      await removeTree(fresh);
      const inputs = join(fresh, "inputs");
      trees = await layOutInputs(job, inputs, this.options, signal);
      for (const [name, tree] of await layOutOutputs(job, inputs, job.earlier)) {
        trees.set(name, tree);
      }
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
    await writeInside(folder, "BRIEF.md", utf8(briefOf(job)));
    await writeInside(folder, "mission.yaml", utf8(missionYamlOf(job)));
    return trees;
  }

  async #collect(
    job: Job,
    folder: string,
    trees: Map<string, Tree>,
  ): Promise<Map<string, Uint8Array>> {
    const outputs = new Map<string, Uint8Array>();
    for (const { name } of job.role.outputs) {
      const bytes = await readInside(folder, `outputs/${name}`, LIMITS.fileBytes) ??
        await this.#patchOfChanges(job, name, folder, trees);
      if (bytes) outputs.set(name, bytes);
    }
    return outputs;
  }

  async #patchOfChanges(
    job: Job,
    output: string,
    folder: string,
    trees: Map<string, Tree>,
  ): Promise<Uint8Array | undefined> {
    const input = editedInPlace(job, output);
    if (!input) return undefined;
    const [before, path] = [trees.get(input.name)!, `inputs/${input.name}`];
    const edited = input.kind === "file" && await readInside(folder, path, LIMITS.fileBytes);
    const { patch, changed, omitted } = input.kind === "file"
      ? diffFolder(before.files, edited ? [{ path: input.name, bytes: edited }] : [])
      : await diffInside(folder, path, before, TREE_LIMITS);
    for (const { path, why } of omitted) {
      this.options.report(`${path} is not in the patch: ${why}.`);
    }
    return changed.length > 0 ? patch : undefined;
  }
}

async function takeQuestion(folder: string): Promise<string | undefined> {
  const bytes = await readInside(folder, QUESTION, LIMITS.noteBytes);
  if (!bytes) return undefined;
  await Deno.remove(join(folder, QUESTION));
  return decodeText(bytes)?.text.trim() || undefined;
}
