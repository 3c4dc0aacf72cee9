import {
  CST,
  isAlias,
  isCollection,
  isPair,
  isScalar,
  Lexer,
  LineCounter,
  parseDocument,
  Parser,
  visit,
} from "yaml";
import { GuildError, invalid, withWarnings } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { quote, vetJson } from "../parse.ts";
import { decodeText } from "../text/decode.ts";
import { encodingNotice, unmarkedUtf16Notice } from "../text/encoding_notice.ts";

const NO_COMMENTS = "JSON has no comments, and YAML's begin with #, so remove these";
const SUBJECT = "The mission file";
/** The parser takes about 5 µs a token, and searches every anchor for each alias. */
const MOST = { tokens: 100_000, aliases: 500, weight: 2 * LIMITS.missionFileBytes } as const;
/** What a value weighs besides its text, so that empty ones count too. */
const NODE_WEIGHT = 10;
// Fields that hold text even where it looks like a number, as a hash of digits does.
const VERBATIM = new Set(["title", "goal", "brief", "commit", "sha256", "run", "setup"]);
/** The ancestors of a role's entry: the document, its map, the `roles` entry and its map. */
const ROLE_DEPTH = 4;

/** What the author of a mission file should know of how `parseMissionYaml` reads it. */
export function missionFileWarnings(bytes: Uint8Array): string[] {
  const notice = encodingNotice(SUBJECT, bytes);
  return notice ? [notice] : [];
}

/** Whether a mission file is one pair of braces, as JSON is. */
export function isJsonMission(bytes: Uint8Array): boolean {
  return /^\s*\{/.test(decodeText(bytes)?.text ?? "");
}

/** The data in a YAML or JSON mission file, however an editor encoded it. */
export function parseMissionYaml(bytes: Uint8Array): unknown {
  if (bytes.length > LIMITS.missionFileBytes) {
    throw new GuildError("too_large", `${SUBJECT} is over ${LIMITS.missionFileBytes} bytes.`, {
      next: "Move long text and schemas into input files.",
    });
  }
  try {
    return dataOf(bytes);
  } catch (error) {
    throw withWarnings(error, missionFileWarnings(bytes));
  }
}

function dataOf(bytes: Uint8Array): unknown {
  const text = decodeText(bytes)?.text.replace(/\r\n?/g, "\n");
  if (text === undefined) {
    const problem = unmarkedUtf16Notice(bytes) ?? "is not text; save it as YAML or JSON, in UTF-8";
    throw refusal("(top level)", problem);
  }
  vetTokens(text);

  if (text.trim() === "") throw refusal("(top level)", "is empty; write a title, a goal and roles");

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
  if (fault) throw refusal(at(fault.pos[0]), `${fault.message}; ${cure(fault.code, text)}`);

  visit(document, {
    Map(_, { items }, path) {
      // A JSON Schema has words of its own: there, `title: true` may be a property's schema.
      const inSchema = path.some((step) =>
        isPair(step) && isScalar(step.key) && step.key.value === "schema" &&
        path.indexOf(step) > ROLE_DEPTH
      );
      const seen = new Set<unknown>();
      for (const { key, value } of items) {
        if (!isScalar(key)) continue;
        // To YAML, a comment of JavaScript's is the start of the next key.
        if (key.type === "PLAIN" && /^\/[/*]/.test(key.source ?? "")) {
          throw refusal(at(key.range![0]), NO_COMMENTS);
        }
        if (seen.has(key.value)) {
          throw refusal(at(key.range![0]), `repeats the key ${quote(key.value)}; keep one of them`);
        }
        seen.add(key.value);
        if (inSchema || !isScalar(value) || value.value === null) continue;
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

  vetAliases(document.contents, at);

  let data: unknown;
  try {
    data = document.toJS({ maxAliasCount: -1 });
  } catch (error) {
    if (!(error instanceof Error) || !error.message.startsWith("Merge sources")) throw error;
    throw refusal("<<", "can merge only mappings; give it one, or write the fields out");
  }
  vetJson(data, SUBJECT);
  return data;
}

// Building a document recurses, and is slow. Its first stages do neither, so they measure it first.
function vetTokens(text: string): void {
  const parser = new Parser();
  const refuse = (message: string): GuildError =>
    refusal(`line ${text.slice(0, parser.offset).split("\n").length}`, message);
  let tokens = 0;
  let aliases = 0;
  let isText = false;
  for (const token of new Lexer().lex(text)) {
    Array.from(parser.next(token));
    if (parser.stack.length > 2 * LIMITS.jsonDepth) {
      throw refuse(`is nested over ${LIMITS.jsonDepth} deep; flatten it`);
    }
    if (++tokens > MOST.tokens) {
      throw refuse("has too many values by here; move long lists and schemas into input files");
    }
    if (!isText && /^[&*]/.test(token) && ++aliases > MOST.aliases) {
      throw refuse(`is past ${MOST.aliases} anchors and aliases; write the repeated parts out`);
    }
    isText = token === CST.SCALAR;
  }
}

// The parser's own bound on aliases counts an empty list as nothing, however often it is doubled.
function vetAliases(root: unknown, at: (offset: number) => string): void {
  const weights = new Map<string, number>();
  let total = 0;
  const weigh = (node: unknown): void => {
    if (isPair(node)) return [node.key, node.value].forEach(weigh);
    if (isAlias(node)) {
      const weight = weights.get(node.source);
      if (weight !== undefined && (total += weight) <= MOST.weight) return;
      const message = weight === undefined
        ? "names no anchor; if it is text, put it in quotes"
        : weight === Infinity
        ? "lies inside its own anchor; write the repeated parts out"
        : "repeats too much; write the repeated parts out, or move them into an input file";
      throw refusal(at(node.range![0]), `the alias ${quote(`*${node.source}`)} ${message}`);
    }
    if (!isScalar(node) && !isCollection(node)) return;
    const before = total;
    if (node.anchor) weights.set(node.anchor, Infinity);
    total += NODE_WEIGHT + (isScalar(node) ? node.source?.length ?? 0 : 0);
    if (isCollection(node)) node.items.forEach(weigh);
    // An anchor of the same name inside this one is the later, and so the one that counts.
    if (node.anchor && weights.get(node.anchor) === Infinity) {
      weights.set(node.anchor, total - before);
    }
  };
  weigh(root);
}

function cure(code: string, text: string): string {
  // The parser blames something else for each of these.
  if (/^\s*```/.test(text)) {
    return "the file is inside a Markdown code fence, so remove the ``` lines";
  }
  if (/^[^\n]*?:\u00a0|^ *\u00a0/m.test(text)) {
    return "it has no-break spaces, so replace them with plain ones";
  }
  if (/^\s*\/[/*]/m.test(text) && /^\s*\{/m.test(text)) return NO_COMMENTS;
  if (code === "NON_STRING_KEY" && text.includes("{{")) {
    return 'put quotes around text that starts with a placeholder, as in "{{name}}"';
  }
  if (code === "TAB_AS_INDENT") return "indent with spaces";
  if (code === "MULTIPLE_DOCS") return "keep one mission in a file";
  return "check the indents, and put quotes around text that has a colon or starts with a symbol";
}

function refusal(where: string, message: string): GuildError {
  return invalid(SUBJECT, [{ where, message }]);
}
