import { Account, type AccountData } from "../components/account/account.tsx";
import { mistakeOf } from "../components/account/mistakes.ts";
import { Outcome } from "../components/account/outcome.tsx";
import { ERRORS, GuildError } from "../protocol/errors.ts";
import type { Context } from "../web/define.ts";
import { Head } from "../web/head.ts";
import { connectorOf } from "./(_shared)/connector.ts";
import { define, type State } from "./(_shared)/define.ts";
import { redirectWith, takeFlash } from "./(_shared)/flash.ts";
import { retryAfter } from "./(_shared)/http.ts";
import { searchOf } from "./(_shared)/search.ts";
import {
  ownerApiFor,
  ownerApiOf,
  readForm,
  redirect,
  setCookie,
  signedInOf,
} from "./(_shared)/sign_in.ts";

const PAGE_OWNERS = 25;
const NO_STORE = { "cache-control": "no-store" };

export const handler = define.handlers<AccountData>({
  async GET(ctx) {
    const { value: outcome, headers } = takeFlash(ctx, Outcome);
    const data = { ...await accountOf(ctx), outcome };
    return { data, headers: [...Object.entries(NO_STORE), ...headers] };
  },

  async POST(ctx) {
    const form = await readForm(ctx);
    try {
      return await carryOut(ctx, form);
    } catch (error) {
      if (!(error instanceof GuildError)) throw error;
      return {
        data: { ...await accountOf(ctx), mistake: mistakeOf(error, form) },
        status: ERRORS[error.code][0],
        headers: { ...NO_STORE, ...retryAfter(error) },
      };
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

async function carryOut(ctx: Context<State>, form: URLSearchParams): Promise<Response> {
  const ownerApi = ownerApiFor(ctx, form);
  const name = (form.get("name") ?? "").trim().toLowerCase();
  const show = (outcome: Outcome): Response => redirectWith(ctx, "/account", outcome);
  switch (form.get("do")) {
    case "pair":
      return show({ kind: "code", ...await ownerApi.manage("owner.pair", {}) });
    case "link":
      return show({ kind: "link", ...await ownerApi.manage("owner.link", {}) });
    case "invite": {
      const secret = await ownerApi.manage("operator.invite", { name, again: form.has("again") });
      return show({ kind: "invitation", name, ...secret });
    }
    case "dismiss": {
      const { revoked } = await ownerApi.manage("operator.dismiss", { name });
      return show({ kind: "dismissed", name, revoked: revoked.length });
    }
    case "revoke": {
      const profile = await ownerApi.manage("owner.revoke", { agent: form.get("agent") ?? "" });
      return show({ kind: "revoked", name: profile.name });
    }
    case "sign-out":
      await ownerApi.manage("owner.signOut", {});
      return redirect("/account", setCookie(ctx, "session", ""));
    default:
      throw new GuildError("invalid_input", "The form names no action.", {
        next: "Use the account page's buttons.",
      });
  }
}

async function accountOf(ctx: Context<State>): Promise<AccountData> {
  const signedIn = await signedInOf(ctx);
  const { owners: cursor } = searchOf(ctx.url, "owners");
  const owners = signedIn?.owner.operator
    ? await ownerApiOf(ctx).manage("operator.owners", { limit: PAGE_OWNERS, cursor })
    : undefined;
  return {
    connector: connectorOf(ctx),
    github: ctx.state.instance.githubSignIn.available,
    signedIn,
    owners: owners && { ...owners, first: !cursor },
  };
}
