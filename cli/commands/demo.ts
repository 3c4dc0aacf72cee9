import type { Command } from "commander";
import { NO_FILES } from "../../client/hire/input_sources.ts";
import { Moves } from "../../client/moves.ts";
import { prepare } from "../../client/hire/prepare.ts";
import { readFile } from "../files/named_file.ts";
import { followAloud } from "../output/following.ts";
import type { Terminal } from "../output/terminal.ts";
import { throwawayHall } from "../home/throwaway_hall.ts";

export function demoCommand(program: Command, terminal: Terminal): void {
  program.command("demo")
    .description("hire Scout and Scribe, on a throwaway hall, to audit a page and plan its repair")
    .argument("[page]", "an HTML file (default: an example)")
    .option("--drill", "have Scout counter, Scribe go silent and Warden take over")
    .option(
      "--out <dir>",
      "where to save the findings, the plan and the dossier (default: guildhall-out/ID)",
    )
    .action(
      async (
        path: string | undefined,
        { drill = false, out }: { drill?: boolean; out?: string },
      ) => {
        const page = path === undefined ? undefined : await readFile(path);
        const { partyMission } = await import("../../main.ts");
        const prepared = await prepare(await partyMission({ page, drill }), NO_FILES);
        await using hall = await throwawayHall("ready");
        const you = await hall.enter("You");
        if (drill) terminal.progress("This is a drill: Scribe will go silent on purpose.");
        const moves = await Moves.in(you, (await you.post(prepared)).mission);
        await followAloud(moves, terminal, {
          out,
          evidence: "dossier",
          signal: terminal.interrupted,
        });
      },
    );
}
