import { isIP, type LookupFunction, type Socket } from "node:net";
import {
  connectViaParentProxy,
  dialDirect,
  type ResolvedParentProxy,
  resolveParentProxy,
  selectParentProxyUrl,
  shouldBypassParentProxy,
} from "@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js";
import {
  createResolvedAddressGuard,
  isResolvedAddressDenied,
  type Resolver,
} from "@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js";
import type { Variables } from "./environment.ts";
import { type Host, hostText } from "./hosts.ts";

export interface RouteOptions {
  readonly hosts: readonly Host[];
  /** The user's environment, for their own proxy and their certificates. */
  readonly host: Variables;
  /** Gets what `--net` would have to name. */
  onBlocked(host: Host): void;
  /** In place of the system's name lookup. */
  readonly resolve?: Resolver;
}

/** The library itself refuses loopback, link-local, cloud metadata and this machine's addresses. */
const PRIVATE_RANGES = `10.0.0.0/8 100.64.0.0/10 172.16.0.0/12 192.0.0.0/24 192.168.0.0/16
  198.18.0.0/15 240.0.0.0/4 fc00::/7 fec0::/10`.split(/\s+/);

/** How the proxy connects to a host that is admitted. */
export class Routes {
  /** The proxy by which the user's own programs leave their network. */
  readonly parentProxy: ResolvedParentProxy | undefined;

  constructor(private readonly options: RouteOptions) {
    const named = (name: string): string | undefined =>
      options.host[name] || options.host[name.toLowerCase()];
    this.parentProxy = resolveParentProxy({
      http: named("HTTP_PROXY") ?? "",
      https: named("HTTPS_PROXY") ?? named("HTTP_PROXY") ?? "",
      noProxy: named("NO_PROXY") ?? "",
    });
  }

  /** A lookup that gives no local or private address, unless `--net` names that address too. */
  readonly lookupFor = (port: number): LookupFunction => (name, options, done) => {
    const { hosts, resolve, onBlocked } = this.options;
    const guard = createResolvedAddressGuard({
      allowedDomains: hosts.filter((host) => isIP(host.name)).map(hostText),
      deniedResolvedAddresses: PRIVATE_RANGES,
      resolve,
    });
    guard.lookupFor(port)(name, options, (error, ...found) => {
      if (isResolvedAddressDenied(error)) onBlocked({ name: error.addresses[0]!, port });
      done(error, ...found);
    });
  };

  dial({ name, port }: Required<Host>, isHttps: boolean): Promise<Socket> {
    const parent = this.parentProxy && !shouldBypassParentProxy(this.parentProxy, name) &&
      selectParentProxyUrl(this.parentProxy, { isHttps });
    return parent
      ? connectViaParentProxy(parent, name, port)
      : dialDirect(name, port, this.lookupFor(port));
  }
}
