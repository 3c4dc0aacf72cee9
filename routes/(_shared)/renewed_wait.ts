import { GuildError, invalid } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { Hall } from "../../protocol/manifest/hall.ts";
import { RENEWALS_HEADER } from "../../protocol/manifest/openapi.ts";
import type { InputOf, OutputOf } from "../../protocol/manifest/operations.ts";
import { jsonResponse } from "../../web/compress.ts";
import { noteProgress } from "../../web/progress.ts";
import { streamOf } from "./http.ts";

type Query = InputOf<"agent.wait">;

/**
 * Answers `agent.wait`. One that ends with no news is renewed here as often as its header asks, each
 * time through the door's checks. Before each renewal goes a line feed, which JSON allows, so that
 * the client and the proxies see that the connection lives.
 */
export async function waitResponse(request: Request, hall: Hall, query: Query): Promise<Response> {
  const renewals = renewalsOf(request);
  const answer = await hall.query("agent.wait", query);
  if (renewals === 0 || answer.state !== query.unless) return jsonResponse(request, answer);
  const gone = new AbortController();
  async function* pieces(last: OutputOf<"agent.wait">): AsyncIterable<string> {
    try {
      for (let left = renewals; left > 0 && last.state === query.unless; left--) {
        yield "\n";
        if (gone.signal.aborted || request.signal.aborted) break;
        noteProgress(request);
        last = await hall.query("agent.wait", query, gone.signal);
      }
    } catch (error) {
      // The status is sent already. The client asks again, and gets the refusal then.
      if (!(error instanceof GuildError)) throw error;
    }
    yield JSON.stringify(last);
  }
  return new Response(streamOf(pieces(answer), () => gone.abort()), {
    headers: {
      "content-type": "application/json",
      "cache-control": "no-store, no-transform",
      "x-accel-buffering": "no",
    },
  });
}

function renewalsOf({ headers }: Request): number {
  const asked = headers.get(RENEWALS_HEADER) ?? "0";
  if (/^\d{1,6}$/.test(asked)) return Math.min(Number(asked), LIMITS.waitRenewals);
  const message = `must be a whole number, of which the hall grants ${LIMITS.waitRenewals} at most`;
  throw invalid("The request", [{ where: RENEWALS_HEADER, message }]);
}
