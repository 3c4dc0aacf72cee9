/** What one audit may cost. Each limit is a count, so a page passes or fails alike everywhere. */
export const AUDIT_LIMITS = {
  pageBytes: 2 * 1024 * 1024,
  depth: 256,
  elements: 100_000,
  attributesPerElement: 256,
  findings: 2_000,
  steps: 20_000_000,
  quoteChars: 200,
  startTagChars: 1_000,
  phraseChars: 80,
} as const;

export const AUDIT_REFUSALS = {
  not_text: "it is not text in UTF-8, UTF-16 or a byte encoding",
  empty: "it is empty, so there is nothing to quote",
  too_large: `it is larger than ${AUDIT_LIMITS.pageBytes} bytes`,
  too_deep: `its elements nest more than ${AUDIT_LIMITS.depth} deep`,
  too_many_elements: `it has more than ${AUDIT_LIMITS.elements} elements`,
  too_many_attributes: `an element has more than ${AUDIT_LIMITS.attributesPerElement} attributes`,
  too_many_findings: `it has more than ${AUDIT_LIMITS.findings} faults; audit it in parts`,
  too_tangled: `its markup takes more than ${AUDIT_LIMITS.steps} steps to follow`,
} as const;

export type UnauditableCode = keyof typeof AUDIT_REFUSALS;

/** The page itself is the obstacle, so another attempt on the same bytes ends the same way. */
export class UnauditablePageError extends Error {
  override readonly name = "UnauditablePageError";

  constructor(readonly code: UnauditableCode) {
    super(`Cannot audit the page: ${AUDIT_REFUSALS[code]}.`);
  }
}

/** Meters the work that a page can make grow faster than its own length. */
export class Budget {
  #steps = 0;

  /** @throws {UnauditablePageError} once the audit has used up its steps. */
  spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps > AUDIT_LIMITS.steps) throw new UnauditablePageError("too_tangled");
  }
}
