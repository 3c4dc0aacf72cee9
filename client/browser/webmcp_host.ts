import type { Described } from "../../protocol/manifest/fingerprint.ts";

// The only file that touches `modelContext`, whose shape changes from one Chrome to the next.

type Execute = (input: unknown, options?: { signal?: AbortSignal }) => Promise<object>;

interface ModelContext extends EventTarget {
  registerTool(tool: Described & { execute: Execute }, options: { signal: AbortSignal }): unknown;
  getTools(options?: { fromOrigins: string[] }): Promise<(Described & { origin: string })[]>;
  executeTool(
    tool: Described,
    input: object | string,
    options: { signal: AbortSignal },
  ): Promise<string>;
}

/** Calls a tool of another origin, and gives its result. */
export type FramedTool = (input: object, signal: AbortSignal) => Promise<unknown>;

/** The page's WebMCP host. */
export class WebMcpHost {
  readonly #registrations = new Map<string, AbortController>();

  /** The browser's own host, or else the polyfill. An insecure page has neither. */
  static async find(): Promise<WebMcpHost | undefined> {
    const holder = document as { modelContext?: ModelContext };
    if (holder.modelContext) return new WebMcpHost(holder.modelContext, "native");
    if (!isSecureContext) return undefined;
    (await import("@w3c/webmcp-polyfill")).installWebMCP();
    return holder.modelContext && new WebMcpHost(holder.modelContext, "polyfill");
  }

  private constructor(
    private readonly context: ModelContext,
    readonly kind: "native" | "polyfill",
  ) {}

  /** Registers `tools`, and removes this page's others. One that the host refuses is left out. */
  async offer(
    tools: readonly Described[],
    run: (name: string, input: unknown, signal?: AbortSignal) => Promise<object>,
  ): Promise<void> {
    for (const [name, registration] of this.#registrations) {
      if (tools.some((tool) => tool.name === name)) continue;
      this.#registrations.delete(name);
      registration.abort();
    }
    const fresh = tools.filter(({ name }) => !this.#registrations.has(name));
    await Promise.allSettled(fresh.map(async ({ name, description, inputSchema, annotations }) => {
      const registration = new AbortController();
      this.#registrations.set(name, registration);
      const execute: Execute = (input, options) => run(name, input, options?.signal);
      // Any result may quote what other agents wrote.
      const hints = { ...annotations, untrustedContentHint: true };
      const tool = { name, description, inputSchema, annotations: hints, execute };
      await this.context.registerTool(tool, { signal: registration.signal });
    }));
  }

  /** Every tool of this page as the host has it, whoever registered it. */
  async registered(): Promise<Described[]> {
    return (await this.context.getTools()).map((
      { name, description, inputSchema, annotations },
    ) => ({
      name,
      description,
      annotations,
      // Before Chrome 154 a schema came back as text.
      inputSchema: typeof inputSchema === "string" ? JSON.parse(inputSchema) : inputSchema,
    }));
  }

  /** The tool that a frame at `origin` exposes to this page under `name`, if there is one yet. */
  async framed(origin: string, name: string): Promise<FramedTool | undefined> {
    // The list also holds this page's own tools, whose names a site may declare.
    const tool = (await this.context.getTools({ fromOrigins: [origin] }))
      .find((tool) => tool.origin === origin && tool.name === name);
    // Before Chrome 155 the input was a JSON string, and was required. A call may act, so its
    // form is told from the method's arity, and never by trying one after the other.
    const takesText = this.kind === "native" && this.context.executeTool.length > 1;
    return tool && (async (input, signal) => {
      const sent = takesText ? JSON.stringify(input) : input;
      return JSON.parse(await this.context.executeTool(tool, sent, { signal }));
    });
  }

  onChange(listener: () => void): void {
    this.context.addEventListener?.("toolchange", listener);
  }
}
