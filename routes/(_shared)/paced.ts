import { GuildError } from "../../protocol/errors.ts";
import type { Hold, Peer } from "./memory_budget.ts";

const SLICE_BYTES = 64 * 1024;

/**
 * `response`, with its body handed to the connection a slice at a time. The server would otherwise
 * take it whole, and keep it for a reader that never reads, where nothing counts it or can drop it.
 * Each piece of the body gives its size back to `hold` once it is sent.
 */
export function paced(response: Response, hold: Hold): Response {
  const source = response.body!.getReader();
  let controller: ReadableStreamDefaultController<Uint8Array>;
  let peer: Peer;
  let piece: Uint8Array | undefined;
  let sent = 0;
  let isOver = false;

  function end(): void {
    [piece, isOver] = [undefined, true];
    peer[Symbol.dispose]();
    source.cancel().catch(() => {});
  }

  function breakOff(error: unknown): void {
    if (isOver) return;
    end();
    // The server logs a body's error. A stated length shows the reader the break without one.
    if (!(error instanceof GuildError)) controller.error(error);
    else if (response.headers.has("content-length")) controller.close();
    else controller.error(`A download broke off. ${error.message}`);
  }

  async function send(): Promise<void> {
    const whole = piece ?? (await source.read()).value;
    if (isOver) return;
    if (!whole) {
      end();
      return controller.close();
    }
    // A view would keep the whole piece alive.
    const slice = whole.slice(sent, sent + SLICE_BYTES);
    controller.enqueue(slice);
    peer.moved(slice.length);
    [piece, sent] = [whole, sent + slice.length];
    if (sent < whole.length) return;
    hold.give(whole.length);
    [piece, sent] = [undefined, 0];
  }

  const body = new ReadableStream<Uint8Array>({
    start(given): void {
      controller = given;
      peer = hold.waitForPeer(breakOff);
    },
    pull: () => send().catch(breakOff),
    cancel: end,
  }, { highWaterMark: 0 });
  return new Response(body, response);
}
