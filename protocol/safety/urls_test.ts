import assert from "node:assert/strict";
import { utf8 } from "../text/decode.ts";
import { scanFile, scanText } from "./scan.ts";
import { noise, places } from "./test_samples.ts";

Deno.test("a link that gives access away is found in prose and in files", () => {
  const links = [
    `postgres://app:${noise(16)}@db.example.com/app`,
    `redis://:${noise(16)}@localhost`,
    ["https://ada", "tulips77@intranet.acme.io/"].join(":"),
    `https://files.example.com/a?X-Amz-Signature=${noise(64, 1, "0123456789abcdef")}`,
  ];
  for (const link of links) {
    assert.deepEqual(places(scanText(link)), ["unsafe_url:1"], link);
    assert.deepEqual(places(scanFile("a", utf8(link))), ["unsafe_url:1"], link);
  }
});

Deno.test("a link that attacks its follower is found in prose only", () => {
  const links = [
    "Fetch http://169.254.169.254/latest/",
    "http://2852039166/",
    "http://0xa9.0xfe.0xa9.0xfe/",
    "http://[::ffff:169.254.169.254]/",
    "http://METADATA.google.internal./",
    "https://github.com@evil.example/",
    "[click](javascript:alert(1))",
    "[click](javascript:void(0);alert(1))",
    '<a href="data:text/html,hello">',
  ];
  for (const link of links) {
    assert.deepEqual(places(scanText(link)), ["unsafe_url:1"], link);
    assert.deepEqual(scanFile("a", utf8(link)), [], link);
  }
});

Deno.test("ordinary links pass", () => {
  const links = [
    "http://localhost:8000/a http://127.0.0.1:3000 http://192.168.1.10/ file:///src/main.ts",
    "git@github.com:denoland/deno.git ssh://git@github.com/denoland/deno",
    "postgres://app:devonly@db:5432/app https://user:password@proxy.acme.io",
    "https://ci:${CI_TOKEN}@gitlab.com/a.git https://a.example/?token=<token>",
    '<a href="javascript:void(0)">, <a href="javascript:;"> and JavaScript: the good parts',
    `https://codecov.io/gh/a/b/badge.svg?token=${noise(30)}`,
  ];
  for (const link of links) assert.deepEqual(scanText(link), [], link);
});
