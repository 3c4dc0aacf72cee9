import type { Command } from "commander";
import type { ToolContext } from "../../client/tools/context.ts";
import { SignGiver } from "../../client/work/signs_of_life.ts";
import { ConnectorHalls } from "../connector/halls.ts";
import { ConnectorHiring } from "../connector/hiring_tools.ts";
import { type DiskToolFlags, DiskTools } from "../connector/local_tools.ts";
import { OwnMissions } from "../connector/own_missions.ts";
import { WorkingFolder } from "../connector/working_folder.ts";
import { PoolFlags } from "../hire/plan.ts";
import { Home } from "../home/home.ts";
import type { Terminal } from "../output/terminal.ts";
import { commaList, HALL_HELP, hallAddress } from "./arguments.ts";
import { withHelperFlags } from "./hire.ts";

interface Flags extends DiskToolFlags {
  hall?: string;
  root: string;
}

export function mcpCommand(program: Command, terminal: Terminal): void {
  withHelperFlags(
    program.command("mcp")
      .description("serve the guild's tools over stdio, with this machine's key")
      .option("--hall <url>", HALL_HELP, hallAddress)
      .option("--root <dir>", "the one folder that the tools may read and write", ".")
      .option(
        "--allow-run <ids>",
        "other people's missions whose commands may be run here",
        commaList,
      ),
  ).action((flags: Flags) => serveConnector(flags, terminal));
}

async function serveConnector(flags: Flags, terminal: Terminal): Promise<void> {
  const [{ serveStdio }, { mcpServer }, { default: process }] = await Promise.all([
    import("@modelcontextprotocol/server/stdio"),
    import("../../client/tools/mcp_server.ts"),
    import("node:process"),
  ]);
  const home = new Home();
  const ended = new AbortController();
  const stop = AbortSignal.any([terminal.interrupted, ended.signal]);
  const files = new WorkingFolder(flags.root, home.folder);
  const halls = new ConnectorHalls(home, files, flags.hall ?? (await home.halls())?.current);
  const signs = new SignGiver(stop, (line) => terminal.progress(line));
  const local = new DiskTools(files, flags, stop);
  await using hiring = new ConnectorHiring({
    ...{ home, halls, stop },
    folder: files,
    flags: PoolFlags.parse(flags),
  });
  const context: ToolContext = {
    door: "mcp-stdio",
    // Each call gets its hall's.
    origin: "",
    files,
    local,
    hiring,
    runner: new OwnMissions(local, flags, stop),
    attend: (agent, mission) => void signs.attend(agent, mission),
    async connect(_entering, mission) {
      const { agent, origin } = await halls.withMission(mission);
      return { hall: agent.hall, agent, origin };
    },
  };
  const server = serveStdio(() => mcpServer(context, stop));
  process.stdin.once("end", () => ended.abort());
  await new Promise((done) => stop.addEventListener("abort", done));
  await server.close();
}
