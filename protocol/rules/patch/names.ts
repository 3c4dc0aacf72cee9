import type { ByteString } from "./lines.ts";

export const NO_FILE = "/dev/null";

/** The file that a section's two names agree on. */
interface AgreedName {
  readonly name: ByteString;
  /** No leading folder was dropped, though `git apply` and `patch -p1` would drop one. */
  readonly unprefixed: boolean;
}

const QUOTED = /^"((?:[^"\\]|\\[0-3][0-7]{2}|\\[abtnvfr"\\])*)"/;
const ESCAPES = 'abtnvfr"\\';
const ESCAPED = '\x07\b\t\n\v\f\r"\\';
const STAMP = / \d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d{1,9})?( [-+]\d{4})?$/;
const NEAR_EPOCH = /^(1970-01-01|1969-12-31) (\d\d):(\d\d):00(?:\.0+)?(?: ([-+])(\d\d):?(\d\d))?$/;

/** A name, out of its C-style quotes if it has them. */
export function unquote(text: ByteString): ByteString {
  const quoted = QUOTED.exec(text);
  if (quoted?.[0] !== text) return text;
  return quoted[1]!.replace(
    /\\([0-7]{3}|.)/g,
    (_, code: string) =>
      code.length === 3 ? String.fromCharCode(parseInt(code, 8)) : ESCAPED[ESCAPES.indexOf(code)]!,
  );
}

/** The name on a `---` or `+++` line, and whether its date is the one `diff -N` gives no file. */
export function stampedName(text: ByteString): { name: ByteString; epoch: boolean } {
  const tab = text.indexOf("\t");
  const end = tab >= 0 ? tab : STAMP.exec(text)?.index ?? text.length;
  return { name: unquote(text.slice(0, end)), epoch: isEpoch(text.slice(end + 1)) };
}

function isEpoch(stamp: string): boolean {
  const parts = NEAR_EPOCH.exec(stamp);
  if (!parts) return /^Thu Jan {2}1 00:00:00 1970$/.test(stamp);
  const [, day, hours, minutes, sign, zoneHours = 0, zoneMinutes = 0] = parts;
  const local = Number(hours) * 60 + Number(minutes) - (day === "1969-12-31" ? 24 * 60 : 0);
  return local === (Number(zoneHours) * 60 + Number(zoneMinutes)) * (sign === "-" ? -1 : 1);
}

/**
 * The two names of a `diff --git` line. Git does not quote spaces, so the split is found from the
 * `source` of a rename or copy, or else from the names being equally long.
 */
export function splitGitNames(text: ByteString, source?: ByteString): [ByteString, ByteString] {
  let space = QUOTED.exec(text)?.[0].length ?? text.indexOf(' "');
  if (space < 0 && text.indexOf(" ") === text.lastIndexOf(" ")) space = text.indexOf(" ");
  if (space < 0 && source !== undefined) {
    space = source.length + (text.startsWith(`${source} `) ? 0 : text.indexOf("/") + 1);
  }
  if (space < 0) space = text.length >> 1;
  if (text[space] !== " ") return [text, ""];
  return [unquote(text.slice(0, space)), unquote(text.slice(space + 1))];
}

/** `name` without its first folder, unless it is absolute or has none. */
export function withoutPrefix(name: ByteString): ByteString | undefined {
  const slash = name.indexOf("/");
  return slash > 0 && !name.startsWith("../") ? name.slice(slash + 1) : undefined;
}

/**
 * Which file a section changes, from its names alone: a hall that cannot see the tree must reach
 * the same path as the runner that can. Gives `undefined` if they name two different files.
 */
export function agreedName(oldName: ByteString, newName: ByteString): AgreedName | undefined {
  if (oldName === newName || newName === NO_FILE) return loneName(oldName);
  if (oldName === NO_FILE) return loneName(newName);
  const name = withoutPrefix(newName);
  if (name !== undefined && name === withoutPrefix(oldName)) return { name, unprefixed: false };
  for (const [here, there] of [[newName, oldName], [oldName, newName]] as const) {
    // `diff -ru ../original .`
    if (here.startsWith("./") && there.endsWith(here.slice(1))) return loneName(here);
    // `diff -u main.c.orig main.c`
    if (there.startsWith(here) && /^(\.(orig|old|bak|new)|~)$/.test(there.slice(here.length))) {
      return loneName(here);
    }
  }
  return undefined;
}

function loneName(name: ByteString): AgreedName {
  if (/^[ab.]\//.test(name)) return { name: name.slice(2), unprefixed: false };
  return { name, unprefixed: true };
}
