import { deserialize, serialize } from "node:v8";

// A frame is a length of four bytes, then a value in V8's own serialization.

export function frame(value: unknown): Uint8Array {
  const body = serialize(value);
  const bytes = new Uint8Array(4 + body.length);
  new DataView(bytes.buffer).setUint32(0, body.length);
  bytes.set(body, 4);
  return bytes;
}

/** The values framed in a stream, until it ends. */
export async function* frames<T>(stream: ReadableStream<Uint8Array>): AsyncGenerator<T, void> {
  let part = new Uint8Array(4);
  let filled = 0;
  let isLength = true;
  for await (let chunk of stream) {
    while (chunk.length > 0) {
      const taken = chunk.subarray(0, part.length - filled);
      part.set(taken, filled);
      chunk = chunk.subarray(taken.length);
      if ((filled += taken.length) < part.length) break;
      if (!isLength) yield deserialize(part) as T;
      part = new Uint8Array(isLength ? new DataView(part.buffer).getUint32(0) : 4);
      [filled, isLength] = [0, !isLength];
    }
  }
}
