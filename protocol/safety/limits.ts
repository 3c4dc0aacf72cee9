/** Every threshold of the scanner that a sender can meet. The reference quotes it. */
export const SAFETY_LIMITS = {
  /** Hits listed for one kind in one file. One further hit counts the rest. */
  hitsPerKind: 20,
  /** Waivers in one mission. */
  waivers: 100,
  /** The groups into which a refusal parts the hits of one kind, and so the waivers it offers. */
  groups: 24,
  /** The same for emails and phone numbers, where a wide waiver risks less. */
  contactGroups: 8,
  /** Levels of arrays and objects inside one another. */
  nestingDepth: 128,
  /** Zero-width characters in a row that count as hidden text. No script or emoji needs so many. */
  zeroWidthRun: 4,
  /** The same for any invisible characters, since right-to-left text stacks direction marks. */
  invisibleRun: 8,
  /** Invisible characters sown between ASCII letters that count as hidden text. */
  scatteredCount: 12,
  /** The most characters that lie between one of those and the next. */
  scatteredGapChars: 4,
  /** How far a right-to-left embedding may lie from a right-to-left letter. */
  directionReachChars: 80,
  /** A file is binary when more than this share of it is control codes or undecodable. */
  binaryShare: 0.05,
} as const;
