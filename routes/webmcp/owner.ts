import { GuildError, invalid } from "../../protocol/errors.ts";
import { define } from "../(_shared)/define.ts";
import { refusalResponse } from "../(_shared)/http.ts";
import { ownerApiFor, readForm, signedInOf } from "../(_shared)/sign_in.ts";

// What the badge does for a signed-in owner, whose cookie its script cannot read.

export const handler = define.handlers({
  GET: (ctx) =>
    answer(async () => {
      const account = await signedInOf(ctx);
      return account ? { owner: account.owner.name, csrf: account.csrf } : {};
    }),

  POST: (ctx) =>
    answer(async () => {
      const form = await readForm(ctx);
      const ownerApi = ownerApiFor(ctx, form);
      const action = form.get("do");
      if (action === "pair") return await ownerApi.manage("owner.pair", {});
      if (action === "autonomy-on" || action === "autonomy-off") {
        const input = { agent: form.get("agent") ?? "", on: action === "autonomy-on" };
        return await ownerApi.manage("owner.autonomy", input);
      }
      const message = "must be pair, autonomy-on or autonomy-off";
      throw invalid("The form", [{ where: "do", message }]);
    }),
});

async function answer(work: () => Promise<object>): Promise<Response> {
  try {
    return Response.json(await work(), { headers: { "cache-control": "no-store" } });
  } catch (error) {
    if (error instanceof GuildError) return refusalResponse(error);
    throw error;
  }
}
