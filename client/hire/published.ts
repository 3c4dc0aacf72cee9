import type { Opened, TreeFile } from "./input_sources.ts";
import { type LeftOut, leftOutLines } from "./left_out.ts";

type Folder = Extract<Opened, { kind: "folder" }>;

/** What a folder input shows to everyone who can read the hall. */
export interface PublishedFolder {
  readonly name: string;
  readonly files: number;
  readonly bytes: number;
  /** What is ignored or excluded, and what cannot be carried. Each is absent if there is none. */
  readonly ignored?: readonly LeftOut[];
  readonly skipped?: readonly LeftOut[];
}

/** Hidden files and folders that commonly hold one person's settings, at any depth. */
const PRIVATE = new RegExp(
  `(^|/)\\.(${
    [
      "env[^/]*",
      "mcp\\.json|(cursor|vscode|pi)/mcp\\.json|claude\\.json|claude/settings\\.local\\.json",
      "codex/(config\\.toml|auth\\.json)|gemini/settings\\.json",
      "npmrc|yarnrc(\\.yml)?|pypirc|netrc|pgpass|my\\.cnf|htpasswd|git-credentials|dev\\.vars",
      "[a-z_]+_history",
      "(ssh|aws|azure|gnupg|kube|docker|guildhall)/.+",
    ].join("|")
  })$`,
  "i",
);
const NAMED_FILES = 8;
const LFS_POINTER = "version https://git-lfs.github.com/spec/v1\n";
const LONGEST_LFS_POINTER = 1024;

/** What posting the folder at `path` makes public, and what its owner should know of that. */
export function publishedOf(
  { name, files, skipped, ignored = [], warnings = [] }: Folder,
  path: string,
): { folder: PublishedFolder; warnings: string[] } {
  const bytes = files.reduce((sum, file) => sum + file.bytes.length, 0);
  return {
    folder: {
      name,
      files: files.length,
      bytes,
      ...ignored.length > 0 && { ignored },
      ...skipped.length > 0 && { skipped },
    },
    warnings: [
      ...privateWarnings(name, files, path),
      ...warnings,
      ...leftOutLines(name, skipped),
      ...pointerWarnings(name, files),
    ],
  };
}

/** The same with the ignored paths in a few lines, for a model. The skipped are in the warnings. */
export function inBrief(
  { name, files, bytes, ignored }: PublishedFolder,
): { name: string; files: number; bytes: number; ignored?: string[] } {
  return { name, files, bytes, ...ignored && { ignored: leftOutLines(name, ignored) } };
}

/** The folder as rules version 1 can carry it. */
export function withoutLinks(folder: Folder): Folder {
  const why = "it is a link, which rulesVersion 1 cannot carry";
  const links = folder.files.filter(({ link }) => link).map(({ path }) => ({ path, why }));
  const files = folder.files.filter(({ link }) => !link);
  return { ...folder, files, skipped: [...folder.skipped, ...links] };
}

/** The scanner refuses the secrets that it knows; this goes by names, for those that it does not. */
function privateWarnings(name: string, files: readonly TreeFile[], path: string): string[] {
  const found = files.map((file) => file.path).filter((each) => PRIVATE.test(each)).sort();
  if (found.length === 0) return [];
  const exclude = JSON.stringify(found.slice(0, NAMED_FILES));
  return [
    `Posting ${name}/ publishes ${someOf(found)}. Such files often hold local or private ` +
    `settings. To leave them out, give the input as { path: ${
      JSON.stringify(path)
    }, exclude: ${exclude} }.`,
  ];
}

function pointerWarnings(name: string, files: readonly TreeFile[]): string[] {
  const decoder = new TextDecoder();
  const found = files.filter(({ bytes }) =>
    bytes.length <= LONGEST_LFS_POINTER &&
    decoder.decode(bytes.subarray(0, LFS_POINTER.length)) === LFS_POINTER
  ).map(({ path }) => path);
  if (found.length === 0) return [];
  return [
    `${name}/ holds Git LFS pointers in place of the content of ${someOf(found)}. If helpers ` +
    "need that content, run git lfs pull first.",
  ];
}

function someOf(paths: readonly string[]): string {
  const rest = paths.length > NAMED_FILES ? ` and ${paths.length - NAMED_FILES} more` : "";
  return paths.slice(0, NAMED_FILES).join(", ") + rest;
}
