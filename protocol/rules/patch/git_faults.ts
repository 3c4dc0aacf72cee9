// The parser reads more than `git apply` does. These are the places where git would refuse what it
// reads, or make another tree of it. `git_form_test.ts` holds them to real git.
import { utf8 } from "../../text/decode.ts";
import type { AppliedSection, PatchTree } from "./changes.ts";
import { fits, isUnterminated, type PlacedHunk, seek, Work } from "./edit.ts";
import { type Hunk, signedLines } from "./hunks.ts";
import { type PatchLines, toByteString } from "./lines.ts";
import { NO_FILE, splitGitNames, stampedName, unquote, withoutPrefix } from "./names.ts";
import type { Patch } from "./parse.ts";
import { type PatchRefusal, refusalOf, Refused } from "./refusal.ts";
import { GIT_HEADER, type Section } from "./section.ts";

const SQUASH = "it changes one file twice, in a way that git does not follow; squash the commits";
/** The date by which git, and only in this form, knows that `diff -N` saw no file. */
const GIT_EPOCH = /\t(1970-01-01|1969-12-31) [\d:]{8}(\.0+)? [-+]\d\d:?\d\d$/;

/**
 * Why plain `git apply` would not do what `patch` says, if it would not. Without what it did to its
 * tree, only the patch's text is judged.
 */
export function gitFault(
  patch: Patch,
  applied?: { readonly steps: readonly AppliedSection[]; readonly tree: PatchTree },
): PatchRefusal | undefined {
  try {
    const { lines } = patch;
    if (patch.marked) refuse(1, "it starts with a byte order mark; save it without one");
    for (const section of patch.commits.flat()) {
      checkHeaders(section, lines);
      checkNames(section, lines);
      for (const hunk of section.hunks) checkHunk(hunk, hunk === section.hunks.at(-1), lines);
      if (section.binary) checkBinary(section, lines);
    }
    if (!lines.terminated) refuse(lines.count, "its last line has no newline; add one");
    checkOrder(patch);
    if (applied) checkSteps(applied.steps, applied.tree);
    return undefined;
  } catch (error) {
    return refusalOf(error);
  }
}

function refuse(line: number, problem: string): never {
  const message = `\`git apply\` would not take line ${line} of the patch as it is meant: ` +
    `${problem}. \`git diff --binary --output=FILE\` writes a patch in git's form.`;
  throw new Refused("not_git_form", message, { line });
}

function checkHeaders(
  { action, headers, hunks, binary, line, end }: Section,
  lines: PatchLines,
): void {
  for (let at = line; at < (hunks[0]?.line ?? end); at++) {
    if (lines.at(at).endsWith("\r")) {
      refuse(at, "it was saved with CRLF line ends; save it with LF");
    }
  }
  if (!headers) return;
  const [oldMode, newMode] = [headers.get("old mode"), headers.get("new mode")];
  const comesOrGoes = action === "create" || action === "delete";
  if (!oldMode !== !newMode || (newMode && comesOrGoes)) {
    refuse(line, '"old mode" and "new mode" come as a pair, for a file that stays');
  }
  const label = action === "create" ? "new file mode" : "deleted file mode";
  if (comesOrGoes && !headers.has(label)) refuse(line, `it has no "${label}" line; add one`);
  if (hunks.length > 0 || binary) return;
  if (action === "edit" && (oldMode === "100755") === (newMode === "100755")) {
    refuse(line, "this section changes nothing; remove it");
  }
  if (/^(---|\+\+\+) /.test(lines.at(end))) {
    refuse(end, "this line would be read as a header; remove it");
  }
}

