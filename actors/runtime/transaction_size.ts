// How much of an atomic operation some checks and writes take. The sizes are estimates that err high.

interface Entry {
  readonly key: Deno.KvKey;
  readonly value?: unknown;
}

export type Size = Readonly<Record<"checks" | "writes" | "bytes" | "keyBytes", number>>;

export const NO_SIZE: Size = { checks: 0, writes: 0, bytes: 0, keyBytes: 0 };
/** KV's limits on one atomic operation. */
export const MOST: Size = { checks: 100, writes: 1000, bytes: 800_000, keyBytes: 80_000 };
const LARGEST = { valueBytes: 65_536, keyBytes: 2048 } as const;
/** How full of writes a transaction is made, which leaves room for what goes with them. */
export const USUAL_SHARE = 0.6;

export function sizeOf(writes: readonly Entry[], checks: readonly Entry[] = []): Size {
  let [keyBytes, valueBytes, isSuspect] = [0, 0, false];
  for (const entries of [checks, writes]) {
    for (const { key, value } of entries) {
      const ofKey = keyBytesOf(key);
      const ofValue = bytesOf(value);
      keyBytes += ofKey;
      valueBytes += ofValue;
      isSuspect ||= ofKey > LARGEST.keyBytes || ofValue > LARGEST.valueBytes;
    }
  }
  // KV refuses a whole operation for one oversize entry, so whatever may hold one goes alone.
  // Towards its total, it counts the key of a write twice.
  const bytes = isSuspect ? Infinity : 2 * keyBytes + valueBytes;
  return { checks: checks.length, writes: writes.length, bytes, keyBytes };
}

export function plus(a: Size, b: Size): Size {
  return {
    checks: a.checks + b.checks,
    writes: a.writes + b.writes,
    bytes: a.bytes + b.bytes,
    keyBytes: a.keyBytes + b.keyBytes,
  };
}

/** Whether `size` is within `share` of `most`, by every measure. */
export function fitsIn(size: Size, most: Size, share = 1): boolean {
  return size.checks <= most.checks * share && size.writes <= most.writes * share &&
    size.bytes <= most.bytes * share && size.keyBytes <= most.keyBytes * share;
}

/** Splits groups of writes into transactions that KV takes, with room to spare in each. */
export function packed<W extends Entry>(
  groups: Iterable<readonly W[]>,
  share: number = USUAL_SHARE,
): W[][] {
  const packs: W[][] = [];
  let total = NO_SIZE;
  for (const writes of groups) {
    const size = sizeOf(writes);
    total = plus(total, size);
    if (packs.length === 0 || !fitsIn(total, MOST, share)) {
      total = size;
      packs.push([]);
    }
    packs.at(-1)!.push(...writes);
  }
  return packs;
}

/** About how much room an entry takes. */
export function entryBytes(key: Deno.KvKey, value: unknown): number {
  return keyBytesOf(key) + bytesOf(value);
}

function keyBytesOf(key: Deno.KvKey): number {
  let bytes = 0;
  for (const part of key) {
    if (typeof part === "string") bytes += (/^[ -~]*$/.test(part) ? 1 : 3) * part.length + 2;
    else bytes += part instanceof Uint8Array ? 2 * part.length + 2 : 10;
  }
  return bytes;
}

function bytesOf(value: unknown): number {
  if (typeof value === "string") return 2 * value.length + 6;
  if (typeof value !== "object" || value === null) return 10;
  if (value instanceof Uint8Array) return value.length + 32;
  let bytes = 10;
  if (Array.isArray(value)) {
    for (const item of value) bytes += 16 + bytesOf(item);
  } else {
    for (const key in value) bytes += 2 * key.length + 6 + bytesOf(value[key as keyof object]);
  }
  return bytes;
}
