import { createHash } from "node:crypto";

export const APP = { clientId: "test-app", clientSecret: "test-app-secret" };
const CODE_MS = 10 * 60_000;

/** GitHub's two OAuth endpoints, for one app. */
export class OAuthServer {
  /** The account that is signed in at GitHub, `{ id, login }`. With none, the person declines. */
  visitor;
  /** Each token that was given out, with its account. */
  tokens = new Map();
  #codes = new Map();

  constructor(private now) {}

  authorize(url) {
    const query = Object.fromEntries(url.searchParams);
    if (query.client_id !== APP.clientId) return new Response("No such app", { status: 404 });
    if (query.code_challenge_method !== "S256" || query.code_challenge?.length !== 43) {
      return new Response("PKCE with S256 is required", { status: 400 });
    }
    const back = new URL(query.redirect_uri);
    if (this.visitor) {
      const code = crypto.randomUUID();
      this.#codes.set(code, { ...query, account: this.visitor, until: this.now() + CODE_MS });
      back.searchParams.set("code", code);
    } else back.searchParams.set("error", "access_denied");
    back.searchParams.set("state", query.state);
    return Response.redirect(back, 302);
  }

  /** Like GitHub, it refuses with HTTP 200, and answers in JSON only if asked to. */
  async redeem(request) {
    const form = Object.fromEntries(new URLSearchParams(await request.text()));
    const answer = this.#answer(form);
    if (request.headers.get("accept") === "application/json") return Response.json(answer);
    return new Response(new URLSearchParams(answer));
  }

  #answer({ client_id, client_secret, code, code_verifier = "", redirect_uri }) {
    if (client_id !== APP.clientId || client_secret !== APP.clientSecret) {
      return { error: "incorrect_client_credentials" };
    }
    const grant = this.#codes.get(code);
    this.#codes.delete(code);
    const challenge = createHash("sha256").update(code_verifier).digest("base64url");
    if (!grant || grant.until <= this.now() || grant.code_challenge !== challenge) {
      return { error: "bad_verification_code" };
    }
    if (grant.redirect_uri !== redirect_uri) return { error: "redirect_uri_mismatch" };
    const token = `token-${crypto.randomUUID()}`;
    this.tokens.set(token, grant.account);
    return { access_token: token, token_type: "bearer", scope: grant.scope ?? "" };
  }
}
