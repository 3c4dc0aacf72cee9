import { join } from "node:path";
import { MOST_BLOCKED } from "./blocked.ts";
import { BRIDGE_PORT, bridgedLaunch, bubblewrapLaunch } from "./bubblewrap.ts";
import { type Host, hostText } from "./hosts.ts";
import type { BuiltIn, SandboxedCommand } from "./kinds.ts";
import type { Launch } from "./process_tree.ts";
import type { Proxy } from "./proxy.ts";

/** A DNS name and a port. */
const LONGEST_HOST = 259;

/**
 * How to start `job` in Guildhall's own sandbox. What the run needs meanwhile, such as its proxy,
 * is added to `held`. `onBlocked` gets each refused `HOST:PORT` once, up to a limit.
 */
export async function builtInLaunch(
  sandbox: BuiltIn,
  job: SandboxedCommand,
  held: AsyncDisposableStack,
  onBlocked: (host: string) => void,
): Promise<Launch> {
  const net = job.filtered;
  if (sandbox.kind === "bubblewrap" && !net) return bubblewrapLaunch(sandbox, job);
  for (const { name, value } of net?.secrets ?? []) {
    if ([...job.argv, ...Object.values(job.env)].some((text) => text.includes(value))) {
      throw new Error(`the command holds the value of ${name}; write $${name} in single quotes`);
    }
  }
  // Not under $TMPDIR, which can be too long for a socket's path.
  const folder = await Deno.realPath(await Deno.makeTempDir({ dir: "/tmp", prefix: "guildhall-" }));
  // A command on macOS can leave a folder there that cannot be emptied, and its result still counts.
  held.defer(() => Deno.remove(folder, { recursive: true }).catch(() => {}));
  const socket = join(folder, "proxy");

  let proxy: Proxy | undefined;
  if (net) {
    const { startProxy } = await import("./proxy.ts");
    const bridge = sandbox.kind === "bubblewrap" ? { socket, port: BRIDGE_PORT } : undefined;
    // A proxy that the user passes with --env is the way out for ours.
    const host = { ...sandbox.host(), ...sandbox.env };
    proxy = held.use(
      await startProxy({ ...net, host, folder, bridge, onBlocked: once(onBlocked) }),
    );
  }
  const proxied = { ...job, env: { ...job.env, ...proxy?.env } };
  if (sandbox.kind === "bubblewrap") return bridgedLaunch(sandbox, proxied, socket);
  const { seatbeltLaunch } = await import("./seatbelt.ts");
  return seatbeltLaunch(sandbox, proxied, { folder, proxyPort: proxy?.port });
}

function once(listener: (host: string) => void): (host: Host) => void {
  const seen = new Set<string>();
  return (host) => {
    const text = hostText(host);
    if (seen.has(text) || seen.size >= MOST_BLOCKED || text.length > LONGEST_HOST) return;
    seen.add(text);
    listener(text);
  };
}
