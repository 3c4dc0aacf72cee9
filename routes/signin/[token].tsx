import { Gate } from "../../components/gate.tsx";
import { Head } from "../../web/head.ts";
import { define } from "../(_shared)/define.ts";
import { credentialsOf, readForm, redirect, setCookie } from "../(_shared)/sign_in.ts";

export const handler = define.handlers({
  // Opening the link spends nothing, since chat programs open links to preview them.
  GET: () => ({ data: undefined, headers: { "cache-control": "no-store" } }),

  async POST(ctx) {
    await readForm(ctx);
    const ownerApi = ctx.state.instance.door("http", credentialsOf(ctx));
    const { secret } = await ownerApi.manage("owner.signIn", { invitation: ctx.params.token! });
    return redirect("/account", setCookie(ctx, "session", secret));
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
