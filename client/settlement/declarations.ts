import { GuildError } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { Posting } from "../../protocol/mission/posting_schema.ts";
import { formatPath, parse, parseJson } from "../../protocol/parse.ts";
import {
  Declaration,
  DECLARATION_PATH,
  declarationFault,
  Site,
} from "../../protocol/settlement/declaration.ts";
import { sameJson } from "../../protocol/trust/canonical.ts";
import { readBounded } from "../site/body.ts";

/** What a site serves as its declaration. It is bounded in size and time, and follows no redirect. */
export async function fetchDeclaration(
  site: string,
  get: (url: string, init: RequestInit & { signal: AbortSignal }) => Promise<Response> = fetch,
): Promise<unknown> {
  const url = parse(Site, site, "The site") + DECLARATION_PATH;
  const failure = (why: string): GuildError =>
    new GuildError("invalid_input", `Cannot fetch ${url}: ${why}.`, {
      where: site,
      next: "Check the site's address, and that it is running.",
    });
  let bytes: Uint8Array;
  try {
    const signal = AbortSignal.timeout(LIMITS.siteCallMs);
    const response = await get(url, { redirect: "manual", credentials: "omit", signal });
    if (response.status !== 200) {
      await response.body?.cancel();
      const redirects = response.type === "opaqueredirect" || response.headers.has("location");
      throw failure(redirects ? "it redirects" : `it answers ${response.status}`);
    }
    bytes = await readBounded(response, LIMITS.siteAnswerBytes);
  } catch (error) {
    if (!(error instanceof GuildError)) throw failure("it does not answer");
    throw error.code === "too_large"
      ? failure(`it is over ${LIMITS.siteAnswerBytes} bytes`)
      : error;
  }
  try {
    return parseJson(bytes, "The declaration");
  } catch {
    throw failure("it is not JSON");
  }
}

/** `given` as the declaration of `site`. Throws `invalid_input` if it cannot be relied on. */
export async function usableDeclaration(given: unknown, site: string): Promise<Declaration> {
  const read = Declaration.safeParse(given);
  const fault = read.success
    ? await declarationFault(read.data, site)
    : `it is malformed at ${formatPath(read.error.issues[0]!.path) || "its top"}`;
  if (!fault) return read.data!;
  throw new GuildError("invalid_input", `The declaration of ${site} is unusable, as ${fault}.`, {
    where: site,
    next: "Tell the site.",
  });
}

/** What a site declares now, at its own origin. */
export async function declaredAt(site: string): Promise<Declaration["payload"]> {
  return (await usableDeclaration(await fetchDeclaration(site), site)).payload;
}

/**
 * Throws unless each site answers, and still declares what the plan relies on. Found out before
 * the first call, this costs nothing. Found out after it, it leaves a step in doubt.
 */
export async function expectUnchanged({ settlement }: Posting): Promise<void> {
  await Promise.all(settlement!.declarations.map(async ({ payload: pinned }) => {
    const { site } = pinned;
    const used = settlement!.steps.filter((step) => step.site === site);
    const relied = (
      { key, mcp, actions }: Declaration["payload"],
    ): unknown => [
      key,
      mcp,
      used.map(({ action }) => Object.hasOwn(actions, action) && actions[action]),
    ];
    if (sameJson(relied(await declaredAt(site)), relied(pinned))) return;
    throw new GuildError("stale", `${site} no longer declares what the plan relies on.`, {
      where: site,
      next: "No action was called. Cancel the mission, and post its steps again.",
    });
  }));
}
