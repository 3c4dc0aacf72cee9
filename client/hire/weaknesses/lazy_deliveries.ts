import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { mustRead, type ReadFile } from "../../../protocol/mission/files.ts";
import type { Posting } from "../../../protocol/mission/posting_schema.ts";
import { foldName } from "../../../protocol/rules/spelling.ts";
import { fromUtf8, utf8 } from "../../../protocol/text/decode.ts";
import type { PostedOutput, Reach } from "./patch_reach.ts";
import { columnsOf } from "./unread.ts";

/** An output that takes no work to make. */
export interface LazyDelivery {
  /** As a warning names it: `an empty file`. */
  readonly what: string;
  /** A rule that would stop it. */
  readonly cure: string;
  readonly size: number;
  bytes(): Promise<Uint8Array>;
}

const SLASH_COMMENTS = /\.(?:[cm]?[jt]sx?|go|rs|java|kt|swift|cs|c|h|cc|cpp|php)$/;
const HASH_COMMENTS = /\.(?:py|rb|sh|ya?ml|toml)$/;
/** Files that are looked at for one to put a comment in. */
const FILES_TRIED = 20;

/** The lazy deliveries for `output`, which is a patch if it has a `reach`. */
export async function lazyDeliveries(
  { inputs }: Posting,
  output: PostedOutput,
  reach: Reach | undefined,
  read: ReadFile,
): Promise<LazyDelivery[]> {
  const has = (kind: string): boolean => output.rules.some(({ rule }) => rule === kind);
  const columns = [
    ...new Map(output.rules.flatMap(columnsOf).map((c) => [foldName(c), c])).values(),
  ];
  const isRecords = columns.length > 0 || has("table");
  const runs = "a tests rule, a command or a review";
  const needsContent = reach
    ? runs
    : isRecords
    ? "a table rule with `rows: { min: N }`, or a covers rule,"
    : has("schema")
    ? "`required` or `minItems` in its schema"
    : "a text rule with `words: { min: N }`, or a review,";
  const written = (what: string, text: string, cure = needsContent): LazyDelivery => {
    const bytes = utf8(text);
    return { what, cure, size: bytes.length, bytes: () => Promise.resolve(bytes) };
  };

  const deliveries = [written("an empty file", "")];
  if (/\.json$/i.test(output.name) || has("schema")) {
    deliveries.push(written("an empty list", "[]"), written("an empty object", "{}"));
  }
  if (isRecords) {
    const header = columns.map((name) => `"${name.replaceAll('"', '""')}"`).join(",");
    deliveries.push(written("a header with no rows", `${header || "id"}\n`));
  }
  const headings = output.rules.flatMap((rule) => rule.rule === "text" ? rule.headings ?? [] : []);
  if (headings.length > 0) {
    deliveries.push(written("its headings alone", headings.map((h) => `# ${h}\n`).join("\n")));
  }
  const patch = reach && await commentPatch(reach);
  if (patch) deliveries.push(written("a patch that only adds a comment", patch));

  const needsChange = has("translation")
    ? "a lower `maxUnchanged`"
    : isRecords
    ? "an answers rule, or a table rule with a column that the input lacks or breaks,"
    : /\.(?:json|ya?ml)$/i.test(output.name)
    ? "a schema that the input breaks, a translation rule for a locale file, or a review"
    : "a text rule that the input breaks, or a review,";
  for (const input of inputs) {
    if (input.kind !== "file") continue;
    const { name, file } = input;
    const bytes = (): Promise<Uint8Array> => mustRead(read, file, name);
    deliveries.push({ what: `a copy of ${name}`, cure: needsChange, size: file.size, bytes });
  }
  return deliveries;
}

/** A patch that puts a comment in a file which it may change, or else in a new one. */
async function commentPatch(
  { target, paths, allow, mayChange }: Reach,
): Promise<string | undefined> {
  const comment = (path: string): string => `${SLASH_COMMENTS.test(path) ? "//" : "#"} Checked.\n`;
  const isCode = (path: string): boolean => SLASH_COMMENTS.test(path) || HASH_COMMENTS.test(path);
  if (target.kind === "folder" || target.kind === "file") {
    const allowed = [...paths!].filter(mayChange).sort((a, b) => +isCode(b) - +isCode(a));
    for (const path of allowed.slice(0, FILES_TRIED)) {
      if (target.kind === "folder" && target.links.has(path)) continue;
      const text = fromUtf8(await target.read(path));
      if (text === undefined || text.includes("\0")) continue;
      const start = /^(?:[^\n]*\n?){0,3}/.exec(text)![0];
      return createTwoFilesPatch(`a/${path}`, `b/${path}`, start, comment(path) + start, "", "", {
        headerOptions: FILE_HEADERS_ONLY,
      });
    }
  }
  const path = [...allow.map(pathUnder), "note.txt"].find((p) => !paths?.has(p) && mayChange(p));
  return path && `--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+${comment(path)}`;
}

/** A path that `glob` is likely to match. */
function pathUnder(glob: string): string {
  return glob.replace(/\{([^,{}]*)[^{}]*\}/g, "$1").replace(/\/$/, "/*").replace(/\*+|\?/g, "x");
}
