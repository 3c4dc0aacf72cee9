import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { CLIENT_INFO, toolsThrough } from "./mcp.ts";

/** The first start by npx downloads Deno. */
const START_MS = 300_000;

/** The line that the page at `url` shows for connecting a harness. */
export async function connectLineAt(url) {
  const page = await (await fetch(url)).text();
  const lines = [...page.matchAll(/>(claude mcp add [^<]*)</g)];
  assert.equal(lines.length, 1, page);
  return lines[0][1];
}

/** The tools that a real client gets from the command in such a line, as a shell reads it. */
export async function toolsByLine(line, world, env = {}) {
  const [, command] = /^claude mcp add guild (?:--env \S+ )*-- (.+)$/.exec(line);
  const transport = new StdioClientTransport({
    command: "sh",
    args: ["-c", `exec ${command}`],
    cwd: world.folder,
    env: { ...Deno.env.toObject(), GUILDHALL_HOME: world.path("homes", "harness"), ...env },
  });
  const client = new Client(CLIENT_INFO);
  await client.connect(transport, { timeout: START_MS });
  return toolsThrough(client);
}
