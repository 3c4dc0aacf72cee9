import { fromUtf8, utf8 } from "../../text/decode.ts";
import { pathFault } from "../../text/path.ts";
import { quoted } from "../reasons.ts";
import { BINARY_HEADER, type BinaryChange, readBinary } from "./binary.ts";
import { atFileNames, type Hunk, readHunks } from "./hunks.ts";
import {
  type ByteString,
  fromByteString,
  NEEDS_VERSION_2,
  type PatchLines,
  toByteString,
} from "./lines.ts";
import {
  agreedName,
  NO_FILE,
  splitGitNames,
  stampedName,
  unquote,
  withoutPrefix,
} from "./names.ts";

/** What a patch does to one file. Both paths have passed `pathFault`. */
export interface Section {
  /** `fill` is `diff`'s way to write into a file that is empty or absent: it may not say which. */
  readonly action: "create" | "fill" | "edit" | "delete" | "rename" | "copy";
  readonly path: string;
  /** Where the old text comes from: `path` itself, except in a rename or a copy. */
  readonly source: string;
  /** Present where the patch sets the file's mode. */
  readonly executable?: boolean;
  /** Present where a mode in its headers tells a link from a file. */
  readonly link?: boolean;
  readonly hunks: readonly Hunk[];
  readonly binary?: BinaryChange;
  /** The values of git's headers, such as `old mode`, by label. Absent from a plain diff. */
  readonly headers?: ReadonlyMap<string, ByteString>;
  /** The line of its first header in the patch. */
  readonly line: number;
  /** The line after its last. */
  readonly end: number;
  /** Its headers end in CRLF, so a carriage return in a hunk may not be the file's own. */
  readonly crlf: boolean;
  readonly unprefixed: boolean;
}

export const LINK_MODE = "120000";
export const GIT_HEADER = "diff --git ";

const EXTENDED_HEADER =
  /^((?:old|new|deleted file|new file) mode|(?:rename|copy) (?:from|to|old|new)|(?:dis)?similarity index|index) /;

/** Reads a section that starts with `diff --git`. */
export function readGitSection(lines: PatchLines, onlyFile?: string): Section {
  const line = lines.number;
  const crlf = lines.raw() !== lines.text();
  const names = lines.takeHeader(GIT_HEADER);
  const headers = readExtendedHeaders(lines);
  const actions = ([
    ["create", "new file mode"],
    ["delete", "deleted file mode"],
    ["rename", "rename from"],
    ["copy", "copy from"],
  ] as const).filter(([, label]) => headers.has(label));
  const from = headers.get("rename from") ?? headers.get("copy from");
  const to = headers.get(headers.has("rename from") ? "rename to" : "copy to");
  const contradict = (): never =>
    lines.refuse("malformed_patch", "the headers of this file contradict each other", line);
  if (actions.length > 1 || (from === undefined) !== (to === undefined)) contradict();
  const moveHeaders = [...headers.keys()].filter((label) => /^(rename|copy) /.test(label));
  if (moveHeaders.length !== (from === undefined ? 0 : 2)) contradict();
  let action: Section["action"] = actions[0]?.[0] ?? "edit";

  // Tools differ in which header they believe, so every one must name the same files.
  const [oldName, newName] = splitGitNames(names, from);
  let paths: Pick<Section, "path" | "source" | "unprefixed">;
  if (from !== undefined && to !== undefined) {
    const [source, path] = [safePath(lines, from, line), safePath(lines, to, line)];
    const unprefixed = from === oldName && to === newName;
    const prefixed = from === withoutPrefix(oldName) && to === withoutPrefix(newName);
    if (!(unprefixed || prefixed) || from === to) contradict();
    paths = { source, path, unprefixed };
  } else {
    paths = sectionPaths(lines, oldName, newName, line, onlyFile);
  }

  let hunks: Hunk[] = [];
  if (atFileNames(lines)) {
    const minus = stampedName(lines.takeHeader("--- ")).name;
    const plus = stampedName(lines.takeHeader("+++ ")).name;
    if (action === "edit" && minus === NO_FILE) action = "create";
    if (action === "edit" && plus === NO_FILE) action = "delete";
    if (minus !== (action === "create" ? NO_FILE : oldName)) contradict();
    if (plus !== (action === "delete" ? NO_FILE : newName)) contradict();
    hunks = readHunks(lines, crlf);
  }
  const isBinary = lines.version > 1 && hunks.length === 0 && lines.text() === BINARY_HEADER;
  const binary = isBinary ? readBinary(lines) : undefined;
  const modes = [...headers].flatMap(([label, value]) => modeIn(label, value) ?? []);
  const link = modes.length === 0 ? undefined : modes.includes(LINK_MODE);
  if (link && modes.some((mode) => mode !== LINK_MODE)) {
    const problem = "a file becomes a link, or a link a file, by one section that deletes it and " +
      "one that makes it; let `git diff` write them";
    lines.refuse("malformed_patch", problem, line);
  }
  const mode = headers.get("new file mode") ?? headers.get("new mode");
  const executable = mode === undefined ? undefined : mode === "100755";
  return {
    action,
    ...paths,
    executable,
    link,
    hunks,
    binary,
    headers,
    line,
    end: lines.number,
    crlf,
  };
}

