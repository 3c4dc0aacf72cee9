import type { TreeFile } from "../../client/hire/input_sources.ts";
import { inParallel } from "../../client/transport/in_parallel.ts";
import type { Job, RoleFiles } from "../../client/work/job.ts";
import { patchTarget } from "../../client/work/patch_target.ts";
import { type GuildError, isRefusal } from "../../protocol/errors.ts";
import { mustRead, type ReadFile } from "../../protocol/mission/files.ts";
import { parseListing } from "../../protocol/mission/listing.ts";
import type { FileRef } from "../../protocol/mission/names.ts";
import type { Target } from "../../protocol/mission/patch_stack.ts";
import type { Input } from "../../protocol/mission/terms.ts";
import type { Confinement } from "../commands/sandbox_flags.ts";
import { folderInside } from "../files/confined_access.ts";
import type { Skipped } from "../files/list_folder.ts";
import { type FolderLimits, readFolder } from "../files/read_folder.ts";
import { writeFolder } from "../files/write_folder.ts";
import { cloneAt, CloneFailed } from "../files/git_clone.ts";
import { scratch } from "./scratch.ts";

const DOWNLOADS_AT_ONCE = 16;

/** A clone is not bound by a hall's quotas, but it is held in memory to be compared. */
export const TREE_LIMITS: FolderLimits = {
  maxFiles: 200_000,
  maxFileBytes: 2 ** 28,
  maxBytes: 2 ** 30,
};

/** An input as the requester gave it. A single file is a tree of one, under its own name. */
export interface Tree {
  readonly files: readonly TreeFile[];
  readonly skipped?: readonly Skipped[];
}

/** By the name of the input or output. */
export type Trees = ReadonlyMap<string, Tree>;

/** Whether `error` is about a role's files or repositories, and not about the hall. */
export function isAboutFiles(error: unknown): error is GuildError {
  return error instanceof CloneFailed || isRefusal(error, "invalid_input", "too_large");
}

/** Writes each input into `root` under its name, which must be free, and gives what each holds. */
export async function layOutInputs(
  job: RoleFiles,
  root: string,
  { allowGit, gitCache }: Pick<Confinement, "allowGit" | "gitCache">,
  signal: AbortSignal,
): Promise<Map<string, Tree>> {
  const trees = new Map<string, Tree>();
  await Deno.mkdir(root, { recursive: true });
  for (const input of job.posting.inputs) {
    const folder = input.kind === "file" ? root : folderInside(root, input.name);
    if (input.kind === "git") {
      await cloneAt(input, folder, { allow: allowGit, cache: gitCache, signal });
      trees.set(
        input.name,
        await readFolder(folder, { ...TREE_LIMITS, gitignore: "none", links: true }),
      );
    } else {
      const files = await download(await entriesOf(input, job.read), job);
      await writeFolder(folder, files);
      trees.set(input.name, { files });
    }
  }
  return trees;
}

/** What each input holds. Only a clone touches the disk, and is gone again afterwards. */
export async function readInputs(
  job: RoleFiles,
  confinement: Pick<Confinement, "allowGit" | "gitCache">,
  signal: AbortSignal,
): Promise<Map<string, Tree>> {
  const trees = new Map<string, Tree>();
  for (const input of job.posting.inputs) {
    if (input.kind === "git") {
      await using folder = await scratch();
      const alone = { ...job, posting: { ...job.posting, inputs: [input] } };
      const cloned = await layOutInputs(alone, folder.path, confinement, signal);
      trees.set(input.name, cloned.get(input.name)!);
    } else trees.set(input.name, { files: await download(await entriesOf(input, job.read), job) });
  }
  return trees;
}

/** Writes outputs into `root`, each under its name, and gives each as a tree of one. */
export async function layOutOutputs(
  job: RoleFiles,
  root: string,
  outputs: Iterable<[string, FileRef]>,
): Promise<Map<string, Tree>> {
  const entries = [...outputs].map(([path, file]) => ({ path, ...file, executable: false }));
  const files = await download(entries, job);
  await writeFolder(root, files);
  return new Map(files.map((file) => [file.path, { files: [file] }]));
}

type TreeEntry = FileRef & Omit<TreeFile, "bytes">;

async function entriesOf(
  input: Exclude<Input, { kind: "git" }>,
  read: ReadFile,
): Promise<TreeEntry[]> {
  if (input.kind === "file") return [{ path: input.name, ...input.file, executable: false }];
  return parseListing(await mustRead(read, input.listing, input.name), input.name, input.links);
}

async function download(entries: readonly TreeEntry[], job: RoleFiles): Promise<TreeFile[]> {
  const contents = new Map(await job.readMany?.(entries));
  const rest = entries.filter(({ digest }) => !contents.has(digest));
  const distinct = new Map(rest.map((entry) => [entry.digest, entry]));
  await inParallel(distinct.values(), DOWNLOADS_AT_ONCE, async ({ path, digest, size }) => {
    contents.set(digest, await mustRead(job.read, { digest, size }, path));
  });
  return entries.map(({ path, executable, link, digest }) => (
    { path, executable, ...link && { link }, bytes: contents.get(digest)! }
  ));
}

/** The target under `inputs/` whose changes become `output`, if the helper writes no patch. */
export function editedInPlace(job: Job, output: string): Target | undefined {
  const target = patchTarget(job, output);
  const outputs = job.role.outputs.map(({ name }) => name);
  if (!target || outputs.includes(target.name)) return undefined;
  // Nothing says how to split one set of changes between two patches.
  const patches = outputs.filter((name) => patchTarget(job, name)?.name === target.name);
  return patches.length === 1 ? target : undefined;
}
