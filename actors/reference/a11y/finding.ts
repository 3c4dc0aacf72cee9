import * as z from "zod";

/**
 * Each kind of fault that the audit finds, with the WCAG 2.2 success criterion it bears on.
 * `empty-heading`, `heading-order` and `positive-tabindex` are good practice, not always failures.
 */
export const CRITERIA = {
  "page-title": "2.4.2",
  "page-lang": "3.1.1",
  "part-lang": "3.1.2",
  "zoom-disabled": "1.4.4",
  "timed-refresh": "2.2.1",
  "moving-text": "2.2.2",
  "image-alt": "1.1.1",
  "link-name": "2.4.4",
  "button-name": "4.1.2",
  "field-label": "4.1.2",
  "frame-title": "4.1.2",
  "empty-heading": "1.3.1",
  "heading-order": "1.3.1",
  "list-content": "1.3.1",
  "orphan-item": "1.3.1",
  "duplicate-id": "4.1.2",
  "aria-role": "4.1.2",
  "aria-attribute": "4.1.2",
  "hidden-focus": "4.1.2",
  "positive-tabindex": "2.4.3",
} as const;

export type Kind = keyof typeof CRITERIA;

export function isKind(kind: string): kind is Kind {
  return Object.hasOwn(CRITERIA, kind);
}

const hint = z.string().optional().catch(undefined);

/** What a planner, who may never see the page, needs to know about an element's surroundings. */
const contextSchema = z.object({
  /** The start tag in the page's own encoding. Empty if it is implied, or too long to carry. */
  startTag: hint,
  /** The element's own text. */
  text: hint,
  before: hint,
  after: hint,
  /** A value that the page itself points to: a title, a heading level, an unused id. */
  suggestion: hint,
});

/**
 * A finding as any auditor may write it. The kind is open, and extras of another shape are dropped
 * rather than refused: a planner must accept whatever the mission's own schema accepted.
 */
export const findingSchema = z.object({
  id: z.string().min(1).describe("Kind, line and column, such as image-alt-22-7"),
  kind: z.string().min(1).describe("The kind of fault"),
  wcag: z.string().min(1).describe("The success criterion that it bears on"),
  line: z.int().min(1).describe("Where the quotation starts, from 1"),
  column: z.int().min(1).optional().catch(undefined).describe("The same, in UTF-16 code units"),
  quote: z.string().min(1).describe("The element or its start tag, verbatim and clipped"),
  message: z.string().min(1).describe("What is wrong"),
  context: contextSchema.optional().catch(undefined)
    .describe("For the planner: startTag, and where known text, before, after and suggestion"),
});

/** The whole of `findings.json`. */
export const findingsSchema = z.array(findingSchema);

export type Finding = z.infer<typeof findingSchema>;
export type Context = z.infer<typeof contextSchema>;
