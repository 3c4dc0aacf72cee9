import type { Connector } from "../../components/connections.tsx";
import { commandArgs } from "../../packaging/layout.ts";
import { ownTarballName } from "../../packaging/tarball.ts";
import type { State } from "./define.ts";
import { originOf } from "./origin.ts";

/** How a visitor starts the stdio connector for this hall. */
export function connectorOf(ctx: { req: Request; url: URL; state: State }): Connector {
  const origin = originOf(ctx);
  const tarball = ownTarballName();
  if (tarball) {
    // From version 12, npm takes a package from an address only with this flag.
    const source = ["--allow-remote=root", `${origin}/connector/${tarball}`];
    const launch = { command: "npx", args: ["-y", ...source] };
    return { origin, from: "hall", launch, install: `npm install -g ${source.join(" ")}` };
  }
  // The checkout's paths are of use only on this machine, and are no stranger's business.
  const { loopback, publicUrl, proxies } = ctx.state;
  return loopback && !publicUrl && proxies === 0
    ? { origin, from: "checkout", launch: { command: Deno.execPath(), args: commandArgs() } }
    : { origin, from: "path" };
}
