// The servers that the manual's examples talk to, each on a free port.
import { EXAMPLES } from "../../fixtures/sites/examples.ts";
import { serveExample } from "../../fixtures/sites/serve.ts";

const HALL_IN_EXAMPLES = "http://127.0.0.1:8000";

/**
 * Starts those whose addresses are in `examples`, the text of the page's blocks. It is for
 * `await using`, and its `addressed` gives a text with their real addresses.
 */
export async function serversFor(page, examples, world) {
  await using running = new AsyncDisposableStack();
  const addresses = new Map();
  if (examples.includes(HALL_IN_EXAMPLES)) {
    // host.md goes on from the `serve` that it opens with.
    const serving = page === "host" ? { data: world.path("clone/hall"), flags: ["--private"] } : {};
    addresses.set(HALL_IN_EXAMPLES, (await world.hall(serving)).url);
  }
  for (const example of Object.values(EXAMPLES)) {
    const usual = `http://127.0.0.1:${example.port}`;
    if (!examples.includes(usual)) continue;
    addresses.set(usual, running.use(await serveExample(example, { port: 0 })).origin);
  }
  const addressed = (text) =>
    text.replace(/http:\/\/127\.0\.0\.1:\d+/g, (usual) => addresses.get(usual) ?? usual);
  return Object.assign(running.move(), { addressed });
}
