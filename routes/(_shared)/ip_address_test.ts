import assert from "node:assert/strict";
import { isLoopback, subscriberOf } from "./ip_address.ts";

Deno.test("a host is loopback only if it can mean nothing else", () => {
  const own = "localhost a.localhost 127.0.0.1 127.9.9.9 ::1 [::1] 0:0:0:0:0:0:0:1".split(" ");
  assert.deepEqual(own.filter(isLoopback), own);
  const others = "0.0.0.0 :: 127.0.0.1.example.com 127.0.0.256 notlocalhost 128.0.0.1".split(" ");
  assert.deepEqual(others.filter(isLoopback), []);
});

Deno.test("a subscriber has one spelling, which stored quotas rely on", () => {
  for (const address of ["192.0.2.1", "192.0.2.1:80", "::ffff:192.0.2.1", "[::FFFF:c000:201]:80"]) {
    assert.equal(subscriberOf(address), "192.0.2.1", address);
  }
  for (const address of ["2001:db8::1", "[2001:0DB8:0:0:1::]:443", "2001:db8::2%br-0"]) {
    assert.equal(subscriberOf(address), "2001:db8:0:0", address);
  }
  for (const address of ["", "unknown", "80", "999.0.0.1", "1::2::3"]) {
    assert.equal(subscriberOf(address), undefined, address);
  }
});
