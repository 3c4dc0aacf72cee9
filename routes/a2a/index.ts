import { OPERATIONS_EXTENSION } from "../../protocol/manifest/a2a.ts";
import { hallService, MOST_HALL_BYTES } from "../(_a2a)/hall_service.ts";
import { answerRpc } from "../(_a2a)/rpc.ts";
import { define } from "../(_shared)/define.ts";

export const handler = define.handlers({
  POST: (ctx) =>
    answerRpc(ctx, {
      service: () => hallService(ctx),
      mostBytes: MOST_HALL_BYTES,
      extensions: [OPERATIONS_EXTENSION],
    }),
});
