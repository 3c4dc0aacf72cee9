import * as z from "zod";
import { AgentId } from "../trust/keys.ts";

const Criterion = z.string().min(1).max(4000);

/** Judged: a reviewer signs its opinion. */
export const reviewSchema = z.strictObject({
  rule: z.literal("review"),
  criteria: z.union([Criterion, z.array(Criterion).min(1).max(20)]).optional()
    .describe("What the reviewer looks for."),
  by: AgentId.optional().describe("Who reviews. Default: the requester."),
}).describe("The reviewer accepts it.");
