import { Account, type AccountData, type Issued } from "../components/account.tsx";
import { GuildError } from "../protocol/errors.ts";
import type { Context } from "../web/define.ts";
import { Head } from "../web/head.ts";
import { connectorOf } from "./(_shared)/connector.ts";
import { define, type State } from "./(_shared)/define.ts";
import { ownerApiFor, readForm, redirect, setCookie, signedInOf } from "./(_shared)/sign_in.ts";

const headers = { "cache-control": "no-store" };

export const handler = define.handlers({
  GET: async (ctx) => ({ data: await accountOf(ctx), headers }),

  async POST(ctx) {
    const form = await readForm(ctx);
    const ownerApi = ownerApiFor(ctx, form);
    const field = (name: string): string => form.get(name) ?? "";
    const show = async (issued: Issued) => ({ data: { ...await accountOf(ctx), issued }, headers });
    switch (field("do")) {
      case "pair":
        return await show({ kind: "code", ...await ownerApi.manage("owner.pair", {}) });
      case "link":
        return await show({ kind: "link", ...await ownerApi.manage("owner.link", {}) });
      case "invite": {
        const input = { name: field("name"), again: form.has("again") };
        return await show({
          kind: "invitation",
          ...await ownerApi.manage("operator.invite", input),
        });
      }
      case "revoke":
        await ownerApi.manage("owner.revoke", { agent: field("agent") });
        return redirect("/account");
      case "sign-out":
        await ownerApi.manage("owner.signOut", {});
        return redirect("/account", setCookie(ctx, "session", ""));
      default:
        throw new GuildError("invalid_input", "The form names no action.", {
          next: "Use the account page's buttons.",
        });
    }
  },
});

export default define.page<typeof handler>(({ data }) => (
  <>
    <Head>
      <title>Account · Guildhall</title>
    </Head>
    <Account {...data} />
  </>
));

async function accountOf(ctx: Context<State>): Promise<AccountData> {
  return {
    connector: connectorOf(ctx),
    github: ctx.state.instance.githubSignIn.available,
    signedIn: await signedInOf(ctx),
  };
}
