import assert from "node:assert/strict";
import { credentialsOf } from "./sign_in.ts";

const PEER = "192.0.2.9";

function addressOf(proxies, forwarded, hostname = PEER) {
  const headers = forwarded === undefined ? {} : { "x-forwarded-for": forwarded };
  const req = new Request("http://localhost/", { headers });
  return credentialsOf({ req, info: { remoteAddr: { hostname } }, state: { proxies } }).address;
}

Deno.test("only what the trusted proxies added to X-Forwarded-For counts", () => {
  const header = "198.51.100.1, 198.51.100.2,198.51.100.3";
  assert.deepEqual(
    [0, 1, 2, 3, 4].map((proxies) => addressOf(proxies, header)),
    [PEER, "198.51.100.3", "198.51.100.2", "198.51.100.1", PEER],
  );
  for (const unreadable of [undefined, "", "unknown", "1::2::3", "::1]/x", "1.2.3"]) {
    assert.equal(addressOf(1, unreadable), PEER, unreadable);
  }
});

Deno.test("an address is the same however it is written, and IPv6 counts by its /64", () => {
  const forms = {
    "198.51.100.7": [
      "198.51.100.7:443",
      "::ffff:198.51.100.7",
      "::FFFF:c633:6407",
      "[::ffff:198.51.100.7]:443",
    ],
    "2001:db8:0:1": ["2001:db8:0:1::5", "[2001:DB8:0000:1:a:b:c:d]:443", "2001:db8::1:0:0:0:1"],
    "fe80:0:0:0": ["fe80::1%eth0"],
  };
  for (const [expected, written] of Object.entries(forms)) {
    for (const each of written) assert.equal(addressOf(1, each), expected, each);
  }
  assert.equal(addressOf(0, undefined, "::ffff:192.0.2.9"), PEER);
});
