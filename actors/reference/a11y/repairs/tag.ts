import { foreignContent, type Token, Tokenizer } from "parse5";
import { AUDIT_LIMITS } from "../limits.ts";

/** A start tag, read apart from any page. */
export interface StartTag {
  readonly tag: string;
  readonly attributes: ReadonlyMap<string, string>;
  readonly selfClosing: boolean;
}

/** The start tag that `markup` begins with, if it begins with a whole one. */
export function readStartTag(markup: string): StartTag | undefined {
  const text = markup.trimStart().slice(0, AUDIT_LIMITS.startTagChars);
  if (!/^<[a-z]/i.test(text)) return undefined;
  const found: Token.TagToken[] = [];
  const skip = (): void => {};
  // A tree builder would drop a tag that is out of its place, such as a lone <html> or <td>.
  new Tokenizer({}, {
    onStartTag: (token) => found.push(token),
    onEndTag: skip,
    onComment: skip,
    onDoctype: skip,
    onEof: skip,
    onCharacter: skip,
    onNullCharacter: skip,
    onWhitespaceCharacter: skip,
  }).write(text, true);
  const [token] = found;
  if (token === undefined) return undefined;
  if (token.tagName === "svg") foreignContent.adjustTokenSVGAttrs(token);
  const attributes = new Map(token.attrs.map(({ name, value }) => [name, value]));
  return { tag: token.tagName, attributes, selfClosing: token.selfClosing };
}

/** Attributes to set, or to remove where the value is `undefined`. */
export type Changes = Readonly<Record<string, string | undefined>>;

export function writeStartTag(start: StartTag, changes: Changes): string {
  const attributes = [...new Map([...start.attributes, ...Object.entries(changes)])]
    .map(([name, value]) => value === undefined ? "" : ` ${name}="${escapeHtml(value)}"`);
  return `<${start.tag}${attributes.join("")}${start.selfClosing ? " /" : ""}>`;
}

export function escapeHtml(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll('"', "&quot;").replaceAll("<", "&lt;");
}
