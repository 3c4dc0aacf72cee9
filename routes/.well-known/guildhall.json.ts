import { A2A_PATH, CARD_PATH } from "../../protocol/manifest/a2a.ts";
import { API_PATH } from "../../protocol/manifest/openapi.ts";
import { define } from "../(_shared)/define.ts";
import { originOf } from "../(_shared)/origin.ts";

export const handler = define.handlers({
  async GET(ctx) {
    const origin = originOf(ctx);
    const api = origin + API_PATH;
    const endpoints = {
      api,
      openapi: `${api}/openapi.json`,
      mcp: `${origin}/mcp`,
      a2a: origin + A2A_PATH,
      agentCard: origin + CARD_PATH,
    };
    return Response.json({ ...await ctx.state.hall.query("hall.get", {}), endpoints });
  },
});
