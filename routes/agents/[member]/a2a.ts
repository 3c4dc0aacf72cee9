import type { RouteConfig } from "../../../web/define.ts";
import type { Service } from "../../(_a2a)/handler.ts";
import { memberOf, memberService, MOST_MEMBER_BYTES } from "../../(_a2a)/member_service.ts";
import { answerRpc } from "../../(_a2a)/rpc.ts";
import { define } from "../../(_shared)/define.ts";

export const config: RouteConfig = { routeOverride: "/agents/:member/a2a{/}?" };

export const handler = define.handlers({
  POST(ctx) {
    const member = memberOf(ctx);
    const service = (): Service => memberService(ctx, member);
    return answerRpc(ctx, { service, mostBytes: MOST_MEMBER_BYTES, extensions: [] });
  },
});
