import { base64 } from "@scure/base";
import * as z from "zod";
import { utf8 } from "../../protocol/text/decode.ts";
import { Pace } from "./pace.ts";
import { API_HEADERS, API_URL, baseAddress, exchange, type Reply } from "./wire.ts";

export interface GitHubSettings {
  /** Default: https://api.github.com */
  apiUrl?: string;
  /** Default: https://github.com */
  webUrl?: string;
  /** Reads pull requests. Without it the OAuth app's id and secret do, and without those, nobody. */
  token?: string;
  /** The OAuth app that people sign in with. */
  clientId?: string;
  clientSecret?: string;
}

/** A page of changed files carries their patches. */
const REPLY_BYTES = 16 * 1024 * 1024;
const REDIRECTS = 3;
const PAGE_ITEMS = 100;

const RateRefusal = z.object({ message: z.string().regex(/rate limit/i) });

/** GitHub gave no answer to go by. `refused` and `unreadable` will not pass by themselves. */
export class GitHubUnavailable extends Error {
  override readonly name = "GitHubUnavailable";

  constructor(readonly why: "rate_limit" | "outage" | "refused" | "unreadable", message: string) {
    super(message);
  }
}

/** Reads GitHub's REST API. Every method throws `GitHubUnavailable` when it learns nothing. */
export class GitHub {
  readonly pace: Pace;
  readonly #base: string;
  readonly #headers: Record<string, string>;
  readonly #closing = new AbortController();

  constructor(settings: GitHubSettings, now: () => number) {
    const { apiUrl = API_URL, token, clientId, clientSecret } = settings;
    this.pace = new Pace(now);
    this.#base = baseAddress(apiUrl, "GitHub's API address");
    this.#headers = { ...API_HEADERS };
    if (token) this.#headers.authorization = `Bearer ${token.trim()}`;
    else if (clientId && clientSecret) {
      this.#headers.authorization = `Basic ${base64.encode(utf8(`${clientId}:${clientSecret}`))}`;
    }
  }

  /** What is at `path`, or `undefined` if GitHub shows nothing there. */
  async get<T>(path: string, schema: z.ZodType<T>): Promise<T | undefined> {
    const reply = await this.#read(new URL(this.#base + path));
    return reply.status === 404 ? undefined : bodyOf(reply, path, schema);
  }

  /** The pages of a list, as many as would hold `mostItems`. The rest are left unread. */
  async pages<T>(path: string, schema: z.ZodType<T>, mostItems: number): Promise<T[]> {
    const pages: T[] = [];
    let url = new URL(this.#base + path);
    url.searchParams.set("per_page", `${PAGE_ITEMS}`);
    while (pages.length * PAGE_ITEMS < mostItems) {
      const reply = await this.#read(url);
      pages.push(bodyOf(reply, path, schema));
      const next = /<([^<>]*)>;\s*rel="next"/.exec(reply.headers.get("link") ?? "")?.[1];
      if (next === undefined) break;
      url = onward(url, next);
    }
    return pages;
  }

  /** Ends the requests that are under way, so that a slow GitHub does not hold up a stop. */
  close(): void {
    this.#closing.abort();
  }

  /** A repository that was renamed answers with a redirect. */
  async #read(url: URL): Promise<Reply> {
    for (let redirects = 0; redirects <= REDIRECTS; redirects++) {
      const reply = await this.#send(url);
      const location = reply.headers.get("location");
      if (![301, 302, 307, 308].includes(reply.status) || location === null) return reply;
      url = onward(url, location);
    }
    throw new GitHubUnavailable("unreadable", `GitHub keeps redirecting ${url.pathname}`);
  }

  async #send(url: URL): Promise<Reply> {
    if (this.pace.takeRequest()) {
      const init = { headers: this.#headers, signal: this.#closing.signal };
      const reply = await exchange(url, init, REPLY_BYTES);
      if (!reply) throw new GitHubUnavailable("outage", `GitHub did not answer ${url.pathname}`);
      const limited = isLimited(reply);
      this.pace.heed(reply.headers, limited);
      if (!limited) return reply;
    }
    throw new GitHubUnavailable("rate_limit", "GitHub's rate limit is reached");
  }
}

function isLimited({ status, headers, json }: Reply): boolean {
  if (status !== 403) return status === 429;
  return headers.has("retry-after") || headers.get("x-ratelimit-remaining") === "0" ||
    RateRefusal.safeParse(json).success;
}

/** Where a reply points, as long as the hall's credentials may go there. */
function onward(from: URL, reference: string): URL {
  const url = URL.parse(reference, from);
  if (url?.origin === from.origin) return url;
  throw new GitHubUnavailable("unreadable", `GitHub's reply to ${from.pathname} leads off its API`);
}

function bodyOf<T>({ status, json }: Reply, path: string, schema: z.ZodType<T>): T {
  if (status !== 200) {
    const cure = status === 401 || status === 403 ? "; check the hall's GitHub credentials" : "";
    const why = status >= 500 ? "outage" : "refused";
    throw new GitHubUnavailable(why, `GitHub answered ${path} with HTTP ${status}${cure}`);
  }
  const parsed = schema.safeParse(json);
  if (parsed.success) return parsed.data;
  throw new GitHubUnavailable("unreadable", `GitHub's reply to ${path} is malformed or too large`);
}
