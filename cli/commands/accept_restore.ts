import type { Command } from "commander";
import { restoreEvidence } from "../../client/restore_evidence.ts";
import { counted } from "../../protocol/rules/reasons.ts";
import { Home } from "../home/home.ts";
import type { Terminal } from "../output/terminal.ts";

export function acceptRestoreCommand(program: Command, terminal: Terminal): void {
  program.command("accept-restore")
    .description(
      "go on with a hall that was restored from a backup, and keep proof of what it lost",
    )
    .action(async () => {
      const home = new Home();
      const agent = await home.agent(terminal);
      const found = await restoreEvidence(agent, home, await home.acknowledgedMissions());
      const { log, missions } = found;
      if (!log && missions.length === 0) {
        const line =
          "The hall still has all that it signed for you, so there is nothing to accept.";
        return terminal.answer({ evidence: null, log: null, missions: [] }, line);
      }
      const evidence = await home.acceptRestore(found);
      const lost = missions.map(({ mission, acknowledgements, events }) => (
        { mission, commandsLost: acknowledgements.length, isGone: events.length === 0 }
      ));
      terminal.answer({ evidence, log: log?.flaw.code ?? null, missions: lost }, [
        "Accepted the hall as it is now.",
        ...log ? [`  ${log.flaw.message}`] : [],
        ...lost.map(({ mission, commandsLost, isGone }) =>
          `  ${mission}: ${
            isGone
              ? "the hall no longer has it"
              : `it lost ${counted(commandsLost, "command")} of yours`
          }.`
        ),
        `The evidence is kept in ${evidence}`,
      ]);
    });
}
