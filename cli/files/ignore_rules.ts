import { join } from "node:path";
import ignore from "ignore";
import { GuildError } from "../../protocol/errors.ts";
import { readPlainFile } from "./confined_access.ts";
import { entryAt, parentsOf, realPath } from "./paths.ts";

export const MAX_IGNORE_FILE_BYTES = 1024 * 1024;
/** Each one multiplies the cost of a match by the depth of the path, and strangers write these. */
const MOST_GLOBSTARS = 3;

/** The .gitignore rules in force in one folder. Paths are from the root of the tree being read. */
export class IgnoreRules {
  // One matcher for all levels, since a deeper file can take back a folder that a higher one
  // ignored, and separate matchers would each go on judging that folder's files by their parent.
  readonly #matcher = ignore({ ignorecase: false, allowRelativePaths: true });
  /** The way from the repository's root to the tree's: empty, or ending in "/". */
  readonly #prefix: string;

  constructor(patterns: readonly string[] = [], prefix = "") {
    this.#matcher.add(patterns);
    this.#prefix = prefix;
  }

  /**
   * The rules that a folder gets from the user's ignore file and the repository around it. `base` is
   * where that repository lies in the tree being read, if it lies inside.
   */
  static above(
    { top, way }: { top: string; way: string },
    userFile: string,
    base: string,
  ): IgnoreRules {
    const folders = ["", ...parentsOf(way)];
    const patterns = [
      ...patternsIn("", realPath(userFile), base),
      ...patternsIn(top, ".git/info/exclude", base),
      ...folders.slice(0, -1).flatMap((folder) => patternsIn(top, `${folder}.gitignore`, folder)),
    ];
    // Whoever names an ignored folder wants it, as with `git add --force`; but not its `.env`.
    const wanted = folders.slice(1).map((folder) => `!/${literal(folder)}`);
    const isIgnored = way !== "" && new IgnoreRules(patterns).ignores(way);
    const kept = isIgnored ? patterns.filter(isAboutNames) : patterns;
    return new IgnoreRules([...kept, ...wanted], way);
  }

  /** These rules and those of the .gitignore in `folder`, which is empty or ends in "/". */
  with(folder: string, file: Uint8Array): IgnoreRules {
    const rules = new IgnoreRules([], this.#prefix);
    rules.#matcher.add(this.#matcher).add(rebase(file, this.#prefix + folder));
    return rules;
  }

  /** A folder's path ends in "/". */
  ignores(path: string): boolean {
    return this.#matcher.ignores(this.#prefix + path);
  }
}

/** Whether a pattern picks out some names, unlike `*` or `data/**`, which take all there is. */
function isAboutNames(pattern: string): boolean {
  return !/(^|\/)\*+\/?\s*$/.test(pattern);
}

function patternsIn(folder: string, name: string, base: string): string[] {
  if (!entryAt(join(folder, name))?.isFile) return [];
  return rebase(readPlainFile(folder, name, MAX_IGNORE_FILE_BYTES), base);
}

/** The patterns of a .gitignore in `base`, rewritten to mean the same from the top. */
function rebase(file: Uint8Array, base: string): string[] {
  const lines = new TextDecoder().decode(file).split(/\r?\n/)
    .filter((line) => !line.startsWith("#") && !/^!?\/? *$/.test(line));
  const costly = lines.find((line) => line.split(/\*{2,}/).length - 1 > MOST_GLOBSTARS);
  if (costly !== undefined) {
    // Passing over the pattern instead would send out the files that it was meant to keep back.
    throw new GuildError("invalid_input", `a pattern has more than ${MOST_GLOBSTARS} "**"`, {
      where: `${base}.gitignore`,
      next: `Simplify ${JSON.stringify(costly.slice(0, 100))}.`,
    });
  }
  if (base === "") return lines;
  return lines.map((line) => {
    const not = line.startsWith("!") ? "!" : "";
    const pattern = line.slice(not.length);
    const isAnchored = pattern.trimEnd().slice(0, -1).includes("/");
    return `${not}/${literal(base)}${isAnchored ? pattern.replace(/^\//, "") : `**/${pattern}`}`;
  });
}

function literal(path: string): string {
  return path.replace(/[\\*?[\]]/g, "\\$&");
}
