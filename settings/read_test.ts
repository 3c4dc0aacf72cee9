import assert from "node:assert/strict";
import { jwkOf } from "../protocol/trust/jwk.ts";
import { readSettings } from "./read.ts";
import { SETTINGS } from "./table.ts";

const read = (variables, flags = {}, onPlatform = false) =>
  readSettings({ variables, flags, onPlatform }, ["post.guest", "post.agent"]);

function problems(...sources) {
  try {
    read(...sources);
  } catch (error) {
    return error.problems.map(({ where, message }) => `${where}: ${message}`).join("\n");
  }
  return "";
}

Deno.test("a flag beats its variable, which beats the default unless it is empty", () => {
  const variables = {
    PORT: "1",
    GUILDHALL_PROXIES: "2",
    GUILDHALL_PRIVATE: "ON",
    GUILDHALL_WEBMCP: "on",
    GUILDHALL_LOG_LEVEL: "",
    GUILDHALL_QUOTAS: "post.guest=1, post.agent=2",
  };
  const chosen = read(variables, { port: "0", webmcp: false, quota: ["post.guest=0"] });
  assert.deepEqual(
    [chosen.port, chosen.proxies, chosen.private, chosen.webmcp, chosen.logLevel, chosen.quota],
    [0, 2, true, false, "info", { "post.guest": 0, "post.agent": 2 }],
  );
});

Deno.test("a bad value is refused by the name that it was given under, and never repeated", () => {
  for (const [name, { variable, flag }] of Object.entries(SETTINGS)) {
    const value = "ftp://user:hunter2@a b\0";
    const refusal = problems({ [variable]: value });
    assert.match(refusal, new RegExp(`^${variable}: must be \\w`));
    assert.doesNotMatch(refusal, /hunter2/);
    if (flag) assert.ok(problems({}, { [name]: value }).startsWith(`${flag.split(" ")[0]}: must`));
  }
  assert.match(problems({ GUILDHALL_QUOTAS: "post.gest=1" }), /did you mean "post.guest"/);
  assert.match(problems({ GUILDHALL_GITHUB_URL: "http://github.example" }), /https/);
  assert.match(problems({ GUILDHALL_METRICS_TOKEN: "short" }), /24 to/);
});

Deno.test("a public address with a path is refused, since the hall cannot be served under one", () => {
  for (const text of ["https://example.com/hall", "example.com/?hall", "example.com#hall"]) {
    assert.match(problems({}, { publicUrl: text }), /^--public-url: must be .* no path/);
  }
  const origins = ["https://example.com/", "example.com:81"]
    .map((publicUrl) => read({}, { publicUrl }).publicUrl.origin);
  assert.deepEqual(origins, ["https://example.com", "http://example.com:81"]);
});

Deno.test("a slip in a variable's name is refused, and other names are left alone", () => {
  for (
    const [slip, meant] of Object.entries({
      GUILDHALL_PRIVAT: "GUILDHALL_PRIVATE",
      guildhall_private: "GUILDHALL_PRIVATE",
      GUILDHALL_QUOTA: "GUILDHALL_QUOTAS",
      GUILDHALL_PORT: "PORT",
      GUILDHALL_GITHUB_CLIENTSECRET: "GUILDHALL_GITHUB_CLIENT_SECRET",
    })
  ) assert.equal(problems({ [slip]: "x" }), `${slip}: is not a setting; did you mean ${meant}?`);
  const others = "HOME START_IN ROLE MISSION ATTEMPT FOLDER NETWORK ENV CWD PWD URL NO_SKIP";
  assert.equal(
    problems(Object.fromEntries(others.split(" ").map((n) => [`GUILDHALL_${n}`, "x"]))),
    "",
  );
  assert.equal(problems({ GUILDHALL_PORT: "tcp://10.0.0.1:80", GUILDHALL_SERVICE_HOST: "x" }), "");
});

Deno.test("settings that cannot hold together are refused, all at once", () => {
  const refusal = problems(
    { GUILDHALL_GITHUB_CLIENT_SECRET: "hunter2", GUILDHALL_REFERENCE: "on", GUILDHALL_WEBMCP: "0" },
    { private: true, webmcpToken: "abc" },
  );
  assert.match(refusal, /^GUILDHALL_GITHUB_CLIENT_ID: is not set, though .*SECRET is/m);
  assert.match(refusal, /^GUILDHALL_REFERENCE: contradicts --private/m);
  assert.match(refusal, /^--webmcp-token: .* GUILDHALL_WEBMCP/m);
  assert.doesNotMatch(refusal, /hunter2/);
  assert.match(problems({ GUILDHALL_GITHUB_CLIENT_ID: "a" }), /^\w+SECRET: is not set/);
});

Deno.test("only a private hall may scan less", () => {
  assert.match(problems({}, { scan: "off" }), /^--scan: is only for a private hall.*--private/);
  assert.match(problems({ GUILDHALL_SCAN: "secrets" }), /^GUILDHALL_SCAN: is only for a private/);
  assert.equal(read({}, { private: true, scan: "off" }).scan, "off");
  assert.equal(read({}, { scan: "full" }).scan, "full");
});

Deno.test("on a platform the key is needed, a folder is refused, and an idle hall sweeps less", async () => {
  assert.match(problems({ GUILDHALL_DATA: "d" }, {}, true), /^GUILDHALL_KEY: .*\nGUILDHALL_DATA: /);
  const seed = new Uint8Array(32).fill(7);
  const chosen = read({ GUILDHALL_KEY: `${await jwkOf(seed)}\n` }, {}, true);
  assert.deepEqual([chosen.key, chosen.idleSweepMs, read({}).idleSweepMs], [seed, 5000, 200]);
});
