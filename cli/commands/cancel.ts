import type { Command } from "commander";
import { cancelBatch } from "../../client/hire/cancel_batch.ts";
import { GuildError } from "../../protocol/errors.ts";
import { counted } from "../../protocol/rules/reasons.ts";
import { asideJson, asideLines, RolledBackMissions } from "../batches/rolled_back_missions.ts";
import { agentFor } from "../hire/find_agent.ts";
import { Home } from "../home/home.ts";
import type { Terminal } from "../output/terminal.ts";
import { act } from "./act.ts";

export function cancelCommand(program: Command, terminal: Terminal): void {
  program.command("cancel")
    .description("end a mission; work that is already delivered is still checked and credited")
    .argument("[id]")
    .option("--batch <name>", "end every open mission of this batch instead")
    .option("--reason <text>", "why")
    .action(async (id: string | undefined, flags: { batch?: string; reason?: string }) => {
      const { batch: name, reason } = flags;
      if ((id === undefined) === (name === undefined)) {
        throw new GuildError("invalid_input", "Name one thing to cancel.", {
          next: "Give a mission's id, or --batch NAME.",
        });
      }
      if (id !== undefined) return await act(terminal, id, (moves) => moves.cancel(reason));
      const agent = await agentFor(new Home(), terminal, { batch: name! });
      const aside = new RolledBackMissions(terminal);
      const batch = await aside.expectBatch(agent, name!);
      const { cancelled, checking } = await cancelBatch(agent, batch, reason, aside.note);
      terminal.answer({ batch: name, cancelled, checking, ...asideJson(aside.ids) }, [
        cancelled.length > 0
          ? `Cancelled ${counted(cancelled.length, "mission")} of ${name}.`
          : `${name} has no mission left to cancel.`,
        ...checking.length === 0 ? [] : [
          `Delivered work in ${counted(checking.length, "mission")} is still to be checked. ` +
          `Run: guildhall follow --batch ${name}`,
        ],
        ...asideLines(aside.ids),
      ]);
    });
}
