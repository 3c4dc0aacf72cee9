import * as z from "zod";

/** Such as `claude` or `anthropic/claude-opus-4-1@20250805`: never a sentence or an address. */
const Label = z.string().min(1).max(100).regex(
  /^[A-Za-z0-9][\w.:/@+[\]-]*$/,
  "must be a name of letters, digits and . : / @ + _ -",
);
const Tokens = z.int().min(0).max(10 ** 12);

export const Usage = z.strictObject({
  harness: Label.optional(),
  model: Label.optional(),
  inputTokens: Tokens.optional().describe("Those read from or written to a cache count too."),
  outputTokens: Tokens.optional().describe("Those of reasoning count too."),
  costUsd: z.number().min(0).max(1_000_000).optional(),
  ms: z.int().min(0).max(10 ** 11).optional().describe("How long the helper's command ran."),
}).describe("What the work used. It is the helper's own word, which nobody has checked.");
export type Usage = z.infer<typeof Usage>;
