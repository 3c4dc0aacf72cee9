import { publishedSchemas } from "../(_a2a)/cards.ts";
import { define } from "../(_shared)/define.ts";

export const handler = define.handlers({
  GET: () =>
    new Response(publishedSchemas().text, { headers: { "content-type": "application/json" } }),
});
