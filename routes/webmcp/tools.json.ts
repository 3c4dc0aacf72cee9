import { GuildError } from "../../protocol/errors.ts";
import { type Catalogue, digestsOf } from "../../protocol/manifest/fingerprint.ts";
import { TOOLS, toolsOf } from "../../protocol/manifest/tools.ts";
import type { Signer } from "../../protocol/trust/keys.ts";
import { sign } from "../../protocol/trust/signing.ts";
import { jsonResponse } from "../../web/compress.ts";
import { define } from "../(_shared)/define.ts";
import { refusalResponse } from "../(_shared)/http.ts";

const catalogues = new WeakMap<Signer, Catalogue>();

export const handler = define.handlers({
  async GET({ req, state: { webmcp, a2a: { signer } } }) {
    if (webmcp?.off) {
      const next = "Use /mcp, or the stdio connector.";
      return refusalResponse(new GuildError("not_found", "This hall has WebMCP off.", { next }));
    }
    if (!catalogues.has(signer)) catalogues.set(signer, await catalogueOf(signer));
    return jsonResponse(req, catalogues.get(signer));
  },
});

async function catalogueOf(signer: Signer): Promise<Catalogue> {
  const tools = toolsOf("webmcp").map((tool) => ({ ...tool, kind: TOOLS[tool.name].kind }));
  const fingerprint = { hall: signer.id, tools: await digestsOf(tools) };
  return { tools, fingerprint: await sign(signer, "tools", fingerprint) };
}
