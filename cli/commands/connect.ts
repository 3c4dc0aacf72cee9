import { Argument, type Command } from "commander";
import { commandArgs } from "../../packaging/layout.ts";
import {
  connectionSnippets,
  connectorLaunch,
  type Harness,
  HARNESSES,
  type Snippet,
} from "../../protocol/manifest/connections.ts";
import { Home } from "../home/home.ts";
import type { Terminal } from "../output/terminal.ts";
import { HALL_HELP, hallAddress } from "./arguments.ts";

export function connectCommand(program: Command, terminal: Terminal): void {
  program.command("connect")
    .description("print or write the configuration that gives a harness the guild's tools")
    .addArgument(new Argument("<harness>").choices(HARNESSES))
    .option("--hall <url>", HALL_HELP, hallAddress)
    .option("--with <list>", "the harnesses that the model hires here, which needs no hall")
    .option("--write", "add it to your own settings of that harness, and install the skill")
    .action(async (harness: Harness, flags: { hall?: string; with?: string; write?: boolean }) => {
      const home = new Home();
      const pool = flags.with === undefined ? [] : ["--with", flags.with];
      const hall = flags.hall ??
        (pool.length > 0 ? (await home.halls())?.current : await home.currentHall());
      // Whole paths, since a harness starts its servers with a PATH of its own.
      const launch = {
        command: Deno.execPath(),
        args: commandArgs(),
        env: { GUILDHALL_HOME: home.folder },
      };
      const snippet = connectionSnippets(hall, launch, pool).find((each) =>
        each.harness === harness
      )!;
      if (!flags.write) {
        return terminal.answer(snippet, [
          ...snippet.command ? ["Run:", "", snippet.command, ""] : [],
          `${snippet.command ? "Or put" : "Put"} this in ${snippet.file}:`,
          "",
          snippet.config,
          "",
          ...adviceLines(snippet),
          "With --write, this command adds it for every project, and installs the skill.",
        ]);
      }
      const { writeConnection } = await import("../connector/write_connection.ts");
      const written = await writeConnection(harness, connectorLaunch(hall, launch, pool));
      terminal.answer({ ...snippet, written }, [
        ...written.map(({ path, change }) => `${change.padEnd(9)} ${path}`),
        "",
        `Start ${harness} afresh, and ask it to ${pool.length > 0 ? "hire" : "enter the hall"}.`,
        ...adviceLines(snippet),
      ]);
    });
}

function adviceLines({ notes, unattended }: Snippet): string[] {
  return [...notes, ...unattended ? [`To run it unattended: ${unattended} PROMPT`] : []];
}
