import { queryOf } from "../../(_shared)/client_version.ts";
import { GuildError } from "../../../protocol/errors.ts";
import { LIMITS } from "../../../protocol/limits.ts";
import { API_PATH } from "../../../protocol/manifest/openapi.ts";
import type { Operation } from "../../../protocol/manifest/operation.ts";
import {
  type OwnerOperationName,
  QUERIES,
  type QueryName,
  SIGNED,
  type SignedName,
} from "../../../protocol/manifest/operations.ts";
import { OWNER_OPERATIONS } from "../../../protocol/manifest/owner_operations.ts";
import { jsonResponse } from "../../../web/compress.ts";
import { define } from "../../(_shared)/define.ts";
import { readJson } from "../../(_shared)/http.ts";

// Each query of the manifest is a GET, and each other operation a POST.

const GETS = Object.entries(QUERIES).map(([name, { path }]) => ({
  name: name as QueryName,
  pattern: new RegExp(`^${path.replace(/:(\w+)/g, "(?<$1>[^/]+)")}$`),
}));
const POSTS = new Map<string, [string, Operation]>(
  Object.entries({ ...SIGNED, ...OWNER_OPERATIONS }).map((entry) => [entry[1].path, entry]),
);

export const handler = define.handlers(async (ctx) => {
  const { req, url, params, state: { hall } } = ctx;
  const path = `/${params.path}`;
  if (req.method === "GET" || req.method === "HEAD") {
    for (const { name, pattern } of GETS) {
      const match = pattern.exec(path);
      if (!match) continue;
      const input = { ...queryOf(url), ...match.groups };
      const answer = await hall.query(name, input);
      // A folder comes down as many of these, and compressing each would hold up all other answers.
      return name === "file.several" ? Response.json(answer) : jsonResponse(req, answer);
    }
  }
  const [name, operation] = req.method === "POST" && POSTS.get(path) || [];
  if (operation) {
    const input = await readJson(ctx, operation.mostBytes ?? LIMITS.requestBytes);
    if (name! in SIGNED) return Response.json(await hall.send(name as SignedName, input as never));
    const answer = await hall.manage(name as OwnerOperationName, input as never);
    return Response.json(answer, { headers: { "cache-control": "no-store" } });
  }
  throw new GuildError("not_found", "No operation has this method and address.", {
    where: "path",
    next: `See ${API_PATH}/openapi.json.`,
  });
});
