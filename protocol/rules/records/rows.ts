import { RULE_LIMITS } from "../limits.ts";
import { replaceEach } from "../spelling.ts";
import { ReadingStopped } from "./records.ts";

export interface Row {
  /** The line on which the row starts, from 1. */
  readonly line: number;
  /** The row as it was written, without its line end. */
  readonly raw: string;
  readonly cells: readonly string[];
}

const [TAB, LF, CR, SPACE, QUOTE] = [0x09, 0x0a, 0x0d, 0x20, 0x22];

/**
 * Splits RFC 4180 text into rows, skipping empty ones. Lines may end in LF, CRLF or CR, mixed.
 * Padding outside quotes is dropped. Throws `ReadingStopped` at the first row that is malformed.
 *
 * This is not left to a library because it must stop at the first fault and count as it goes.
 * Papa Parse gathers an error for every stray quote (over 400 MB for one 16 MB file) and knows one
 * line end a file; csv-parse needs Node's Buffer. The tests hold this scanner to Papa Parse.
 */
export class RowScanner {
  readonly #file: string;
  readonly #text: string;
  readonly #delimiter: number;
  readonly #headerLine: number;
  #at = 0;
  #line = 1;

  /** Lines before `headerLine` may be titles, in which a quote can be a mere character. */
  constructor(file: string, text: string, delimiter: string, headerLine = 1) {
    this.#headerLine = headerLine;
    this.#file = file;
    this.#text = text;
    this.#delimiter = delimiter.charCodeAt(0);
  }

  /** The next row that holds anything, or `undefined` at the end. */
  next(): Row | undefined {
    const text = this.#text;
    while (this.#at < text.length) {
      const start = this.#at;
      const unit = text.charCodeAt(start);
      if (unit === LF || unit === CR) {
        // The search for a header passes empty lines once a delimiter, so they must be cheap.
        this.#at += unit === CR && text.charCodeAt(start + 1) === LF ? 2 : 1;
        this.#line++;
        continue;
      }
      const line = this.#line;
      const cells: string[] = [];
      let filled = false;
      do {
        const cell = this.#cell();
        filled ||= cell !== "";
        if (cells.push(cell) > RULE_LIMITS.rowCells) {
          const problem =
            `the row has over ${RULE_LIMITS.rowCells} cells; put one record on a line`;
          throw new ReadingStopped("too_large", { file: this.#file, line }, problem);
        }
      } while (text.charCodeAt(this.#at++) === this.#delimiter);
      const end = this.#at - 1;
      if (text.charCodeAt(end) === CR && text.charCodeAt(this.#at) === LF) this.#at++;
      this.#line++;
      if (filled) return { line, raw: text.slice(start, end), cells };
    }
    return undefined;
  }

  /** Reads one cell, and stops on the delimiter or line end after it. */
  #cell(): string {
    const text = this.#text;
    const start = this.#afterPadding(this.#at);
    const inQuotes = text.charCodeAt(start) === QUOTE ? this.#quotedCell(start) : undefined;
    if (inQuotes !== undefined) return inQuotes;
    let end = start;
    while (!this.#endsCell(end)) end++;
    this.#at = end;
    while (end > start && this.#isPadding(end - 1)) end--;
    return text.slice(start, end);
  }

  /** Gives `undefined` where the quote is just a character of the cell. */
  #quotedCell(open: number): string | undefined {
    const text = this.#text;
    let close = text.indexOf('"', open + 1);
    while (close !== -1 && text.charCodeAt(close + 1) === QUOTE) {
      close = text.indexOf('"', close + 2);
    }
    if (close === -1) this.#refuseQuote("a quote opens a cell and is never closed");
    let lineEnds = 0;
    for (let at = open + 1; at < close; at++) {
      const unit = text.charCodeAt(at);
      if (unit === LF || (unit === CR && text.charCodeAt(at + 1) !== LF)) lineEnds++;
    }
    const end = this.#afterPadding(close + 1);
    if (!this.#endsCell(end)) {
      // Plain TSV has no quoting, so `"Hello," she said` is an ordinary value there.
      const unquoted = this.#delimiter === TAB || this.#line < this.#headerLine;
      if (unquoted && lineEnds === 0) return undefined;
      this.#refuseQuote(
        `a quote opens a cell, and text follows the quote that closes it on line ${
          this.#line + lineEnds
        }`,
      );
    }
    this.#at = end;
    this.#line += lineEnds;
    return replaceEach(text.slice(open + 1, close), '""', '"');
  }

  #refuseQuote(problem: string): never {
    throw new ReadingStopped(
      "bad_quoting",
      { file: this.#file, line: this.#line },
      `${problem}; put the whole cell in quotes and write each quote inside it twice ("")`,
    );
  }

  #endsCell(at: number): boolean {
    if (at >= this.#text.length) return true;
    const unit = this.#text.charCodeAt(at);
    return unit === this.#delimiter || unit === LF || unit === CR;
  }

  #isPadding(at: number): boolean {
    const unit = this.#text.charCodeAt(at);
    return (unit === SPACE || unit === TAB) && unit !== this.#delimiter;
  }

  #afterPadding(at: number): number {
    while (this.#isPadding(at)) at++;
    return at;
  }
}