/** Reads a section that starts with `---`, as `diff -u` writes it. */
export function readPlainSection(lines: PatchLines, onlyFile?: string): Section {
  const line = lines.number;
  const crlf = lines.raw() !== lines.text();
  const minus = stampedName(lines.takeHeader("--- "));
  const plus = stampedName(lines.takeHeader("+++ "));
  const paths = sectionPaths(lines, minus.name, plus.name, line, onlyFile);
  const hunks = readHunks(lines, crlf);
  const only = hunks.length === 1 ? hunks[0] : undefined;
  let action: Section["action"] = "edit";
  if (minus.name === NO_FILE) action = "create";
  else if (plus.name === NO_FILE) action = "delete";
  else if (only?.oldCount === 0 && only.oldSkip === 0) action = minus.epoch ? "create" : "fill";
  else if (only?.newCount === 0 && only.newSkip === 0 && plus.epoch) action = "delete";
  return { action, ...paths, hunks, line, end: lines.number, crlf };
}

function readExtendedHeaders(lines: PatchLines): Map<string, ByteString> {
  const headers = new Map<string, ByteString>();
  for (let match; (match = EXTENDED_HEADER.exec(lines.text()));) {
    const label = match[1]!;
    const line = lines.number;
    if (headers.has(label)) lines.refuse("malformed_patch", `a second "${label}" header`);
    const value = lines.takeHeader(match[0]);
    headers.set(label, unquote(value));
    const mode = modeIn(label, value);
    if (mode === undefined || /^100(644|664|755)$/.test(mode)) continue;
    if (mode === LINK_MODE && lines.version > 1) continue;
    if (mode !== LINK_MODE && mode !== "160000") {
      lines.refuse("malformed_patch", "a file's mode must be 100644 or 100755", line);
    }
    const problem = mode === LINK_MODE
      ? `this is a symbolic link; ${NEEDS_VERSION_2}, so change ordinary files only`
      : "this is a submodule; leave it out";
    lines.refuse("link_or_submodule", problem, line);
  }
  return headers;
}

function modeIn(label: string, value: ByteString): string | undefined {
  return label === "index" ? value.split(" ")[1] : label.endsWith("mode") ? value : undefined;
}

function sectionPaths(
  lines: PatchLines,
  oldName: ByteString,
  newName: ByteString,
  line: number,
  onlyFile?: string,
): Pick<Section, "path" | "source" | "unprefixed"> {
  const agreed = agreedName(oldName, newName);
  const agreedPath = agreed && safePath(lines, agreed.name, line);
  if (onlyFile !== undefined) {
    // `diff -u inputs/notes.txt fixed.txt`: one file is all that it can mean.
    const ending = `/${toByteString(utf8(onlyFile))}`;
    if ([oldName, newName].some((name) => `/${name}`.endsWith(ending))) {
      return { path: onlyFile, source: onlyFile, unprefixed: false };
    }
  }
  if (agreed && agreedPath) {
    return { path: agreedPath, source: agreedPath, unprefixed: agreed.unprefixed };
  }
  const [first, second] = [oldName, newName].map((name) => quoted(safePath(lines, name, line)));
  return lines.refuse(
    "malformed_patch",
    `${first} and ${second} are not the same file; ${PATH_CURE}`,
    line,
  );
}

const PATH_CURE = 'name each file as "a/PATH" and "b/PATH", with PATH from the top of the target';

function safePath(lines: PatchLines, name: ByteString, line: number): string {
  // The decoder drops a leading byte order mark, which in a name is a character like any other.
  const path = fromUtf8(fromByteString(`/${name}`))?.slice(1);
  const fault = path === undefined ? "it is not UTF-8" : pathFault(path);
  if (fault === undefined) return path!;
  const shown = quoted(path ?? name);
  return lines.refuse("unsafe_path", `the path ${shown} is refused: ${fault}; ${PATH_CURE}`, line);
}
