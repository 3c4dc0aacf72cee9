import * as z from "zod";
import { formatDuration } from "../text/duration.ts";

const MOST = { inputTokens: 10 ** 12, outputTokens: 10 ** 12, costUsd: 10 ** 6, ms: 10 ** 11 };
/** Stands for a harness or a model in a sum of tries that named different ones. */
const SEVERAL = "several";

/** Such as `claude` or `anthropic/claude-opus-4-1@20250805`: never a sentence or an address. */
const Label = z.string().min(1).max(100).regex(
  /^[A-Za-z0-9][\w.:/@+[\]-]*$/,
  "must be a name of letters, digits and . : / @ + _ -",
);
const Tokens = z.int().min(0).max(MOST.inputTokens);

export const Usage = z.strictObject({
  harness: Label.optional(),
  model: Label.optional(),
  inputTokens: Tokens.optional().describe("Those read from or written to a cache count too."),
  outputTokens: Tokens.optional().describe("Those of reasoning count too."),
  costUsd: z.number().min(0).max(MOST.costUsd).optional(),
  ms: z.int().min(0).max(MOST.ms).optional().describe("How long the helper's command ran."),
}).describe("What the work used. It is the helper's own word, which nobody has checked.");
export type Usage = z.infer<typeof Usage>;

/** The field of a command that reports usage. */
export const UsageReport = Usage.optional()
  .describe("From rules version 2 on: what was used since the last report.");

/** `usd` to a billionth, which hides the error that arithmetic on fractions leaves. */
export function roundUsd(usd: number): number {
  return Math.round(usd * 1e9) / 1e9;
}

/** Both together. What neither says stays unsaid, so that an unknown cost never reads as none. */
export function addUsage(a: Usage | undefined, b: Usage): Usage {
  const sum = { ...a };
  for (const field of ["harness", "model"] as const) {
    const name = b[field];
    if (name !== undefined) sum[field] = (sum[field] ?? name) === name ? name : SEVERAL;
  }
  for (const field of Object.keys(MOST) as (keyof typeof MOST)[]) {
    const amount = b[field];
    if (amount === undefined) continue;
    const total = (sum[field] ?? 0) + amount;
    sum[field] = Math.min(field === "costUsd" ? roundUsd(total) : total, MOST[field]);
  }
  return sum;
}

/** `$1.20`, and `$0.0042` where cents would say too little. */
export function formatUsd(usd: number): string {
  if (usd > 0 && usd < 0.0001) return "under $0.0001";
  return `$${usd >= 1 ? usd.toFixed(2) : usd.toFixed(4).replace(/0{1,2}$/, "")}`;
}

/** One line, which says whose word it is. */
export function describeUsage(usage: Usage): string {
  const { harness, model, inputTokens, outputTokens, costUsd, ms } = usage;
  const parts = [
    harness,
    model,
    inputTokens !== undefined && `${inputTokens.toLocaleString("en-US")} tokens in`,
    outputTokens !== undefined && `${outputTokens.toLocaleString("en-US")} tokens out`,
    costUsd !== undefined && formatUsd(costUsd),
    ms !== undefined && formatDuration(ms, 2),
  ];
  return `Used, by the helper's own word: ${parts.filter(Boolean).join(", ") || "nothing named"}`;
}
