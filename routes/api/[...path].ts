import { GuildError } from "../../protocol/errors.ts";
import { API_PATH } from "../../protocol/manifest/openapi.ts";
import { define } from "../(_shared)/define.ts";

// Without a route, an unknown address would miss this folder's middleware, and be answered in HTML.
export const handler = define.handlers(() => {
  throw new GuildError("not_found", "There is nothing at this address.", {
    next: `See ${API_PATH}/openapi.json.`,
  });
});
