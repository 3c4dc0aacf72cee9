/** What bounds the `patch` rule. Each counts bytes or steps, so a verdict is the same everywhere. */
export const PATCH_LIMITS = {
  /** Globs in each of `allow` and `deny`. */
  globs: 64,
  /** File sections in a patch, over all its commits. */
  files: 10_000,
  /** The paths of those sections, together. */
  pathChars: 2_000_000,
  /** Lines in a patch, of every kind. */
  lines: 1_000_000,
  /** A line that names files: room for two of the longest paths with every byte escaped. */
  headerBytes: 32 * 1024,
  /** Bytes read, searched and written in applying: a short patch can copy a large file often. */
  workBytes: 128 * 1024 * 1024,
  /** A binary file, once inflated. */
  binaryFileBytes: 16 * 1024 * 1024,
  /** All the binary data of a patch, once inflated. */
  binaryBytes: 64 * 1024 * 1024,
  /** The copies and insertions of all its binary deltas. */
  deltaSteps: 500_000,
} as const;
