import { concatBytes } from "@noble/hashes/utils.js";
import { queryOf } from "../../../../../(_shared)/client_version.ts";
import { STREAMS } from "../../../../../../protocol/manifest/openapi.ts";
import { parse } from "../../../../../../protocol/parse.ts";
import { hexOf } from "../../../../../../protocol/trust/digest.ts";
import { define } from "../../../../../(_shared)/define.ts";
import { downloadHeaders, streamOf } from "../../../../../(_shared)/http.ts";
import { MEMORY_LIMITS } from "../../../../../(_shared)/memory_budget.ts";
import { paced } from "../../../../../(_shared)/paced.ts";

export const handler = define.handlers({
  async GET({ url, params, state: { hall, hold } }) {
    const input = { ...queryOf(url), ...params };
    const { mission, digest, name } = parse(STREAMS["file.get"].input, input, "The request");
    const { size, pieces } = await hall.download(mission, digest);
    const headers = new Headers(downloadHeaders(name ?? hexOf(digest)));
    headers.set("content-length", String(size));
    // A stream would cost more than all the rest of a small file's request.
    if (size <= MEMORY_LIMITS.freeBytes) {
      return new Response(concatBytes(...await Array.fromAsync(pieces)), { headers });
    }
    return paced(new Response(streamOf(pieces), { headers }), hold);
  },
});
