import type { TreeFile } from "./input_sources.ts";

/** What a folder input shows to everyone who can read the hall. */
export interface PublishedFolder {
  readonly name: string;
  readonly files: number;
  readonly bytes: number;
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

/**
 * What posting the folder at `path` makes public, with a warning if some of it looks private. The
 * scanner refuses the secrets that it knows; this goes by names, for those that it does not.
 */
export function publishedOf(
  { name, files }: { name: string; files: readonly TreeFile[] },
  path: string,
): { folder: PublishedFolder; warning?: string } {
  const bytes = files.reduce((sum, file) => sum + file.bytes.length, 0);
  const folder = { name, files: files.length, bytes };
  const found = files.map((file) => file.path).filter((each) => PRIVATE.test(each)).sort();
  if (found.length === 0) return { folder };
  const named = found.slice(0, NAMED_FILES);
  const rest = found.length > named.length ? ` and ${found.length - named.length} more` : "";
  const cure = `{ path: ${JSON.stringify(path)}, exclude: ${JSON.stringify(named)} }`;
  return {
    folder,
    warning: `Posting ${name}/ publishes ${named.join(", ")}${rest}. Such files often hold ` +
      `local or private settings. To leave them out, give the input as ${cure}.`,
  };
}
