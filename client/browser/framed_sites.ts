import { GuildError } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { type Declaration, DECLARATION_TOOL } from "../../protocol/settlement/declaration.ts";
import { pause } from "../transport/pause.ts";
import type { Sites } from "../settlement/coordinator.ts";
import type { WebMcpHost } from "./webmcp_host.ts";

type Site = Declaration["payload"];

/** A host tells of no change when a frame comes or goes, so the list is asked for again. */
const LOOK_MS = 50;

/** Sites, reached through cross-origin WebMCP. Only one is loaded at a time, so none sees another. */
export class FramedSites implements Sites {
  #loaded: { readonly origin: string; readonly frame: HTMLIFrameElement } | undefined;

  constructor(private readonly host: WebMcpHost) {}

  async call(site: Site, name: string, input: object, signal: AbortSignal): Promise<unknown> {
    // The page's own tools are listed under its origin, and no declaration may point at those.
    if (site.site === location.origin) throw new Error("Cannot settle with the hall as a site");
    const frame = this.#load(site);
    // A frame that has failed or hung is not asked again.
    const drop = (): void => void (this.#loaded?.frame === frame && this.close());
    signal.addEventListener("abort", drop);
    try {
      for (;; await pause(LOOK_MS, signal)) {
        const tool = await this.host.framed(site.site, name);
        signal.throwIfAborted();
        if (tool) return await tool(input, signal);
      }
    } catch (error) {
      drop();
      throw error;
    } finally {
      signal.removeEventListener("abort", drop);
    }
  }

  /** Throws unless the site answers this page, under the key that the plan names. It only reads. */
  async expectReachable(site: Site): Promise<void> {
    const late = AbortSignal.timeout(LIMITS.siteCallMs);
    const answer = await this.call(site, DECLARATION_TOOL, {}, late).catch(() => undefined);
    if ((answer as Partial<Declaration> | undefined)?.payload?.key === site.key) return;
    const [fault, next] = answer
      ? [
        "does not answer with the key that the plan names",
        "Ask the site, or cancel and post again.",
      ]
      : [
        "offers no tools to this page",
        `Check that it is running, and that it exposes its tools to ${location.origin}.`,
      ];
    throw new GuildError("unreachable", `${site.site} ${fault}, so nothing was begun.`, {
      where: site.site,
      next,
    });
  }

  close(): void {
    this.#loaded?.frame.remove();
    this.#loaded = undefined;
  }

  #load({ site: origin, page }: Site): HTMLIFrameElement {
    if (this.#loaded?.origin === origin) return this.#loaded.frame;
    this.close();
    const frame = document.createElement("iframe");
    // It keeps its origin, by which its tools are found, but cannot open or steer a window.
    frame.sandbox.add("allow-scripts", "allow-same-origin");
    Object.assign(frame, { allow: "tools", hidden: true, src: origin + page });
    this.#loaded = { origin, frame };
    return document.body.appendChild(frame);
  }
}
