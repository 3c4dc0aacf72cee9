/**
 * Every bound on a recomputed rule. Each counts bytes, characters (UTF-16 units) or steps, never
 * time, so a verdict is the same on every machine. Changing one changes the rules version.
 */
export const RULE_LIMITS = {
  /** Reasons in one result; a last one says how many more there are. */
  reasons: 20,
  /** One reason's sentence. */
  reasonChars: 600,
  /** A value, as a reason shows it. */
  shownChars: 80,

  /** A file that a rule reads as text or as records. */
  fileBytes: 64 * 1024 * 1024,
  /** Records in one file. */
  records: 2_000_000,
  /** Cells in a row, or members of a JSON object. */
  rowCells: 16_384,
  /** Records times the columns that the rule reads. */
  cellsRead: 16_000_000,
  /** Rows that are not empty, among which the header must be. */
  headerRows: 30,
  /** Arrays and objects inside one another. */
  jsonDepth: 64,

  /** The name of a column, an input or an output, as a rule gives it. */
  nameChars: 255,
  /** Columns that a `table` rule declares. */
  columns: 256,
  /** Columns that make up one key. */
  keyColumns: 8,
  /** Values in a column's `enum`. */
  enumValues: 1000,
  /** Entries in each list of a `text` rule. */
  phrases: 100,
  /** One such entry, or one value of an `enum`. */
  phraseChars: 1000,
  /** Headings of an output that a `text` rule looks at. */
  headings: 100_000,
  /** All the distinct passages of an output under `quotes`, together. */
  quotedChars: 4_000_000,

  /** Patterns in one `table` or `text` rule. */
  patterns: 32,
  /** A pattern as it is written. */
  patternChars: 1000,
  /** A pattern's size once its counted repeats are written out. */
  patternSize: 5000,
  /** Ranges that end above U+07FF, in a pattern that ignores case: each is slow to compile. */
  patternWideRanges: 4,
  /** Pattern size times input length, summed over one check. */
  patternSteps: 200_000_000,
} as const;
