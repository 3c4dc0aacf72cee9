import { type Listed, PAGE_PATH } from "./participant.ts";

export const SCRIPT_PATH = `${PAGE_PATH}.js`;
export const POLYFILL_PATH = "/guildhall/polyfill.js";
export const RELAY_PATH = "/guildhall/call/";

export interface PageOptions {
  /** The origins of the halls whose pages may frame this site and call its tools. Default: none. */
  readonly exposedTo?: readonly string[];
  /** The text of `@w3c/webmcp-polyfill`'s `dist/polyfill.js`, for browsers with no WebMCP. */
  readonly polyfill?: string;
  /** This origin's WebMCP trial token. Native and polyfilled frames cannot see each other. */
  readonly originTrial?: string;
}

const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>Settlement tools</title>
<main><p role="status">Offering this site's settlement tools…</p></main>
<script type="module" src="${SCRIPT_PATH}"></script>
</html>
`;

export function pageResponse({ exposedTo = [], originTrial }: PageOptions): Response {
  const policy = "default-src 'none'; script-src 'self'; connect-src 'self'; " +
    `frame-ancestors ${["'self'", ...exposedTo].join(" ")}`;
  return new Response(PAGE, {
    headers: {
      "content-type": "text/html; charset=utf-8",
      "content-security-policy": policy,
      "origin-agent-cluster": "?1",
      ...originTrial && { "origin-trial": originTrial },
    },
  });
}

/** The page's script. It only relays: the key and the store stay on the site's server. */
export function pageScript(tools: Listed[], { exposedTo = [], polyfill }: PageOptions): string {
  return `const { tools, exposedTo, polyfill } = ${
    JSON.stringify({ tools, exposedTo, polyfill: polyfill && POLYFILL_PATH })
  };
const status = document.querySelector("p");
try {
  if (!document.modelContext && polyfill) await import(polyfill);
  if (!document.modelContext) throw new Error("This browser has no WebMCP.");
  await Promise.all(tools.map((tool) => document.modelContext.registerTool({
    ...tool,
    async execute(input, options) {
      const response = await fetch("${RELAY_PATH}" + tool.name, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify(input ?? {}),
        credentials: "omit",
        signal: options?.signal,
      });
      return await response.json();
    },
  }, { exposedTo })));
  status.textContent = "This site's settlement tools are ready.";
} catch (error) {
  status.textContent = "This site cannot offer its tools. " + error.message;
}
`;
}
