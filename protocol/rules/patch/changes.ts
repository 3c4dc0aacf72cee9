import type { Edited } from "./edit.ts";
import type { Section } from "./section.ts";

/** The files that a patch is applied to. A link reads as its target, and is never followed. */
export interface PatchTree {
  has(path: string): boolean;
  read(path: string): Promise<Uint8Array>;
  /** Every file. Without it, a new file that takes the name of a folder goes unnoticed. */
  readonly paths?: Iterable<string>;
  /** Which of the files are links. */
  readonly links?: ReadonlySet<string>;
  readonly executables?: ReadonlySet<string>;
  /** The file's name, when the target is a single file. */
  readonly onlyFile?: string;
}

export interface WrittenFile {
  readonly kind: "written";
  readonly bytes: Uint8Array;
  /** `undefined` where the patch leaves the bit alone: then it is that of `origin`. */
  readonly executable: boolean | undefined;
  /** Set on a link, whose `bytes` are its target. */
  readonly link?: true;
  /** The file of the unpatched tree that this one was edited, renamed or copied from. */
  readonly origin: string | undefined;
}

export type Change = WrittenFile | { readonly kind: "deleted" };

/** What one section did. */
export interface AppliedSection extends Edited {
  readonly section: Section;
  readonly old: WrittenFile;
  /** `old` is as the unpatched tree has it. */
  readonly fromTree: boolean;
}

export interface AppliedPatch {
  readonly ok: true;
  /** By path, and never empty. Carry out the deletions first: a file may give way to a folder. */
  readonly changes: ReadonlyMap<string, Change>;
  readonly steps: readonly AppliedSection[];
}
