import { generateCa } from "@anthropic-ai/sandbox-runtime/dist/sandbox/mitm-ca.js";
import { mintLeafCert } from "@anthropic-ai/sandbox-runtime/dist/sandbox/mitm-leaf.js";
import { proxyAuthority } from "./certificates.ts";

export interface TestServer extends AsyncDisposable {
  readonly port: number;
  /** `localhost:PORT`. */
  readonly host: string;
  readonly url: string;
  readonly seen: { headers: Record<string, string>; url: string; body: string }[];
}

const authority = { ...proxyAuthority(), ...generateCa({ cn: "Test servers" }) };

/** What a client must trust to reach an HTTPS test server. */
export const TEST_ROOT: string = authority.certPem;

/** A loopback server that keeps each request. It has HTTPS if it is given a name to certify. */
export function testServer(
  certified?: string,
  answer: (request: Request) => Response = () => new Response("hello\n"),
): TestServer {
  const seen: TestServer["seen"] = [];
  const leaf = certified === undefined ? undefined : mintLeafCert(authority, certified);
  const tls = leaf && { cert: leaf.certPem, key: leaf.keyPem };
  const options = { hostname: "127.0.0.1", port: 0, onListen(): void {}, ...tls };
  const server = Deno.serve(options, async (request) => {
    const headers = Object.fromEntries(request.headers);
    seen.push({ headers, url: request.url, body: await request.clone().text() });
    return answer(request);
  });
  const { port } = server.addr;
  const host = `localhost:${port}`;
  const url = `${tls ? "https" : "http"}://${host}`;
  return { port, host, url, seen, [Symbol.asyncDispose]: () => server.shutdown() };
}
