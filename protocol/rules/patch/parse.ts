// No diff library is used. Those on npm read text, not bytes, and skip what they do not understand,
// and a change that is skipped here but seen by `git apply` would slip past `deny`.
import type { RulesVersion } from "../../versions.ts";
import { atFileNames } from "./hunks.ts";
import { PATCH_LIMITS } from "./limits.ts";
import { NEEDS_VERSION_2, PatchLines, toByteString } from "./lines.ts";
import { type PatchCode, type PatchRefusal, refusalOf, Refused } from "./refusal.ts";
import { GIT_HEADER, readGitSection, readPlainSection, type Section } from "./section.ts";

export interface Patch {
  readonly ok: true;
  /** The sections of each commit, in order. A plain diff is one commit. */
  readonly commits: readonly (readonly Section[])[];
  /** Added plus removed lines, over all commits. */
  readonly changedLines: number;
  readonly lines: PatchLines;
  /** It starts with a byte order mark, which `lines` leaves out. */
  readonly marked: boolean;
  /** The numbers of the lines outside every section. */
  readonly prose: readonly number[];
}

const MARK = "\xef\xbb\xbf";
const COMMIT_START = /^From [0-9a-f]{40,64} /;

type Notice = readonly [line: RegExp, code: PatchCode, problem: string];

/** What `git` and `diff` print in place of a change that they leave out. */
const omissions = (version: RulesVersion): Notice[] => [
  [
    /^(GIT binary patch$|(Binary files|Files) .* differ$)/,
    "binary_patch",
    version === 1
      ? `a binary file changes here; ${NEEDS_VERSION_2}, so leave it out, and change text files only`
      : "a binary file's content is left out here; write the patch with `git diff --binary`",
  ],
  [/^Submodule \S+ [0-9a-f]+\.\./, "link_or_submodule", "a submodule changes here; leave it out"],
  [
    /^Symbolic links .* differ$/,
    "link_or_submodule",
    version === 1
      ? `a link changes here; ${NEEDS_VERSION_2}, so change ordinary files only`
      : "a link's target is left out here; write the patch with `git diff`",
  ],
  [
    /^Only in [^:]*: /,
    "malformed_patch",
    "a new or deleted file is left out; write the patch with `diff -ruN`",
  ],
  [
    /^File \S+ is a [a-z ]{1,40} while file /,
    "malformed_patch",
    "`diff` left out a file that changed its kind; write the patch with `git diff`",
  ],
];

/** Lines that other tools may take for a change, even in a commit message. */
const STRAYS: readonly Notice[] = [
  [
    /^(old|new|new file|deleted file) mode \d+$/,
    "malformed_patch",
    'this header is cut off from its "diff --git" line',
  ],
  [/^diff --(cc|combined) /, "malformed_patch", "a merge's diff; compare with one parent"],
  [
    /^(\*{15}$|\d+(,\d+)?[acd](\d+(,\d+)?)?$)/,
    "malformed_patch",
    "this is not a unified diff; write it with `git diff` or `diff -u`",
  ],
  [
    /^[ \tX]*(@@ -\d|diff --git )/,
    "malformed_patch",
    'this part of a diff is indented, or is cut off from its "---" and "+++" lines',
  ],
  [
    /^content-transfer-encoding:(?![ \t]*[78]bit$)/i,
    "malformed_patch",
    "the mail is encoded; deliver it as `git format-patch` writes it",
  ],
  // deno-lint-ignore no-control-regex
  [/^\x1b\[[0-9;]*m(diff|---) /, "malformed_patch", "it holds colour codes; use `--no-color`"],
];

/**
 * Reads a unified diff, or a series of them. Commit messages and other prose are passed over.
 * `onlyFile` is the target's name when the target is a single file.
 */
export function parsePatch(
  bytes: Uint8Array,
  onlyFile?: string,
  version: RulesVersion = 1,
): Patch | PatchRefusal {
  try {
    const lines = openPatch(bytes, version);
    const { commits, prose } = readCommits(lines, onlyFile);
    const sections = commits.flat();
    if (sections.every(changesNothing)) {
      throw new Refused(
        "empty_patch",
        "The patch changes nothing. Deliver a unified diff, as `git diff` or `diff -u` writes it.",
      );
    }
    const hunks = sections.flatMap((section) => section.hunks);
    const changedLines = hunks.reduce((sum, hunk) => sum + hunk.changedLines, 0);
    return {
      ok: true,
      commits,
      changedLines,
      lines,
      prose,
      marked: toByteString(bytes.subarray(0, MARK.length)) === MARK,
    };
  } catch (error) {
    return refusalOf(error);
  }
}

function openPatch(bytes: Uint8Array, version: RulesVersion): PatchLines {
  const text = toByteString(bytes);
  if (/^(\xff\xfe|\xfe\xff)/.test(text)) {
    throw new Refused(
      "malformed_patch",
      "The patch is saved as UTF-16, which no tool applies. Write it with `git diff --output=FILE`.",
    );
  }
  return new PatchLines(text.startsWith(MARK) ? text.slice(MARK.length) : text, version);
}

function readCommits(lines: PatchLines, onlyFile?: string): Pick<Patch, "commits" | "prose"> {
  const notices = [...omissions(lines.version), ...STRAYS];
  const prose: number[] = [];
  const commits: Section[][] = [[]];
  let count = 0;
  let pathChars = 0;
  while (lines.raw() !== undefined) {
    const text = lines.text();
    const git = text.startsWith(GIT_HEADER);
    if (git || atFileNames(lines)) {
      if (++count > PATCH_LIMITS.files) {
        lines.refuse("patch_too_large", `it changes over ${PATCH_LIMITS.files} files`);
      }
      const section = (git ? readGitSection : readPlainSection)(lines, onlyFile);
      pathChars += Math.max(section.path.length, section.source.length);
      if (pathChars > PATCH_LIMITS.pathChars) {
        lines.refuse("patch_too_large", `its paths have over ${PATCH_LIMITS.pathChars} characters`);
      }
      commits.at(-1)!.push(section);
      continue;
    }
    if (COMMIT_START.test(text)) commits.push([]);
    const inMessage = commits.length > 1 && commits.at(-1)!.length === 0;
    for (const [pattern, code, problem] of inMessage ? STRAYS : notices) {
      if (pattern.test(text)) lines.refuse(code, problem);
    }
    prose.push(lines.number);
    lines.advance();
  }
  return { commits: commits.filter((sections) => sections.length > 0), prose };
}

function changesNothing(section: Section): boolean {
  return section.action === "edit" && section.executable === undefined && !section.binary &&
    section.hunks.every((hunk) => hunk.before === hunk.after);
}
