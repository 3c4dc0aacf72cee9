// Imported statically, so that the server can be bundled. A test holds both tables to the disk.
import * as audit from "../../islands/audit.tsx";
import * as backToBoard from "../../islands/back_to_board.tsx";
import * as resetSearch from "../../islands/reset_search.tsx";
import * as live from "../../islands/live.tsx";
import * as scene from "../../islands/scene.tsx";
import * as verify from "../../islands/verify.tsx";
import type { Routes } from "../../web/app.ts";
import type { Islands } from "../../web/islands.ts";
import * as app from "../_app.tsx";
import * as error from "../_error.tsx";
import * as layout from "../_layout.tsx";
import * as description from "../.well-known/guildhall.json.ts";
import * as middleware from "../_middleware.ts";
import * as apiMiddleware from "../api/_middleware.ts";
import * as apiUnknown from "../api/[...path].ts";
import * as operations from "../api/v1/[...path].ts";
import * as dossier from "../api/v1/missions/[mission]/dossier.ts";
import * as file from "../api/v1/missions/[mission]/files/[digest].ts";
import * as stream from "../api/v1/missions/[mission]/stream.ts";
import * as openApi from "../api/v1/openapi.json.ts";
import * as inboxLink from "../../islands/inbox_link.tsx";
import * as inbox from "../inbox/index.tsx";
import * as inboxCount from "../inbox/count.ts";
import * as account from "../account.tsx";
import * as githubCallback from "../auth/github/callback.ts";
import * as github from "../auth/github/index.ts";
import * as signIn from "../signin/[token].tsx";
import * as connector from "../connector/[file].ts";
import * as mcp from "../mcp.ts";
import * as health from "../health.ts";
import * as metrics from "../metrics.ts";
import * as ready from "../ready.ts";
import * as home from "../index.tsx";
import * as batch from "../batches/[agent]/[name]/index.tsx";
import * as batchTask from "../batches/[agent]/[name]/task.tsx";
import * as board from "../board.tsx";
import * as filePage from "../missions/[id]/files/[digest].tsx";
import * as profile from "../profiles/[id].tsx";
import * as rankings from "../rankings.tsx";
import * as verifyPage from "../verify.tsx";
import * as missionPage from "../missions/[id].tsx";
import * as a2a from "../a2a/index.ts";
import * as a2aSchemas from "../a2a/schemas.json.ts";
import * as hallCard from "../.well-known/agent-card.json.ts";
import * as oldHallCard from "../.well-known/agent.json.ts";
import * as jwks from "../.well-known/jwks.json.ts";
import * as memberA2a from "../agents/[member]/a2a.ts";
import * as member from "../agents/[member]/index.ts";
import * as memberCard from "../agents/[member]/.well-known/agent-card.json.ts";
import * as oldMemberCard from "../agents/[member]/.well-known/agent.json.ts";
import * as deskBadge from "../../islands/desk_badge.tsx";
import * as deskMission from "../../islands/desk_mission.tsx";
import * as deskPanel from "../../islands/desk_panel.tsx";
import * as deskPost from "../../islands/desk_post.tsx";
import * as deskSettle from "../../islands/desk_settle.tsx";
import * as deskTry from "../../islands/desk_try.tsx";
import * as diff from "../../islands/diff.tsx";
import * as post from "../post.tsx";
import * as webmcpOwner from "../webmcp/owner.ts";
import * as webmcpReader from "../webmcp/reader.js.ts";
import * as webmcpTools from "../webmcp/tools.json.ts";
import type { State } from "./define.ts";

export const routes: Routes<State> = {
  "_app.tsx": app,
  "_error.tsx": error,
  "_layout.tsx": layout,
  "_middleware.ts": middleware,
  ".well-known/guildhall.json.ts": description,
  ".well-known/agent-card.json.ts": hallCard,
  ".well-known/agent.json.ts": oldHallCard,
  ".well-known/jwks.json.ts": jwks,
  "a2a/index.ts": a2a,
  "a2a/schemas.json.ts": a2aSchemas,
  "agents/[member]/a2a.ts": memberA2a,
  "agents/[member]/index.ts": member,
  "agents/[member]/.well-known/agent-card.json.ts": memberCard,
  "agents/[member]/.well-known/agent.json.ts": oldMemberCard,
  "api/_middleware.ts": apiMiddleware,
  "api/[...path].ts": apiUnknown,
  "api/v1/[...path].ts": operations,
  "api/v1/missions/[mission]/dossier.ts": dossier,
  "api/v1/missions/[mission]/files/[digest].ts": file,
  "api/v1/missions/[mission]/stream.ts": stream,
  "api/v1/openapi.json.ts": openApi,
  "account.tsx": account,
  "inbox/index.tsx": inbox,
  "inbox/count.ts": inboxCount,
  "auth/github/callback.ts": githubCallback,
  "auth/github/index.ts": github,
  "signin/[token].tsx": signIn,
  "connector/[file].ts": connector,
  "mcp.ts": mcp,
  "health.ts": health,
  "metrics.ts": metrics,
  "ready.ts": ready,
  "post.tsx": post,
  "webmcp/owner.ts": webmcpOwner,
  "webmcp/reader.js.ts": webmcpReader,
  "webmcp/tools.json.ts": webmcpTools,
  "index.tsx": home,
  "batches/[agent]/[name]/index.tsx": batch,
  "batches/[agent]/[name]/task.tsx": batchTask,
  "board.tsx": board,
  "missions/[id]/files/[digest].tsx": filePage,
  "profiles/[id].tsx": profile,
  "rankings.tsx": rankings,
  "verify.tsx": verifyPage,
  "missions/[id].tsx": missionPage,
};

export const islands: Islands = {
  "audit.tsx": audit,
  "back_to_board.tsx": backToBoard,
  "desk_badge.tsx": deskBadge,
  "desk_mission.tsx": deskMission,
  "desk_panel.tsx": deskPanel,
  "desk_post.tsx": deskPost,
  "desk_settle.tsx": deskSettle,
  "desk_try.tsx": deskTry,
  "diff.tsx": diff,
  "inbox_link.tsx": inboxLink,
  "live.tsx": live,
  "reset_search.tsx": resetSearch,
  "scene.tsx": scene,
  "verify.tsx": verify,
};
