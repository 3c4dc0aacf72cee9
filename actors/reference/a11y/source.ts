import { decodeText } from "../../../protocol/text/decode.ts";
import { AUDIT_LIMITS, UnauditablePageError } from "./limits.ts";
import { clip } from "./phrase.ts";

/** A stretch of `Source.markup` that begins with `<` and ends with `>`. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

interface Passage {
  readonly line: number;
  readonly column: number;
  readonly quote: string;
}

const SNIFF_CHARS = 4096;
// Browsers also obey an XML declaration, and a `meta` past the first 1,024 bytes. The standard's
// prescan, and so `html-encoding-sniffer`, sees neither.
const DECLARATION = /<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=[\s"']*([\w:.-]+)/i;
// deno-lint-ignore no-control-regex
const SHIFTED_RUN = /\x1b(?:\$[@B]|\(I)[^\x1b]*/g;

/**
 * A page read twice. Quotations must come from `decodeText`, which reads Shift_JIS or KOI8-R as
 * Windows-1252, but names and repairs need the characters that a browser shows. Both readings have
 * the same angle brackets in the same order, and those carry a place from one to the other.
 */
export class Source {
  /** The page in the encoding that it declares. */
  readonly markup: string;
  readonly #text: string;
  readonly #brackets: ReadonlyMap<number, number> | undefined;
  readonly #lineStarts: readonly number[];

  /** @throws {UnauditablePageError} if the bytes are too many, binary or blank. */
  constructor(bytes: Uint8Array) {
    if (bytes.length > AUDIT_LIMITS.pageBytes) throw new UnauditablePageError("too_large");
    const decoded = decodeText(bytes);
    if (decoded === undefined) throw new UnauditablePageError("not_text");
    if (decoded.text.trim() === "") throw new UnauditablePageError("empty");
    this.#text = this.markup = decoded.text;
    this.#lineStarts = [0, ...offsetsAfter(decoded.text, /\r\n?|\n/g)];

    const decoder = declaredDecoder(decoded.text);
    if (decoder === undefined) return;
    // ISO-2022-JP passes for UTF-8, and spells its characters with bytes such as "<".
    const shifted = decoder.encoding === "iso-2022-jp";
    if (decoded.encoding !== (shifted ? "utf-8" : "windows-1252")) return;
    const markup = decoder.decode(bytes);
    const masked = decoded.text.replace(SHIFTED_RUN, (run) => " ".repeat(run.length));
    const from = offsetsAfter(markup, /[<>]/g);
    const to = offsetsAfter(shifted ? masked : decoded.text, /[<>]/g);
    if (from.length !== to.length) return;
    this.markup = markup;
    this.#brackets = new Map(from.map((offset, index) => [offset - 1, to[index]! - 1]));
  }

  /** Quotes the start of `span`, or the page's first line of text when there is no span. */
  passage(span: Span | undefined): Passage {
    const start = span ? this.#carry(span.start) : this.#text.search(/\S/);
    const end = span ? this.#carry(span.end - 1) + 1 : this.#text.length;
    const quote = clip(this.#text.slice(start, end), AUDIT_LIMITS.quoteChars);
    const line = this.#lineAt(start);
    return {
      line,
      column: start - this.#lineStarts[line - 1]! + 1,
      quote: (span ? quote : quote.split(/[\r\n]/)[0]!).trimEnd(),
    };
  }

  #carry(bracket: number): number {
    return this.#brackets?.get(bracket) ?? bracket;
  }

  #lineAt(offset: number): number {
    let [low, high] = [0, this.#lineStarts.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.#lineStarts[middle]! <= offset) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

function offsetsAfter(text: string, pattern: RegExp): number[] {
  return Array.from(text.matchAll(pattern), (match) => match.index + match[0].length);
}

function declaredDecoder(text: string): TextDecoder | undefined {
  const label = DECLARATION.exec(text.slice(0, SNIFF_CHARS).replace(/<!--[^]*?-->/g, ""))?.[1];
  if (label === undefined) return undefined;
  try {
    const decoder = new TextDecoder(label);
    // A declaration that could be read byte by byte is not in UTF-16, whatever it says.
    return /^(utf-16|windows-1252)/.test(decoder.encoding) ? undefined : decoder;
  } catch {
    // Browsers also ignore a label that they do not know.
    return undefined;
  }
}
