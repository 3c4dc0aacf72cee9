// How soon `guildhall mcp` answers initialize and tools/list, and with how much CPU. Linux only.
// deno run -A tests/bench/connector.ts [the path of an installed guildhall]
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { commandArgs } from "../../packaging/layout.ts";
import { cliWorld } from "../support/cli.ts";
import { CLIENT_INFO } from "../support/mcp.ts";
import { median, timeMs } from "./runtime/figures.ts";

const STARTS = 9;
const TICK_MS = 10;

/** The CPU time of a process and of those under it. */
function cpuMs(pid) {
  const [user, system] = Deno.readTextFileSync(`/proc/${pid}/stat`).split(") ")[1].split(" ")
    .slice(11, 13).map(Number);
  const children = Deno.readTextFileSync(`/proc/${pid}/task/${pid}/children`).match(/\d+/g) ?? [];
  return children.reduce((sum, child) => sum + cpuMs(child), (user + system) * TICK_MS);
}

await using world = await cliWorld();

async function start([command, ...args], env) {
  const transport = new StdioClientTransport({
    command,
    // The connector first asks its hall in a tool, so none need be there.
    args: [...args, "mcp", "--hall", "http://127.0.0.1:8000"],
    cwd: world.folder,
    env: { ...Deno.env.toObject(), GUILDHALL_HOME: world.path("home"), ...env },
  });
  const client = new Client(CLIENT_INFO);
  const wall = await timeMs(() => client.connect(transport).then(() => client.listTools()));
  const cpu = cpuMs(transport.pid);
  await client.close();
  return { wall, cpu };
}

async function measure(name, command, envOf = () => ({})) {
  const starts = [];
  for (let index = 0; index < STARTS; index++) starts.push(await start(command, envOf(index)));
  const of = (key) => Math.round(median(starts.map((each) => each[key])));
  console.log(`${name}: ${of("wall")} ms, ${of("cpu")} ms of CPU`);
}

await measure("from the checkout", [Deno.execPath(), ...commandArgs()]);
if (Deno.args[0]) {
  await measure("installed", [Deno.args[0]]);
  await measure("installed, first start", [Deno.args[0]], (index) => (
    { DENO_DIR: world.path(`cache-${index}`) }
  ));
}
