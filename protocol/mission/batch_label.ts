import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { digestOfJson, hexOf } from "../trust/digest.ts";
import { GitCommit } from "./names.ts";

/** It becomes a part of file names, addresses and branch names. */
export const BatchName = z.string().regex(
  /^(?=.{1,64}$)[A-Za-z0-9](?:[\w-]|\.(?!\.|$|lock$))*$/,
  "a batch's name is up to 64 letters, digits and . _ -, and starts with a letter or a digit",
);

export const TaskId = z.string().min(1).max(LIMITS.taskIdChars)
  .regex(/^\S(?:[^\n\r\t]*\S)?$/, "must be one line, with no space at either end");

/** A mission's place in a batch. A batch is nothing but this label on one requester's missions. */
export const BatchLabel = z.strictObject({
  name: BatchName,
  task: TaskId,
  index: z.int().min(0).max(LIMITS.batchTasks - 1).describe("The task's position in the batch."),
  round: z.int().min(1).max(LIMITS.batchRounds).describe("1, and one more with each retry."),
  entry: z.int().min(1).max(LIMITS.contestEntries).optional()
    .describe("In a contest: which of the task's sibling missions this is."),
  base: GitCommit.optional().describe("The commit that the task's patch is for."),
  shards: z.int().min(1).max(LIMITS.batchTasks).optional()
    .describe("Where the tasks are the shards of one table: how many there are."),
});
export type BatchLabel = z.infer<typeof BatchLabel>;

/** The id of the command that posts a label's mission, so that no crash can have it posted twice. */
export function postIdOf({ name, task, round, entry = 0 }: BatchLabel): string {
  return hexOf(digestOfJson({ name, task, round, entry }));
}

/** The path of a batch's page on its hall. */
export function batchAddress(requester: string, name: string): string {
  return `/batches/${requester}/${name}`;
}
