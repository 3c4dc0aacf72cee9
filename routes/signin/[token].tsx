import { SignIn, type SignInData } from "../../components/account/sign_in.tsx";
import { ERRORS, GuildError, invalid } from "../../protocol/errors.ts";
import { BatchName } from "../../protocol/mission/batch_label.ts";
import type { Context } from "../../web/define.ts";
import { Head } from "../../web/head.ts";
import { define, type State } from "../(_shared)/define.ts";
import { retryAfter } from "../(_shared)/http.ts";
import { credentialsOf, readForm, redirect, setCookie, signedInOf } from "../(_shared)/sign_in.ts";

/** No part of it can be read as a host: it has no second slash in a row, backslash or space. */
const LOCAL_PATH = /^(?=.{1,500}$)\/(?!.*\/\/|\/)[\w\-.~%/?&=:+#]*$/;

/** The page that a sign-in leads to. */
function nextOf(url: URL): string {
  const next = url.searchParams.get("next") ?? "/account";
  if (LOCAL_PATH.test(next)) return next;
  const message = "must be a path on this hall, such as /board; leave it out to sign in";
  throw invalid("The address", [{ where: "next", message }]);
}

/** The batch whose page that is, if it is one. */
function batchNameIn(path: string): string | undefined {
  return BatchName.safeParse(/^\/batches\/[^/]+\/([^/?#]+)/.exec(path)?.[1]).data;
}

async function signInOf(ctx: Context<State>): Promise<SignInData> {
  return {
    batch: batchNameIn(nextOf(ctx.url)),
    link: await ctx.state.instance.owners.linkFor(ctx.params.token!),
    present: (await signedInOf(ctx))?.owner.name,
  };
}

const headers = { "cache-control": "no-store" };

export const handler = define.handlers<SignInData>({
  // Opening the link spends nothing, since chat programs open links to preview them.
  async GET(ctx) {
    const data = await signInOf(ctx);
    // A link that leads somewhere is opened again, long after it is spent.
    if (ctx.url.searchParams.has("next") && data.present) return redirect(nextOf(ctx.url));
    return { data, headers };
  },

  async POST(ctx) {
    await readForm(ctx);
    const next = nextOf(ctx.url);
    const ownerApi = ctx.state.instance.door("http", credentialsOf(ctx));
    try {
      const { secret } = await ownerApi.manage("owner.signIn", { invitation: ctx.params.token! });
      return redirect(next, setCookie(ctx, "session", secret));
    } catch (error) {
      if (!(error instanceof GuildError)) throw error;
      return {
        data: { ...await signInOf(ctx), refusal: `${error.message} ${error.next}` },
        status: ERRORS[error.code][0],
        headers: { ...headers, ...retryAfter(error) },
      };
    }
  },
});

export default define.page<typeof handler>(({ data }) => (
  <>
    <Head>
      <title>Sign in · Guildhall</title>
    </Head>
    <SignIn {...data} />
  </>
));
