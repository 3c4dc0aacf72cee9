import * as z from "zod";
import { Duration } from "../text/duration.ts";
import { AgentId } from "../trust/keys.ts";

const Script = z.string().min(1).max(4000);

export const DEFAULT_COMMAND_TIMEOUT = "10m";

/** Attested: a runner runs this on its own machine and signs what it saw. The hall never does. */
export const commandSchema = z.strictObject({
  rule: z.literal("command"),
  run: Script.describe("Run by the shell, with no network. The rule passes if it exits 0."),
  setup: Script.optional().describe("Run first, with the network, before the output is applied."),
  runner: AgentId.optional().describe("Who runs it. Default: the requester."),
  timeout: Duration.optional().describe(
    `For each of setup and run. Default: ${DEFAULT_COMMAND_TIMEOUT}.`,
  ),
}).describe("A runner ran `run` on the inputs plus the output, a patch applied, and it exited 0.");
export type CommandRule = z.infer<typeof commandSchema>;
