import { clientVersionOf } from "../(_shared)/client_version.ts";
import { credentialsOf } from "../(_shared)/sign_in.ts";
import { GuildError } from "../../protocol/errors.ts";
import { define } from "../(_shared)/define.ts";
import { refusalResponse } from "../(_shared)/http.ts";

export default define.middleware(async (ctx) => {
  try {
    const credentials = { ...credentialsOf(ctx), version: clientVersionOf(ctx) };
    ctx.state.hall = ctx.state.instance.door("http", credentials);
    return await ctx.next();
  } catch (error) {
    if (error instanceof GuildError) return refusalResponse(error);
    throw error;
  }
});
