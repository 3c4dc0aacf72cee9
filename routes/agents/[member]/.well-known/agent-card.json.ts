import { memberCard } from "../../../(_a2a)/cards.ts";
import { memberOf } from "../../../(_a2a)/member_service.ts";
import { define } from "../../../(_shared)/define.ts";

export const handler = define.handlers({ GET: (ctx) => memberCard(ctx, memberOf(ctx)) });
