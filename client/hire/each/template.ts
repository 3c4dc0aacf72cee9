import { invalid, type Problem } from "../../../protocol/errors.ts";
import { formatPath } from "../../../protocol/parse.ts";
import { quoted } from "../../../protocol/rules/reasons.ts";
import { pathFault } from "../../../protocol/text/path.ts";
import { quotingAfter, shellText } from "./shell_quoting.ts";

type Path = readonly (string | number)[];
type Kind = "text" | "shell" | "path" | "glob" | "pattern";

/** `\{{` is two plain braces. */
const PLACEHOLDER = /\\\{\{|\{\{([^{}\n]+)\}\}/g;
const SUBJECT = "The mission";

const RULE_FIELDS: Readonly<Record<string, Kind>> = {
  run: "shell",
  setup: "shell",
  score: "shell",
  hidden: "path",
  mutants: "path",
  sealed: "path",
  allow: "glob",
  deny: "glob",
  protect: "glob",
  mayChange: "glob",
  matches: "pattern",
};

export interface Placeholder {
  readonly column: string;
  readonly where: string;
}

/** Every `{{column}}` in a mission's data. Throws for one that stands where it cannot be filled. */
export function placeholdersOf(data: unknown): Placeholder[] {
  const found: Placeholder[] = [];
  const problems: Problem[] = [];
  mapText(data, [], (text, path, isKey) => {
    const where = formatPath(path);
    return replaceIn(text, (column, before) => {
      found.push({ column, where });
      const message = isKey
        ? `{{${column}}} is in a name, and only values are filled; use one name for every row`
        : kindOf(path) === "shell" && quotingAfter(before) === undefined &&
          `the shell might read {{${column}}} as commands there; begin the command with ` +
            `export VALUE={{${column}}}; and write "$VALUE" in this place`;
      if (message) problems.push({ where, message });
      return "x";
    });
  });
  if (problems.length > 0) throw invalid(SUBJECT, problems);
  return found;
}

/**
 * `data`, which has passed `placeholdersOf`, with each placeholder filled once. A value is quoted as
 * its place needs, so that it means only itself. Throws for one that would lead out of a folder.
 */
export function fill(data: unknown, valueOf: (column: string) => string): unknown {
  const problems: Problem[] = [];
  const filled = mapText(data, [], (text, path) =>
    replaceIn(text, (column, before) => {
      const [value, kind] = [valueOf(column), kindOf(path)];
      const fault = faultOf(value, kind);
      if (fault) {
        const message = `{{${column}}} is ${quoted(value)}, which cannot stand here, as ${fault}`;
        problems.push({ where: formatPath(path), message });
      }
      switch (kind) {
        case "shell":
          return shellText(value, quotingAfter(before)!);
        case "glob":
          return value.replace(/[*?[{},]/g, "[$&]");
        case "pattern":
          return value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll("-", "\\x2d");
        case "path":
        case "text":
          return value;
      }
    }));
  if (problems.length > 0) throw invalid(SUBJECT, problems);
  return filled;
}

function faultOf(value: string, kind: Kind): string | undefined {
  if (value.includes("\0")) return "it holds a NUL character";
  if (kind === "glob" && value.startsWith("!")) return "it starts with !";
  return kind === "path" || kind === "glob" ? pathFault(value.replace(/\/$/, "")) : undefined;
}

function kindOf(path: Path): Kind {
  const [top, , part, , , field] = path;
  const last = path.findLast((step) => typeof step === "string");
  if (top === "inputs" || top === "sealed") {
    return last === "exclude" ? "glob" : last === top || last === "path" ? "path" : "text";
  }
  if (top === "scan") return last === "path" ? "glob" : "text";
  if (top !== "roles" || part !== "outputs" || typeof field !== "string") return "text";
  if (Object.hasOwn(RULE_FIELDS, field)) return RULE_FIELDS[field]!;
  return path.at(-1) === "pattern" ? "pattern" : "text";
}

/** `before` is the text so far with a letter for each value, which leaves its quotes as they are. */
function replaceIn(text: string, value: (column: string, before: string) => string): string {
  let before = "";
  let end = 0;
  return text.replace(PLACEHOLDER, (match, column: string | undefined, at: number) => {
    before += text.slice(end, at);
    end = at + match.length;
    const result = column === undefined ? "{{" : value(column.trim(), before);
    before += column === undefined ? "{{" : "x";
    return result;
  });
}

function mapText(
  data: unknown,
  path: Path,
  map: (text: string, path: Path, isKey: boolean) => string,
): unknown {
  if (typeof data === "string") return map(data, path, false);
  if (Array.isArray(data)) return data.map((item, index) => mapText(item, [...path, index], map));
  if (typeof data !== "object" || data === null) return data;
  return Object.fromEntries(
    Object.entries(data).map(([key, value]) => [
      map(key, [...path, key], true),
      mapText(value, [...path, key], map),
    ]),
  );
}
