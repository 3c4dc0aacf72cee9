import assert from "node:assert/strict";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { GuildError } from "../../protocol/errors.ts";
import { RESULT_CHARS } from "../../protocol/manifest/tools.ts";
import { ROOT } from "./sources.ts";

export const CLIENT_INFO = { name: "test", version: "1" };

/** A tool's result, which must always be short, parse, and say where it is from and what is next. */
export function resultOf({ content, isError }) {
  assert.equal(content.length, 1);
  assert.ok(content[0].text.length < RESULT_CHARS, `${content[0].text.length} characters`);
  const result = JSON.parse(content[0].text);
  assert.equal(result.ok, !isError);
  assert.match(result.provenance.id, /^[a-z.]+\.v1$/);
  assert.ok(Array.isArray(result.next));
  return result;
}

/** A connected client's tools, for `await using`. `ok` throws a refusal as the client library does. */
export function toolsThrough(client) {
  const call = async (name, input = {}) =>
    resultOf(await client.callTool({ name, arguments: input }));
  const ok = async (name, input) => {
    const { error, ...result } = await call(name, input);
    if (error) {
      throw new GuildError(error.code, error.message, {
        ...error,
        problems: result.untrusted?.problems,
      });
    }
    return result;
  };
  return {
    client,
    call,
    ok,
    /** Every page of a result, by following `more`. */
    async pages(name, input) {
      const pages = [await ok(name, input)];
      for (let more; (more = pages.at(-1).more);) pages.push(await ok(more.tool, more.args));
      assert.ok(pages.every(({ cut }) => !cut));
      return pages;
    },
    [Symbol.asyncDispose]: () => client.close(),
  };
}

export async function remoteTools(url, options = {}, headers = {}) {
  const client = new Client(CLIENT_INFO, options);
  await client.connect(
    new StreamableHTTPClientTransport(new URL("/mcp", url), { requestInit: { headers } }),
  );
  return toolsThrough(client);
}

/** How to start a connector that works in `folder`, with its home in `home`. */
export function connectorLaunch(url, folder, home, flags = []) {
  return {
    command: Deno.execPath(),
    args: [
      "run",
      "-A",
      "--config",
      `${ROOT}deno.json`,
      `${ROOT}cli/main.ts`,
      "mcp",
      ...url ? ["--hall", url] : [],
      ...flags,
    ],
    cwd: folder,
    env: { ...Deno.env.toObject(), GUILDHALL_HOME: home },
  };
}

/** A real connector's process, in a working folder of its own. */
export async function connectorTools(url, { flags, env, options = {} } = {}) {
  const base = await Deno.realPath(await Deno.makeTempDir({ prefix: "guildhall-test-" }));
  const folder = `${base}/project`;
  // The hardest case: the agent's own folder lies inside the working folder.
  const home = `${folder}/home`;
  await Deno.mkdir(home, { recursive: true });
  const client = new Client(CLIENT_INFO, options);
  const launch = connectorLaunch(url, folder, home, flags);
  await client.connect(new StdioClientTransport({ ...launch, env: { ...launch.env, ...env } }));
  return {
    ...toolsThrough(client),
    base,
    folder,
    async [Symbol.asyncDispose]() {
      await client.close();
      await Deno.remove(base, { recursive: true });
    },
  };
}
