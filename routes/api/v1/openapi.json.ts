import { openApi } from "../../../protocol/manifest/openapi.ts";
import { jsonTextResponse } from "../../../web/compress.ts";
import { define } from "../../(_shared)/define.ts";

let text: string | undefined;

export const handler = define.handlers({
  GET: ({ req }) => jsonTextResponse(req, text ??= JSON.stringify(openApi())),
});
