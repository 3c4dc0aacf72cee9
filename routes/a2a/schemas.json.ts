import { publishedSchemas } from "../(_a2a)/cards.ts";
import { jsonTextResponse } from "../../web/compress.ts";
import { define } from "../(_shared)/define.ts";

export const handler = define.handlers({
  GET: ({ req }) => jsonTextResponse(req, publishedSchemas().text),
});
