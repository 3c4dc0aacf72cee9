import { fetchDeclaration } from "../settlement/declarations.ts";

const READER_PATH = "/webmcp/reader.js";

/** What a site serves as its declaration, read by a worker that may fetch nothing else. */
export async function readDeclaration(site: string): Promise<unknown> {
  let worker: Worker | undefined;
  try {
    return await fetchDeclaration(site, (_, { signal }) => {
      worker = new Worker(`${READER_PATH}?${new URLSearchParams({ site })}`);
      return responseFrom(worker, signal);
    });
  } finally {
    worker?.terminate();
  }
}

/** The worker sends a status, and then each result of reading the body. */
function responseFrom(worker: Worker, signal: AbortSignal): Promise<Response> {
  return new Promise((resolve, reject) => {
    const body = new ReadableStream<Uint8Array>({
      start(controller): void {
        const fail = (event: Event): void => {
          event.preventDefault();
          controller.error(event);
          reject(event);
        };
        worker.onerror = signal.onabort = fail;
        worker.onmessage = ({ data: { status, done, value } }) => {
          if (status) resolve(new Response(status === 200 ? body : null, { status }));
          else if (done) controller.close();
          else controller.enqueue(value);
        };
      },
      cancel: () => void (worker.onmessage = null),
    });
  });
}
