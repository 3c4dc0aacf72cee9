import { Buffer } from "node:buffer";
import { Transform } from "node:stream";

/** Placeholders, by the ASCII values that they stand for. */
export type Masks = ReadonlyMap<string, string>;

export function masked(text: string, masks: Masks): string {
  // The longest first, since one value can hold another.
  const values = [...masks.keys()].sort((a, b) => b.length - a.length);
  return values.reduce((rest, value) => rest.replaceAll(value, masks.get(value)!), text);
}

/**
 * Masks a stream, however it is cut. A value is one line, so only the end of an unfinished line is
 * held back, and an event of a streamed answer does not wait for the next. What is held must not
 * depend on a value's characters, or the sizes of the chunks would confirm a guess at its start.
 */
export function maskedStream(masks: Masks): Transform {
  const longest = Math.max(...[...masks.keys()].map(({ length }) => length));
  let held = "";
  return new Transform({
    transform(chunk: Buffer, _encoding, done): void {
      const text = masked(held + chunk.toString("latin1"), masks);
      const cut = Math.max(text.lastIndexOf("\n") + 1, text.length - longest + 1);
      held = text.slice(cut);
      done(null, Buffer.from(text.slice(0, cut), "latin1"));
    },
    flush: (done) => done(null, Buffer.from(held, "latin1")),
  });
}
