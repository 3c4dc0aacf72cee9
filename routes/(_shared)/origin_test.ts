import assert from "node:assert/strict";
import { expectOwnOrigin } from "./origin.ts";

const state = { loopback: true, publicUrl: new URL("https://hall.example") };
const write = (url, origin) =>
  expectOwnOrigin(new Request(url, { method: "POST", headers: { origin } }), new URL(url), state);

Deno.test("behind HTTPS, the hall's name over plain HTTP is a foreign origin", () => {
  write("http://hall.example/account", "https://hall.example");
  write("http://127.0.0.1:8000/account", "http://127.0.0.1:8000");
  assert.throws(() => write("http://hall.example/account", "http://hall.example"), {
    where: "Origin",
  });
});

Deno.test("a loopback hall answers to no other name", () => {
  assert.throws(() => write("http://other.example/", "http://other.example"), { where: "Host" });
});
