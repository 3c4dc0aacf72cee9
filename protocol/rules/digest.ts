import * as z from "zod";
import { digestOfFile, hexOf } from "../trust/digest.ts";
import { counted, fail } from "./reasons.ts";
import { PASS, type RecomputedRule } from "./rule.ts";
import { foldCase } from "./spelling.ts";

const FORM = "expected 64 hexadecimal digits in quotes, as sha256sum prints them";

export const digestSchema = z.strictObject({
  rule: z.literal("digest"),
  sha256: z.string({ error: FORM }).regex(/^(sha256:)?[0-9a-fA-F]{64}$/, FORM)
    .describe("The SHA-256 of the output's bytes, in hexadecimal."),
}).describe("The output is exactly these bytes.");

type DigestRule = z.infer<typeof digestSchema>;

/** Passes when the output's bytes have the given SHA-256. Nothing is decoded or evened out. */
export const digest: RecomputedRule<DigestRule> = {
  schema: digestSchema,
  vet: () => Promise.resolve([]),

  async check(rule, { name: file, bytes }) {
    const expected = foldCase(rule.sha256.slice(-64));
    const found = hexOf(await digestOfFile(bytes));
    if (found === expected) return PASS;
    return fail(
      "digest_mismatch",
      { file, expected, found },
      `expected SHA-256 ${expected}, found ${found} over ${counted(bytes.length, "byte")}; ` +
        "line ends and a final newline count too",
    );
  },
};
