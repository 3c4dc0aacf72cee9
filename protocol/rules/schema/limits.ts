/** What bounds the `schema` rule. Each counts characters or steps, so no verdict rests on time. */
export const SCHEMA_LIMITS = {
  /** An inline schema, as compact JSON. It is signed with the terms; a longer one is an input. */
  inlineChars: 32 * 1024,
  /** A schema that is an input file. */
  fileBytes: 1024 * 1024,
  /** Subschemas in a schema, itself included. */
  subschemas: 20_000,
  /** Distinct patterns in a schema. */
  patterns: 128,
  /** An `$id` or `$ref`, once it is resolved. */
  uriChars: 2048,
  /** Subschemas that one value is held to through `$ref`, `allOf` and their kin, with repeats. */
  fanOut: 100_000,
  /** Subschemas being applied inside one another. Well within every runtime's stack. */
  nesting: 400,
  /** Values in one document. */
  values: 3_000_000,
  /** Arrays and objects among them, each of which costs some hundred bytes of memory. */
  containers: 1_000_000,
  /** A number as it is written. */
  numberChars: 400,
  /** Steps in one check: about one for each keyword, member, item, or 16 characters looked at. */
  steps: 30_000_000,
  /** Further steps for the reasons, counted apart so that their wording can never move a verdict. */
  reasonSteps: 30_000_000,
} as const;
