import { GuildError } from "../../protocol/errors.ts";
import { define } from "../(_shared)/define.ts";
import { refusalResponse } from "../(_shared)/http.ts";

export default define.middleware(async (ctx) => {
  try {
    return await ctx.next();
  } catch (error) {
    if (error instanceof GuildError) return refusalResponse(error);
    throw error;
  }
});