function checkNames(section: Section, lines: PatchLines): void {
  const { action, headers, hunks, line } = section;
  const paths = [section.source, section.path].map((path) => toByteString(utf8(path)));
  const expectPrefixed = (name: string, side: number): void => {
    const prefix = headers ? /^[^\s"/]+\// : /^[^"/]+\//;
    if (prefix.test(name) && withoutPrefix(name) === paths[side]) return;
    refuse(line, 'name each file as "a/PATH" and "b/PATH", with PATH from the top of the target');
  };
  if (headers) {
    const source = headers.get("rename from") ?? headers.get("copy from");
    splitGitNames(lines.at(line).slice(GIT_HEADER.length), source).forEach(expectPrefixed);
  }
  if (!hunks[0]) return;
  const absent = [hunks[0].line - 2, hunks[0].line - 1].map((at, side) => {
    const text = lines.at(at).slice("--- ".length);
    const { name, epoch } = stampedName(text);
    if (name === NO_FILE && text.startsWith(NO_FILE)) return true;
    expectPrefixed(name, side);
    // In a plain diff git looks for a date after a space, and in more forms than the parser does.
    const isOpenEnded = !text.includes("\t") &&
      (headers ? unquote(text) !== name : /^[^"].* [\d+-]/.test(text));
    if (isOpenEnded) refuse(at, "end the file's name with a tab");
    if (!headers && /^[^\t]*\t.*[\t ]\d\d(\d\d)?-\d\d-\d\d/s.test(text)) {
      refuse(at, "put nothing between the file's name and its date but a tab");
    }
    return epoch && GIT_EPOCH.test(text);
  });
  if (headers) return;
  if (absent[0] !== (action === "create") || absent[1] !== (action === "delete")) {
    refuse(
      line,
      `write ${NO_FILE} on the side where there is no file, and a date of today elsewhere`,
    );
  }
}

function checkHunk(hunk: Hunk, isLast: boolean, lines: PatchLines): void {
  if (hunk.changedLines === 0) refuse(hunk.line, "this hunk changes nothing; remove it");
  if (!isLast && !endsInContext(hunk)) refuseContext(hunk);
  for (const { text, patchLine } of signedLines(hunk)) {
    const raw = lines.at(patchLine);
    if (text === "") refuse(patchLine, "an empty line without a newline is no line; remove it");
    if (raw === "\r") refuse(patchLine, "a line of context starts with a space; add it");
    if (isUnterminated(text) && !/^\\ .{9}/s.test(lines.at(patchLine + 1))) {
      refuse(patchLine + 1, 'write it as "\\ No newline at end of file"');
    }
  }
}

function checkBinary({ headers, line, end }: Section, lines: PatchLines): void {
  if (!/^[0-9a-f]{40}\.\.[0-9a-f]{40}( |$)/.test(headers?.get("index") ?? "")) {
    refuse(line, 'a binary section needs an "index" line with two whole SHA-1 ids');
  }
  if (end - 1 > lines.count) refuse(lines.count, "binary data ends with an empty line; add one");
}

/** Git reads a series as one patch: it removes every old file, and then writes every new one. */
function checkOrder({ commits }: Patch): void {
  const last = new Map<string, { commit: number; action: Section["action"] | "leave" }>();
  for (const [commit, sections] of commits.entries()) {
    for (const { action, source, path, line } of sections) {
      const earlier = last.get(source);
      const isFollowed = !earlier || action === "create" ||
        (action === "edit" || action === "fill"
          ? earlier.action !== "leave" && earlier.action !== "delete"
          : action !== "delete" && earlier.commit === commit &&
            (action === "copy" || ["create", "rename", "copy"].includes(earlier.action)));
      if (!isFollowed) refuse(line, SQUASH);
      // Which commit first touched it decides whether git and the parser copy the same content.
      const note = (path: string, action: Section["action"] | "leave"): void =>
        void last.set(path, { commit: last.get(path)?.commit ?? commit, action });
      if (action === "rename") note(source, "leave");
      note(path, action);
    }
  }
}

function checkSteps(steps: readonly AppliedSection[], tree: PatchTree): void {
  const work = new Work();
  const unnamedLinks = new Set<string>();
  for (const { section, old, fromTree, placed } of steps) {
    const { action, source, line } = section;
    if (["rename", "copy", "delete"].includes(action)) {
      if (!fromTree) refuse(line, SQUASH);
      if (old.link && !section.link) unnamedLinks.add(source);
    }
    let growth = 0;
    for (const each of placed) {
      checkPlace(each, growth, old.bytes, work);
      growth += each.hunk.newCount - each.hunk.oldCount;
    }
  }
  if (unnamedLinks.size === 0) return;
  for (
    const { section: { path, line } } of steps.filter(({ section }) => !tree.has(section.path))
  ) {
    for (let slash = path.indexOf("/"); slash > 0; slash = path.indexOf("/", slash + 1)) {
      if (!unnamedLinks.has(path.slice(0, slash))) continue;
      refuse(line, 'a folder takes the place of a link, whose section must say "120000"');
    }
  }
}

/** Git ties a hunk at line 1 to the file's start, and one with no last context to its end. */
function checkPlace(placed: PlacedHunk, growth: number, file: Uint8Array, work: Work): void {
  const { hunk, lines, offset } = placed;
  const renumber = (): never => refuse(hunk.line, "the hunk's line numbers are off; correct them");
  if (!endsInContext(hunk) && offset + hunk.before.length < file.length) refuseContext(hunk);
  if (hunk.oldSkip + Math.min(1, hunk.oldCount) <= 1 && lines + growth + offset > 0) {
    (hunk.oldCount === 0 ? refuseContext : renumber)(hunk);
  }
  if (!endsInContext(hunk) || hunk.newSkip === lines + growth) return;
  // Git takes the nearest place, and the parser has seen no other after the hunks before this one.
  if (isUnterminated(hunk.before)) renumber();
  for (
    let at = { lines: 0, offset: 0 };
    at.lines < lines;
    at = seek(file, at, at.lines + 1, work)!
  ) {
    if (fits(file, at.offset, hunk, work)) renumber();
  }
}

function endsInContext({ signs }: Hunk): boolean {
  return signs.endsWith(" ") || signs.endsWith(" \\");
}

function refuseContext({ line }: Hunk): never {
  refuse(line, "the hunk needs unchanged lines around its change; add three on each side");
}
