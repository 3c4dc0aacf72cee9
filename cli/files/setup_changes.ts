import * as z from "zod";
import { digestOf } from "../../protocol/trust/digest.ts";
import { type DiffFile, modeOf } from "./diff_file.ts";
import { type EditedFolder, listEdited } from "./edited_folder.ts";
import { Leftovers } from "./leftovers.ts";
import { type FolderLimits, readFolder } from "./read_folder.ts";

/** What a mission's `setup` did to an input. Whoever checks the work runs it again. */
export const SetupChanges = z.object({
  /** New files, and new folders that a .gitignore matches. */
  made: z.array(z.string()),
  /** Each file of the input that it changed or deleted, with the state that it left. */
  changed: z.array(z.tuple([z.string(), z.string()])),
});
export type SetupChanges = z.infer<typeof SetupChanges>;

const MADE_BY_SETUP = "what the mission's setup made";

/** How `folder`, which held `before`, differs now. New files are listed and not read. */
export async function setupChangesIn(
  folder: string,
  before: readonly DiffFile[],
  limits: FolderLimits,
): Promise<SetupChanges> {
  const old = new Set(before.map(({ path }) => path));
  const { paths, ignored } = await listEdited(folder, [...old], new Leftovers(), limits.maxFiles);
  const { tracked = [], made = [] } = Object.groupBy(
    paths,
    (path) => old.has(path) ? "tracked" : "made",
  );
  const options = { ...limits, gitignore: "none", exclude: ["*"], tracked, links: true } as const;
  const { files } = await readFolder(folder, options);
  return { made: [...made, ...ignored.keys()], changed: changedFiles(before, files) };
}

export function changedFiles(
  before: readonly DiffFile[],
  after: readonly DiffFile[],
): SetupChanges["changed"] {
  const now = new Map(after.map((file) => [file.path, file]));
  return before.flatMap((file): SetupChanges["changed"] => {
    const state = stateOf(now.get(file.path));
    return state === stateOf(file) ? [] : [[file.path, state]];
  });
}

/** `edited`, with what the setup made counted among the leftovers. */
export function withoutMade(edited: EditedFolder, setup?: SetupChanges): EditedFolder {
  const made = new Set(setup?.made);
  const found = [...edited.paths, ...edited.ignored.keys()].filter((path) => made.has(path));
  return {
    paths: edited.paths.filter((path) => !made.has(path)),
    ignored: new Map([...edited.ignored].filter(([path]) => !made.has(path))),
    leftovers: [...edited.leftovers, ...found.map((path) => ({ path, why: MADE_BY_SETUP }))],
  };
}

/** `after`, with the original in place of each file that is still as the setup left it. */
export function withoutChanged(
  before: readonly DiffFile[],
  after: readonly DiffFile[],
  setup?: SetupChanges,
): DiffFile[] {
  const left = new Map(setup?.changed);
  const files = new Map(after.map((file) => [file.path, file]));
  for (const file of before) {
    const state = left.get(file.path);
    if (state !== undefined && state === stateOf(files.get(file.path))) files.set(file.path, file);
  }
  return [...files.values()];
}

function stateOf(file: DiffFile | undefined): string {
  return file ? `${modeOf(file)} ${digestOf(file.bytes)}` : "deleted";
}
