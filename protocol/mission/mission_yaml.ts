import { isScalar, LineCounter, parseDocument, visit } from "yaml";
import { GuildError, invalid } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { vetJson } from "../parse.ts";
import { decodeText } from "../text/decode.ts";

const SUBJECT = "The mission file";
/** The parser's own measure of how far aliases multiply a document. */
const ALIAS_BUDGET = 200;
const NESTING = /[[{]|[\]}]|\n/g;
// Fields that hold text even where it looks like a number, as a hash of digits does.
const VERBATIM = new Set(["title", "goal", "brief", "commit", "sha256", "run", "setup"]);

/** The data in a YAML or JSON mission file, however an editor encoded it. */
export function parseMissionYaml(bytes: Uint8Array): unknown {
  if (bytes.length > LIMITS.missionFileBytes) {
    throw new GuildError("too_large", `${SUBJECT} is over ${LIMITS.missionFileBytes} bytes.`, {
      next: "Move long text and schemas into input files.",
    });
  }
  const text = decodeText(bytes)?.text.replace(/\r\n?/g, "\n");
  if (text === undefined) throw refusal("(top level)", "is not text; save it as YAML or JSON");
  vetNesting(text);

  const lines = new LineCounter();
  const document = parseDocument(text, {
    lineCounter: lines,
    prettyErrors: false,
    stringKeys: true,
    merge: true,
    schema: "core",
    resolveKnownTags: false,
    // The parser's own check takes quadratic time.
    uniqueKeys: false,
  });
  const at = (offset: number): string => {
    const { line, col } = lines.linePos(offset);
    return `line ${line}, column ${col}`;
  };
  const [fault] = [...document.errors, ...document.warnings];
  if (fault) throw refusal(at(fault.pos[0]), `${fault.message}; ${cure(fault.code)}`);

  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      for (const { key, value } of items) {
        if (!isScalar(key)) continue;
        if (seen.has(key.value)) {
          throw refusal(at(key.range![0]), `repeats the key "${key.value}"; keep one of them`);
        }
        seen.add(key.value);
        if (!isScalar(value) || value.value === null) continue;
        if (VERBATIM.has(key.value as string)) value.value = value.source ?? value.value;
      }
    },
    Scalar(_, { value, source = "", range }) {
      if (typeof value !== "number") return;
      if (/^[-+]?0\d/.test(source) || (/^[-+]?\d+$/.test(source) && !Number.isSafeInteger(value))) {
        throw refusal(
          at(range![0]),
          `${source} would change if read as a number; put it in quotes`,
        );
      }
    },
  });

  let data: unknown;
  try {
    data = document.toJS({ maxAliasCount: ALIAS_BUDGET });
  } catch (error) {
    if (!(error instanceof ReferenceError)) throw error;
    throw refusal("(aliases)", `${error.message}; write the repeated parts out`);
  }
  vetJson(data, SUBJECT);
  return data;
}

// The parser recurses, so depth is bounded before it starts: by brackets, indents and dashes.
function vetNesting(text: string): void {
  const most = 8 * LIMITS.jsonDepth;
  let depth = 0;
  let line = 1;
  for (const [mark] of text.matchAll(NESTING)) {
    if (mark === "\n") line++;
    else depth = Math.max(0, depth + ("[{".includes(mark) ? 1 : -1));
    if (depth > most) throw refusal(`line ${line}`, "is nested too deeply; flatten it");
  }
  const deep = text.split("\n").findIndex((row) => /^[-?: ]*/.exec(row)![0].length > most);
  if (deep >= 0) throw refusal(`line ${deep + 1}`, "is nested too deeply; flatten it");
}

function cure(code: string): string {
  if (code === "TAB_AS_INDENT") return "indent with spaces";
  if (code === "MULTIPLE_DOCS") return "keep one mission in a file";
  return "check the indents, and put quotes around text that has a colon or starts with a symbol";
}

function refusal(where: string, message: string): GuildError {
  return invalid(SUBJECT, [{ where, message }]);
}
