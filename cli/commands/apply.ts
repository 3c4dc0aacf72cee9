import type { Command } from "commander";
import { applyMission, type ApplyOptions } from "../hire/apply.ts";
import { agentFor } from "../hire/find_agent.ts";
import { Home } from "../home/home.ts";
import type { Terminal } from "../output/terminal.ts";

export function applyCommand(program: Command, terminal: Terminal): void {
  program.command("apply")
    .description("audit a mission, and make a branch of its accepted patches")
    .argument("<id>")
    .option("--branch <name>", "the new branch (default: guild/BATCH/TASK, or guild/ID)")
    .option("--repo <dir>", "the repository, or the folder in it that was the input", ".")
    .action(async (mission: string, flags: ApplyOptions) => {
      const home = new Home();
      const agent = await agentFor(home, terminal, { mission });
      const applied = await applyMission(agent, home, mission, flags);
      const { branch, made, commit, patches, warnings } = applied;
      const what = `${patches.join(", ")} as commit ${commit.slice(0, 12)}`;
      terminal.answer(applied, [
        made
          ? `The audit passes. The new branch ${branch} holds ${what}.`
          : `The audit passes. The branch ${branch} holds ${what} already.`,
        ...warnings,
      ]);
    });
}
