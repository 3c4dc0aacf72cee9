import { repostFailed } from "../../client/hire/repost.ts";
import { counted } from "../../protocol/rules/reasons.ts";
import { asideJson, asideLines, RolledBackMissions } from "../batches/rolled_back_missions.ts";
import { Home } from "../home/home.ts";
import type { Terminal } from "../output/terminal.ts";
import { agentFor } from "./find_agent.ts";

/** `retry` for a batch that `post` made: it posts, and leaves the rest to `follow`. */
export async function retryPosted(name: string, terminal: Terminal): Promise<void> {
  const agent = await agentFor(new Home(), terminal, { batch: name });
  const aside = new RolledBackMissions(terminal);
  const batch = aside.restOf(await aside.expectBatch(agent, name));
  const { posted, refused, warnings } = await repostFailed(agent, batch, {
    signal: terminal.interrupted,
    onWait: ({ message }) => terminal.progress(`${message} Waiting for it.`),
  });
  for (const warning of warnings) terminal.progress(warning);
  const tasks = posted.map(({ task: id, mission }) => ({
    id,
    mission,
    outcome: null,
    branch: null,
  }));
  terminal.answer({ batch: name, tasks, refused, ...asideJson(aside.ids) }, [
    `Posted ${counted(tasks.length, "task")} again, with what went wrong.`,
    ...refused.map(({ task, error }) => `${task} is not posted: ${error.message} ${error.next}`),
    ...asideLines(aside.ids),
    `To see the batch through: guildhall follow --batch ${name}`,
  ], refused.length + aside.ids.size === 0);
}
