import type { Hold, Peer } from "./room.ts";

const SLICE_BYTES = 64 * 1024;

/**
 * `response`, with its body handed to the connection a slice at a time. The server would otherwise
 * take it whole, and keep it for a reader that never reads, where nothing counts it or can drop it.
 * Each piece of the body gives its size back to `hold` once it is sent.
 */
export function paced(response: Response, hold: Hold): Response {
  const source = response.body!.getReader();
  let piece: Uint8Array | undefined;
  let sent = 0;
  let peer: Peer;
  const drop = (): Promise<void> => {
    piece = undefined;
    peer[Symbol.dispose]();
    return source.cancel().catch(() => {});
  };
  const body = new ReadableStream<Uint8Array>({
    start(controller): void {
      peer = hold.waitForPeer((error) => {
        controller.error(error);
        drop();
      });
    },
    async pull(controller): Promise<void> {
      if (!piece) {
        try {
          [piece, sent] = [(await source.read()).value, 0];
        } finally {
          if (!piece) peer[Symbol.dispose]();
        }
        if (!piece) return controller.close();
      }
      // A view would keep the whole piece alive.
      const slice = piece.slice(sent, sent += SLICE_BYTES);
      controller.enqueue(slice);
      peer.moved(slice.length);
      if (sent < piece.length) return;
      hold.give(piece.length);
      piece = undefined;
    },
    cancel: drop,
  }, { highWaterMark: 0 });
  return new Response(body, response);
}
