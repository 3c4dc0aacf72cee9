import { openApi } from "../../../protocol/manifest/openapi.ts";
import { define } from "../../(_shared)/define.ts";

let text: string | undefined;

export const handler = define.handlers({
  GET: () =>
    new Response(text ??= JSON.stringify(openApi()), {
      headers: { "content-type": "application/json" },
    }),
});
