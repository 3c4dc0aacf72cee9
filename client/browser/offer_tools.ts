import { type Catalogue, differences, TOOLS_PATH } from "../../protocol/manifest/fingerprint.ts";
import type { ToolName } from "../../protocol/manifest/tools.ts";
import { WebMcpHost } from "./webmcp_host.ts";
import { observe, update } from "./page.ts";
import { whyAbsent } from "./tool_availability.ts";

const NOT_LOADED = {
  ok: false,
  error: {
    code: "unreachable",
    message: "The hall's client could not be loaded.",
    next: "Load the page again, and call the tool again.",
  },
};

/** Offers the hall's tools to the page's agent, and keeps the list true to the page's state. */
export async function offerTools(): Promise<void> {
  const [host, { tools, fingerprint }] = await Promise.all([
    WebMcpHost.find(),
    fetch(TOOLS_PATH).then((response): Promise<Catalogue> => response.json()),
  ]);
  if (!host) return;
  const due = (): Catalogue["tools"] => tools.filter(({ name, kind }) => !whyAbsent(name, kind));

  let turn = Promise.resolve();
  let isQueued = false;
  const settle = (): Promise<void> => {
    if (isQueued) return turn;
    isQueued = true;
    return turn = turn.then(async () => {
      isQueued = false;
      const offered = due();
      await host.offer(offered, run);
      const registered = await host.registered().catch(() => []);
      const names = offered.map(({ name }) => name);
      const found = await differences(fingerprint.payload, names, registered);
      update({
        tools: { host: host.kind, fingerprint, count: registered.length, differences: found },
      });
    }).catch(() => update({ tools: undefined }));
  };

  async function run(name: string, input: unknown, signal?: AbortSignal): Promise<object> {
    const client = await import("./run_tool.ts").catch(() => undefined);
    const result = await client?.runTool(name as ToolName, input, signal) ?? NOT_LOADED;
    // The caller may list the tools as soon as it has its answer.
    await turn;
    return result;
  }

  let offered: string | undefined;
  observe(() => {
    const names = due().map(({ name }) => name).join();
    if (names !== offered) settle();
    offered = names;
  });
  host.onChange(settle);
}
