import { memberOf, memberService, MOST_MEMBER_BYTES } from "../../(_a2a)/member_service.ts";
import { answerRpc } from "../../(_a2a)/rpc.ts";
import { define } from "../../(_shared)/define.ts";

export const handler = define.handlers({
  POST: (ctx) =>
    answerRpc(ctx, {
      service: memberService(ctx, memberOf(ctx)),
      mostBytes: MOST_MEMBER_BYTES,
      extensions: [],
    }),
});
