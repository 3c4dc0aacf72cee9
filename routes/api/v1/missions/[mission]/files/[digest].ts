import { STREAMS } from "../../../../../../protocol/manifest/openapi.ts";
import { parse } from "../../../../../../protocol/parse.ts";
import { hexOf } from "../../../../../../protocol/trust/digest.ts";
import { define } from "../../../../../(_shared)/define.ts";
import { downloadHeaders } from "../../../../../(_shared)/http.ts";

export const handler = define.handlers({
  async GET({ url, params, state: { hall } }) {
    const input = { ...Object.fromEntries(url.searchParams), ...params };
    const { mission, digest, name } = parse(STREAMS["file.get"].input, input, "The request");
    const bytes = await hall.file(mission, digest);
    return new Response(bytes as BodyInit, { headers: downloadHeaders(name ?? hexOf(digest)) });
  },
});
