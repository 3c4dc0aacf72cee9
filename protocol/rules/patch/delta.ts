/** New bytes, or a range of the base to copy. */
export type DeltaStep = Uint8Array | { readonly start: number; readonly length: number };

export interface Delta {
  readonly baseSize: number;
  readonly size: number;
  readonly steps: readonly DeltaStep[];
}

/** Git takes no shorter delta. */
const SHORTEST = 4;
const COPY = 0x80;

/**
 * Reads a delta in git's pack format. Gives `undefined` unless every copy lies inside the base and
 * the steps add up to the stated size.
 */
export function readDelta(bytes: Uint8Array, maxSteps: number): Delta | "too_long" | undefined {
  let at = 0;
  const readSize = (): number => {
    for (let size = 0, unit = 1; unit < 2 ** 35; unit *= 128) {
      const byte = bytes[at++] ?? 0;
      size += byte % 128 * unit;
      if (byte < 128) return size;
    }
    return NaN;
  };
  /** A number whose bytes, lowest first, are present where `flags` has a bit. */
  const readSparse = (flags: number): number => {
    let value = 0;
    for (let unit = 1; flags > 0; flags >>= 1, unit *= 256) {
      if (flags & 1) value += (bytes[at++] ?? 0) * unit;
    }
    return value;
  };
  const [baseSize, size] = [readSize(), readSize()];
  if (bytes.length < SHORTEST || Number.isNaN(baseSize + size)) return undefined;

  const steps: DeltaStep[] = [];
  let made = 0;
  while (at < bytes.length) {
    if (steps.length === maxSteps) return "too_long";
    const code = bytes[at++]!;
    if (code === 0) return undefined;
    if (code < COPY) steps.push(bytes.subarray(at, at += code));
    else {
      const start = readSparse(code & 0x0f);
      const length = readSparse(code >> 4 & 0x07) || 0x10000;
      if (start + length > baseSize) return undefined;
      steps.push({ start, length });
    }
    made += steps.at(-1)!.length;
  }
  return at === bytes.length && made === size ? { baseSize, size, steps } : undefined;
}
