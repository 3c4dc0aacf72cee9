import { API_PATH } from "../../protocol/manifest/openapi.ts";
import { define } from "../(_shared)/define.ts";
import { originOf } from "../(_shared)/origin.ts";

export const handler = define.handlers({
  async GET(ctx) {
    const api = originOf(ctx) + API_PATH;
    const endpoints = { api, openapi: `${api}/openapi.json` };
    return Response.json({ ...await ctx.state.hall.query("hall.get", {}), endpoints });
  },
});
