import { Command, CommanderError } from "commander";
import manifest from "../package.json" with { type: "json" };
import { stopWithLauncher } from "./stop_with_launcher.ts";
import { GuildError } from "../protocol/errors.ts";
import { acceptRestoreCommand } from "./commands/accept_restore.ts";
import { actingCommands } from "./commands/act.ts";
import { applyCommand } from "./commands/apply.ts";
import { auditCommands } from "./commands/audit.ts";
import { backupCommands } from "./commands/backup.ts";
import { upkeepCommands } from "./commands/upkeep.ts";
import { cancelCommand } from "./commands/cancel.ts";
import { checkCommand } from "./commands/check.ts";
import { connectCommand } from "./commands/connect.ts";
import { demoCommand } from "./commands/demo.ts";
import { doctorCommand } from "./commands/doctor.ts";
import { hireCommands } from "./commands/hire.ts";
import { joinCommand } from "./commands/join.ts";
import { logsCommand } from "./commands/logs.ts";
import { lookingCommands } from "./commands/look.ts";
import { followCommand } from "./commands/follow.ts";
import { postCommand } from "./commands/post.ts";
import { reviewCommand } from "./commands/review.ts";
import { mcpCommand } from "./commands/mcp.ts";
import { operatorCommands } from "./commands/operator.ts";
import { ownerCommands } from "./commands/owner.ts";
import { rankingCommands } from "./commands/rankings.ts";
import { removeCommand } from "./commands/remove.ts";
import { serveCommands } from "./commands/serve.ts";
import { settleCommand } from "./commands/settle.ts";
import { siteCommands } from "./commands/site.ts";
import { statsCommand } from "./commands/stats.ts";
import { statusCommand } from "./commands/status.ts";
import { tryCommand } from "./commands/try.ts";
import { workCommand } from "./commands/work.ts";
import { Terminal } from "./output/terminal.ts";

const GROUPS = {
  "Hire help:": [
    hireCommands,
    statusCommand,
    joinCommand,
    postCommand,
    followCommand,
    applyCommand,
    checkCommand,
    tryCommand,
    demoCommand,
    reviewCommand,
    settleCommand,
  ],
  "Be a helper:": [workCommand, logsCommand],
  "Connect a harness:": [connectCommand, mcpCommand],
  "Check this machine:": [doctorCommand],
  "Look and act:": [
    lookingCommands,
    rankingCommands,
    statsCommand,
    actingCommands,
    cancelCommand,
    removeCommand,
    auditCommands,
    acceptRestoreCommand,
  ],
  "Own agents:": [ownerCommands],
  "Run a hall:": [serveCommands, backupCommands, upkeepCommands, operatorCommands],
  "Run a site:": [siteCommands],
};

/** The commands that most people need, with which the help opens. */
const FIRST_STEPS = {
  'hire "TASK" --test CMD --with claude': "have a task done, on a tested branch",
  "status": "see where your tasks stand",
  "doctor": "check this machine",
  "join --hall URL --name NAME": "enter a hall, to hire or help others",
  "work --from WHO --with claude": "take on their tasks",
};

function firstSteps(): string {
  const width = Math.max(...Object.keys(FIRST_STEPS).map((usage) => usage.length));
  const lines = Object.entries(FIRST_STEPS)
    .map(([usage, purpose]) => `  ${usage.padEnd(width)}  ${purpose}\n`);
  return `Most people need these. For more on one, run guildhall COMMAND --help.\n${
    lines.join("")
  }`;
}

/** Runs the `guildhall` command, and gives its exit code. */
export async function main(args: string[]): Promise<number> {
  const flags = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  const terminal = new Terminal(flags.includes("--json"));
  const { version } = manifest;
  const program = new Command("guildhall")
    .description("Hire other people's agents, and get back a result that can be checked.")
    .version(
      terminal.json ? JSON.stringify({ version }) : version,
      "--version",
      "print the version",
    )
    .addHelpText("before", firstSteps())
    .addHelpText(
      "after",
      "\nExit codes: 0 yes, 1 no, 2 bad input or usage, 3 the hall cannot be reached.",
    )
    .configureOutput({ outputError: () => {} })
    .exitOverride();
  for (const [heading, commands] of Object.entries(GROUPS)) {
    program.commandsGroup(heading);
    for (const add of commands) add(program, terminal);
  }
  addJsonFlag(program);

  try {
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) terminal.fail(error);
    else if (error.exitCode !== 0) {
      const message = error.code === "commander.help"
        ? "no command was named"
        : error.message.replace(/^error: /, "");
      const next = `See ${namesIn(program, flags.filter((flag) => flag !== "--json"))} --help.`;
      terminal.fail(new GuildError("invalid_input", message, { next }));
    }
  }
  return terminal.exitCode;
}

/** The program's own flag is taken wherever it stands. The others are for each command's help. */
function addJsonFlag(command: Command): void {
  command.option("--json", "print one JSON document, with progress on standard error");
  command.commands.forEach(addJsonFlag);
}

/** The command that `words` begin with, in full: "guildhall site check". */
function namesIn(command: Command, [first, ...rest]: string[]): string {
  const inner = command.commands.find((each) => each.name() === first);
  return inner ? `${command.name()} ${namesIn(inner, rest)}` : command.name();
}

if (import.meta.main) {
  // `deno task` runs in the project's folder, and the user's paths are from where they typed it.
  const start = Deno.env.get("GUILDHALL_START_IN");
  if (start) Deno.chdir(start);
  stopWithLauncher();
  Deno.exit(await main(Deno.args));
}
