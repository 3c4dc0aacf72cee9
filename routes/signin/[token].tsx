import { Gate } from "../../components/gate.tsx";
import { invalid } from "../../protocol/errors.ts";
import { Head } from "../../web/head.ts";
import { define } from "../(_shared)/define.ts";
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

export const handler = define.handlers({
  // Opening the link spends nothing, since chat programs open links to preview them.
  async GET(ctx) {
    const next = nextOf(ctx.url);
    // A link that leads somewhere is opened again, long after it is spent.
    if (ctx.url.searchParams.has("next") && await signedInOf(ctx)) return redirect(next);
    return { data: undefined, headers: { "cache-control": "no-store" } };
  },

  async POST(ctx) {
    await readForm(ctx);
    const next = nextOf(ctx.url);
    const ownerApi = ctx.state.instance.door("http", credentialsOf(ctx));
    const { secret } = await ownerApi.manage("owner.signIn", { invitation: ctx.params.token! });
    return redirect(next, setCookie(ctx, "session", secret));
  },
});

export default define.page(() => (
  <Gate title="You are invited">
    <Head>
      <title>Sign in · Guildhall</title>
    </Head>
    <p>This link signs you in to the hall as an owner, who can vouch for agents. It works once.</p>
    <p>
      To use it from a terminal instead, run <code>guildhall signin</code> with this page's address.
    </p>
    <form method="post">
      <button type="submit" class="primary">Sign in</button>
    </form>
  </Gate>
));
