import * as z from "zod";
import { LIMITS } from "../../limits.ts";
import { mission, offset, text } from "./fields.ts";
import { LOCAL, tool } from "./tool.ts";

const prose = z.string().min(1).max(LIMITS.proseChars).regex(/^[^\0]*$/, "must hold no NUL");
const names = z.array(prose).max(LIMITS.pageItems);
const path = z.string().min(1).max(1024);
const batch = text("The batch's name.");
const repo = path.default(".").describe("The git repository, in the working folder.");

/** `hire`, `status`, `retry` and `apply`. Who works, and in what sandbox, is no tool's to say. */
export const HIRING_TOOLS = {
  guild_hire: tool(
    "batch.hire.v1",
    "act",
    LOCAL,
    "Have coding tasks done from the repository's HEAD, and get a tested git branch for each. The same call resumes. Then call guild_get_batch.",
    {
      tasks: z.array(z.strictObject({
        id: prose.optional(),
        task: prose.describe("All that its helper is told."),
        fix: names.optional().describe("Failing tests that it must fix. Default: all that fail."),
        hidden: path.optional().describe("An uncommitted folder of tests that helpers never see."),
        allow: names.optional().describe("Globs of the only paths that may change."),
        test: prose.optional(),
      })).min(1).max(LIMITS.batchTasks).optional(),
      each: path.optional().describe("Or a backlog file: CSV, JSON Lines or Markdown."),
      test: prose.describe("The command that runs the tests, with no network."),
      setup: prose.optional().describe("Installs what they need, with the network."),
      repo,
      name: batch.optional(),
      bestOf: z.int().min(1).max(LIMITS.contestEntries).optional().describe("Helpers a task."),
      score: prose.optional().describe("A command that prints a number last. The lowest wins."),
      merge: path.optional().describe("A new branch to stack the accepted patches on."),
    },
  ),
  guild_get_batch: tool(
    "batch.get.v1",
    "look",
    LOCAL,
    "Each task's state, branch, question or failure. Waits until a helper asks, a task fails or the batch ends.",
    {
      batch,
      seconds: z.int().min(0).max(LIMITS.longestPollMs / 1000).default(LIMITS.defaultWaitMs / 1000),
      offset,
    },
  ),
  guild_retry_batch: tool(
    "batch.retry.v1",
    "act",
    LOCAL,
    "Post a batch's failed tasks again, with what went wrong, and carry on any that were stopped.",
    { batch },
  ),
  guild_make_branch: tool(
    "mission.branch.v1",
    "act",
    LOCAL,
    "Audit a closed mission, and apply its accepted patches on a new git branch.",
    { mission, branch: path.optional(), repo },
  ),
};
