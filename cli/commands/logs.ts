import type { Command } from "commander";
import { pause } from "../../client/transport/pause.ts";
import { GuildError } from "../../protocol/errors.ts";
import { MissionId } from "../../protocol/mission/names.ts";
import { parse } from "../../protocol/parse.ts";
import { formatDuration } from "../../protocol/text/duration.ts";
import { Home } from "../home/home.ts";
import { type LoggedRun, LogReader } from "../logs/read_logs.ts";
import { plainText } from "../output/plain_text.ts";
import type { Terminal } from "../output/terminal.ts";

const POLL_MS = 200;
const TRIMMED = "(Earlier runs were removed to make room.)";
const KINDS = { work: "", setup: ", setup", rule: ", command rule" } as const;
const ENDINGS: Readonly<Record<string, string>> = {
  cut_off: "cut off, as the process that ran it has gone",
  timeout: "timed out",
  aborted: "stopped",
  output_limit: "stopped for printing too much",
  not_started: "not started",
};

export function logsCommand(program: Command, terminal: Terminal): void {
  program.command("logs")
    .description("show what this machine's commands printed for a mission")
    .argument("<id>")
    .option("-f, --follow", "keep showing new output, until interrupted")
    .action(async (id: string, flags: { follow?: boolean }) => {
      const mission = parse(MissionId, id, "The mission's id");
      const folder = new Home().logsFolder;
      if (flags.follow) {
        await follow(new LogReader(folder, mission), terminal);
        if (!terminal.json) return;
      }
      const reader = new LogReader(folder, mission);
      const runs = await reader.read();
      if (runs.length === 0 && !flags.follow) {
        throw new GuildError("not_found", `There is no log of mission ${mission} here.`, {
          where: folder,
          next: "A log stays in the GUILDHALL_HOME that ran the command. Add -f to wait for one.",
        });
      }
      terminal.answer({ mission, trimmed: reader.isTrimmed, runs }, [
        ...reader.isTrimmed ? [TRIMMED] : [],
        ...runs.flatMap((run) => [headingLine(run), ...outputLines(run)]),
      ]);
    });
}

/** With `--json`, the lines go to standard error, and the document comes at the end. */
async function follow(reader: LogReader, terminal: Terminal): Promise<void> {
  const { interrupted, json } = terminal;
  const show = (text: string): void =>
    json ? terminal.progress(plainText(text)) : terminal.print(`${plainText(text)}\n`);
  let runs = await reader.read();
  if (reader.isTrimmed) show(TRIMMED);
  if (runs.length === 0) terminal.progress("Nothing has run for this mission here yet. Waiting.");
  for (let last: string | undefined; !interrupted.aborted; runs = await reader.read()) {
    for (const run of runs) {
      const lines = outputLines(run);
      const ending = run.path === last && run.ended !== "running" ? [headingLine(run)] : [];
      show([...run.path === last ? [] : [headingLine(run)], ...lines, ...ending].join("\n"));
      last = run.path;
    }
    await pause(POLL_MS, interrupted);
  }
}

function headingLine(run: LoggedRun): string {
  const { role, kind, attempt, startedAt, endedAt, ended, code } = run;
  const time = new Date(startedAt).toLocaleString("sv");
  const how = ended === "exit" ? `exit ${code}` : ENDINGS[ended] ?? ended;
  const took = endedAt === undefined ? "" : ` after ${formatDuration(endedAt - startedAt, 2)}`;
  return `== ${role}${KINDS[kind]}, attempt ${attempt}, try ${run.try}, ${time}: ${how}${took}`;
}

/** They are indented, so that no output can pass for a heading. */
function outputLines({ output }: LoggedRun): string[] {
  return output.split("\n").slice(0, -1).map((line) => line && `  ${line}`);
}
