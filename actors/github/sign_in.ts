import * as oauth from "oauth4webapi";
import * as z from "zod";
import { GuildError } from "../../protocol/errors.ts";
import type { GitHubSettings } from "./api.ts";
import { API_HEADERS, API_URL, baseAddress, exchange, type Reply, WEB_URL } from "./wire.ts";

const REPLY_BYTES = 64 * 1024;

const Profile = z.object({ id: z.int().min(1), login: z.string().regex(/^[\w-]{1,100}$/) });
const Refusal = z.object({ error: z.string() });

/** The refusals that only the operator can mend. */
const SETUP_FAULTS = [
  "incorrect_client_credentials",
  "redirect_uri_mismatch",
  "application_suspended",
];

/** Finds out which GitHub account a person holds, by OAuth with PKCE. It keeps no token. */
export class GitHubSignIn {
  /** Whether the operator has given an OAuth app. */
  readonly available: boolean;
  readonly #server: oauth.AuthorizationServer;
  readonly #client: oauth.Client;
  readonly #secret: string;
  readonly #profileUrl: string;

  constructor({ apiUrl = API_URL, webUrl = WEB_URL, clientId, clientSecret }: GitHubSettings) {
    const issuer = `${baseAddress(webUrl, "GitHub's web address")}/login/oauth`;
    this.available = Boolean(clientId && clientSecret);
    this.#server = {
      issuer,
      authorization_endpoint: `${issuer}/authorize`,
      token_endpoint: `${issuer}/access_token`,
    };
    this.#client = { client_id: clientId ?? "" };
    this.#secret = clientSecret ?? "";
    this.#profileUrl = `${baseAddress(apiUrl, "GitHub's API address")}/user`;
  }

  /** Where to send the browser, and what to keep for that browser alone until it comes back. */
  async begin(redirectUri: string): Promise<{ url: string; state: string; verifier: string }> {
    this.#expectAvailable();
    const state = oauth.generateRandomState();
    const verifier = oauth.generateRandomCodeVerifier();
    const query = new URLSearchParams({
      client_id: this.#client.client_id,
      redirect_uri: redirectUri,
      response_type: "code",
      state,
      code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
      code_challenge_method: "S256",
    });
    return { url: `${this.#server.authorization_endpoint}?${query}`, state, verifier };
  }

  /** The account behind a callback. A login can change hands; only `id` names the account. */
  async finish(
    callback: URL,
    redirectUri: string,
    pending: { state: string; verifier: string },
  ): Promise<{ id: number; login: string }> {
    this.#expectAvailable();
    const token = await this.#redeem(this.#grantIn(callback, pending.state), redirectUri, pending);
    const headers = { ...API_HEADERS, authorization: `Bearer ${token}` };
    const reply = await exchange(this.#profileUrl, { headers }, REPLY_BYTES);
    const profile = Profile.safeParse(answered(reply).json);
    if (!profile.success) throw noAnswer();
    return profile.data;
  }

  #grantIn(callback: URL, state: string): URLSearchParams {
    try {
      const grant = oauth.validateAuthResponse(this.#server, this.#client, callback, state);
      if (grant.getAll("code").length === 1 && grant.get("code")) return grant;
    } catch (error) {
      if (error instanceof oauth.AuthorizationResponseError) throw refused(error.error);
    }
    throw startAgain("This is not GitHub's answer to the sign-in that this browser began.");
  }

  async #redeem(
    grant: URLSearchParams,
    redirectUri: string,
    { verifier }: { verifier: string },
  ): Promise<string> {
    const [server, client] = [this.#server, this.#client];
    const secret = oauth.ClientSecretPost(this.#secret);
    try {
      const response = await oauth.authorizationCodeGrantRequest(
        server,
        client,
        secret,
        grant,
        redirectUri,
        verifier,
        // `baseAddress` has refused plain HTTP to anything but loopback.
        { [oauth.customFetch]: fetchToken, [oauth.allowInsecureRequests]: true },
      );
      return (await oauth.processAuthorizationCodeResponse(server, client, response)).access_token;
    } catch (error) {
      // The library's errors carry the reply, and so perhaps a token. None becomes a cause.
      throw error instanceof GuildError ? error : noAnswer();
    }
  }

  #expectAvailable(): void {
    if (this.available) return;
    throw new GuildError("not_found", "This hall has no sign-in with GitHub.", {
      next: "Ask the hall's operator for an invitation.",
    });
  }
}

/** GitHub sends its refusals as HTTP 200, which the library would take for a broken reply. */
async function fetchToken(url: string, init: RequestInit): Promise<Response> {
  const reply = await exchange(url, init, REPLY_BYTES);
  const refusal = Refusal.safeParse(reply?.json);
  if (refusal.success && reply!.status < 429) throw refused(refusal.data.error);
  return Response.json(answered(reply).json);
}

function answered(reply: Reply | undefined): Reply {
  if (reply?.status !== 200) throw noAnswer();
  return reply;
}

// The code may come from the address bar, so only ones that are known here are shown.
function refused(code: string): GuildError {
  if (code === "access_denied") return startAgain("The sign-in was declined at GitHub.");
  if (!SETUP_FAULTS.includes(code)) {
    return startAgain("GitHub refused the sign-in. Its code may be used up, or too old.");
  }
  return new GuildError("internal", `GitHub refused this hall's OAuth app: ${code}.`, {
    next: "Ask the hall's operator to check the app's id, secret and callback address.",
  });
}

function startAgain(message: string): GuildError {
  return new GuildError("invalid_input", message, { next: "Start the sign-in again." });
}

function noAnswer(): GuildError {
  return new GuildError("busy", "GitHub gave no usable answer.", {
    next: "Start the sign-in again in a minute.",
    retryAfterMs: 60_000,
  });
}
