/** The bounds of the `translation` rule. As in `RULE_LIMITS`, none counts time. */
export const LOCALE_LIMITS = {
  /** A locale file; and its keys and texts together, once YAML's aliases are written out. */
  fileBytes: 4 * 1024 * 1024,
  /** Texts, lists and mappings in one file. */
  values: 100_000,
  /** Lists and mappings inside one another. */
  depth: 32,
  /** One text. */
  textChars: 20_000,
  /** Plurals and selects in one ICU message. */
  choices: 100,
  /** The tokens of a YAML file, of which a line takes about seven. */
  yamlTokens: 500_000,
} as const;
