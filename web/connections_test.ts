import assert from "node:assert/strict";
import { BoundedServer } from "./connections.ts";
import { noteProgress } from "./progress.ts";

Deno.test("at the bound, a slow request gives up its place before an older one that progresses", async () => {
  const over = Promise.withResolvers<void>();
  let arrived = Promise.withResolvers<Request>();
  const server = new BoundedServer(
    Deno.listen({ hostname: "127.0.0.1", port: 0 }),
    async (request) => {
      arrived.resolve(request);
      await over.promise;
      return new Response("done", { headers: { connection: "close" } });
    },
    { most: 2, idleMs: 600_000, refusal: new Uint8Array(), report: assert.ifError },
  );
  const answers: Promise<string>[] = [];
  const open = (): Promise<Request> => {
    arrived = Promise.withResolvers();
    const url = `http://127.0.0.1:${server.addr.port}`;
    answers.push(fetch(url).then((response) => response.text()).catch(() => "cut"));
    return arrived.promise;
  };
  const now = performance.now;
  try {
    noteProgress(await open());
    await open();
    performance.now = () => now.call(performance) + 61_000;
    await open();
    over.resolve();
    assert.deepEqual(await Promise.all(answers), ["done", "cut", "done"]);
  } finally {
    performance.now = now;
    await server.shutdown();
  }
});
