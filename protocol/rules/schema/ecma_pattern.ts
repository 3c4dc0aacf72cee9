const SPACES = "\t-\r \u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff";
const NOT_SPACES = "\\x00-\\x08\\x0e-\\x1f!-\u009f\u00a1-\u167f\u1681-\u1fff\u200b-\u2027" +
  "\u202a-\u202e\u2030-\u205e\u2060-\u2fff\u3001-\ufefe\uff00-\\x{10ffff}";
const EVERYTHING = "\\x00-\\x{10ffff}";

const ESCAPE =
  /\\u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}|\\u[\da-fA-F]{4}|\\u\{[\da-fA-F]+\}|\\c[A-Za-z]|\\[^]/g;
const TOKEN = new RegExp(`${ESCAPE.source}|\\[(?:\\\\[^]|[^\\]\\\\])*\\]|\\.`, "g");

/** JSON Schema's patterns are ECMAScript's. This respells the parts that RE2 would read otherwise. */
export function toRe2(source: string): string {
  return source.replace(TOKEN, (token) => {
    if (token === ".") return "[^\n\r\u2028\u2029]";
    if (token === "[^]") return `[${EVERYTHING}]`;
    if (token === "[]") return `[^${EVERYTHING}]`;
    if (token === "\\s") return `[${SPACES}]`;
    if (token === "\\S") return `[^${SPACES}]`;
    if (!token.startsWith("[")) return escapeInRe2(token);
    return token.replace(ESCAPE, (escape) => {
      if (escape === "\\b") return "\\x08";
      return escape === "\\s" ? SPACES : escape === "\\S" ? NOT_SPACES : escapeInRe2(escape);
    });
  });
}

function escapeInRe2(escape: string): string {
  if (escape.length === 2) return escape;
  if (escape[1] === "c") return `\\x{${(escape.charCodeAt(2) % 32).toString(16)}}`;
  if (escape[2] === "{") return `\\x${escape.slice(2)}`;
  const units = escape.split("\\u").slice(1).map((hex) => parseInt(hex, 16));
  return `\\x{${String.fromCharCode(...units).codePointAt(0)!.toString(16)}}`;
}
