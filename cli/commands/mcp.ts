import type { Command } from "commander";
import type { Agent } from "../../client/agent.ts";
import type { ToolContext } from "../../client/tools/context.ts";
import { SignGiver } from "../../client/work/signs_of_life.ts";
import { type DiskToolFlags, DiskTools } from "../connector/local_tools.ts";
import { WorkingFolder } from "../connector/working_folder.ts";
import { Home } from "../home/home.ts";
import { withSandboxFlags } from "./sandbox_flags.ts";
import type { Terminal } from "../output/terminal.ts";
import { commaList, HALL_HELP, hallAddress } from "./arguments.ts";

interface Flags extends DiskToolFlags {
  hall?: string;
  root: string;
}

export function mcpCommand(program: Command, terminal: Terminal): void {
  withSandboxFlags(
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
  const origin = flags.hall ?? await home.currentHall();
  const ended = new AbortController();
  const stop = AbortSignal.any([terminal.interrupted, ended.signal]);
  const files = new WorkingFolder(flags.root, home.folder);
  // The hall is first asked by the first tool, so the connector starts while it is away.
  let agent: Agent | undefined;
  const signs = new SignGiver(stop, (line) => terminal.progress(line));
  const context: ToolContext = {
    door: "mcp-stdio",
    origin,
    files,
    local: new DiskTools(files, flags, stop),
    attend: (agent, mission) => void signs.attend(agent, mission),
    async connect() {
      agent ??= await home.agentAt(origin, "mcp-stdio");
      return { hall: agent.hall, agent };
    },
  };
  const server = serveStdio(() => mcpServer(context, stop));
  process.stdin.once("end", () => ended.abort());
  await new Promise((done) => stop.addEventListener("abort", done));
  await server.close();
}
