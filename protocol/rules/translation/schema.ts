import * as z from "zod";
import { materialNameSchema } from "../source.ts";

const SHARE = "expected a share from 0 to 1, such as 0.2 for 20%";

export const DEFAULT_MAX_UNCHANGED = 0.2;

export const translationSchema = z.strictObject({
  rule: z.literal("translation"),
  source: materialNameSchema.describe("The locale file to translate, in JSON or YAML."),
  maxUnchanged: z.number({ error: SHARE }).min(0, SHARE).max(1, SHARE).optional().describe(
    `The share of texts that may be left as they were. Default: ${DEFAULT_MAX_UNCHANGED}.`,
  ),
}).describe("A locale file has the source's keys and placeholders, and its texts are changed.");

export type TranslationRule = z.infer<typeof translationSchema>;
