import { queryOf } from "../../../../(_shared)/client_version.ts";
import type { Hall } from "../../../../../protocol/manifest/hall.ts";
import { STREAMS } from "../../../../../protocol/manifest/openapi.ts";
import { GuildError } from "../../../../../protocol/errors.ts";
import { parse } from "../../../../../protocol/parse.ts";
import { define } from "../../../../(_shared)/define.ts";
import { streamOf } from "../../../../(_shared)/http.ts";

/** A quiet stream gets a comment this often, so that proxies keep it open. */
const KEEP_ALIVE_MS = 20_000;

export const handler = define.handlers({
  async GET({ req, url, params, state: { hall } }) {
    const last = req.headers.get("last-event-id");
    const given = { ...queryOf(url), ...params };
    const input = last ? { ...given, from: /^\d+$/.test(last) ? Number(last) + 1 : last } : given;
    const { mission, from } = parse(STREAMS["mission.stream"].input, input, "The request");

    // 204 is how a browser is told not to connect again.
    const { events } = await hall.query("mission.events", {
      mission,
      from: Math.max(from - 1, 0),
      limit: 1,
    });
    if (from > 0 && !events[0]) {
      throw new GuildError("unknown_ancestor", `The mission has no event ${from - 1}.`, {
        where: "from",
        next: "Read its events from the start. The hall may have been restored from a backup.",
      });
    }
    if (from > 0 && events[0]?.facts.at(-1)?.type === "closed") {
      return new Response(null, { status: 204 });
    }

    // A watch that is over before it begins, so that a full quota is refused with its status.
    await Array.fromAsync(hall.watch(mission, Infinity, AbortSignal.abort()));

    const gone = new AbortController();
    return new Response(streamOf(messages(hall, mission, from, gone.signal), () => gone.abort()), {
      headers: {
        "content-type": "text/event-stream",
        "cache-control": "no-store",
        "x-accel-buffering": "no",
      },
    });
  },
});

async function* messages(
  hall: Hall,
  mission: string,
  from: number,
  gone: AbortSignal,
): AsyncIterable<string> {
  yield "retry: 1000\n\n";
  for (let quiet = true; quiet && !gone.aborted;) {
    const round = new AbortController();
    const limit = setTimeout(() => round.abort(), KEEP_ALIVE_MS);
    try {
      for await (const event of hall.watch(mission, from, AbortSignal.any([gone, round.signal]))) {
        from = event.seq + 1;
        yield `id: ${event.seq}\ndata: ${JSON.stringify(event)}\n\n`;
      }
    } catch (error) {
      // The status is sent already. The reader connects again, and gets the refusal then.
      if (error instanceof GuildError) return;
      throw error;
    } finally {
      clearTimeout(limit);
    }
    if ((quiet = round.signal.aborted)) yield ":\n\n";
  }
}
