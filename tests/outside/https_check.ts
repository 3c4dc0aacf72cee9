// Runs the recipe in docs/host.md, with the real nginx, on loopback:
// deno run -A tests/outside/https_check.ts
import assert from "node:assert/strict";
import { cliWorld, until } from "../support/cli.ts";
import { NOTE_MISSION } from "../support/hall.ts";
import { httpsSite, recipeBlock } from "./https_site.ts";

await using world = await cliWorld();
const site = httpsSite(world);
const { origin, authority } = site;

const user = (name) => world.user(name, { DENO_CERT: authority, NO_PROXY: "localhost" });
const [operator, alice, bob] = ["operator", "alice", "bob"].map(user);
const [, ...serve] = recipeBlock("console", {
  "--port 8000": "--port 0",
  "/var/lib/guildhall": "hall",
  "https://hall.example": origin,
}).split(" ");
const hall = operator.spawn(...serve, "--quota", "account.address=20", "--json");
await hall.line(/^\}$/m);
const { url, operatorLink } = JSON.parse(hall.stdout);

await using nginx = await site.proxyTo(url);
const { visit } = nginx;
async function statusOf(path, init) {
  const response = await visit(path, init);
  await response.text();
  return response.status;
}

await operator.ok("signin", operatorLink);
for (const [name, owner] of Object.entries({ alice, bob })) {
  await owner.ok("signin", (await operator.ok("invite", name)).link);
  const { code } = await owner.ok("pair");
  await owner.ok("join", "--hall", origin, "--name", name, "--skills", "writing", "--code", code);
}

const { link } = await alice.ok("account", "--link");
const signedIn = await visit(link, { method: "POST", headers: { origin }, body: "" });
const [cookie, ...flags] = signedIn.headers.get("set-cookie").split("; ");
assert.ok(cookie.startsWith("__Host-") && flags.includes("Secure"));
assert.deepEqual([await statusOf("/"), await statusOf("/", { headers: { cookie } })], [403, 200]);

// As large as a file may be, and so far over nginx's own limit.
await world.write("large.txt", "a line of words\n".repeat(2 ** 20));
const file = await world.write("mission.json", { ...NOTE_MISSION, inputs: ["large.txt"] });
const { mission } = await alice.ok("post", file);

const address = `/api/v1/missions/${mission}/stream`;
assert.equal(await statusOf(address), 403);
const stream = await visit(address, { headers: { cookie } });
let streamed = "";
const streaming = (async () => {
  for await (const text of stream.body.pipeThrough(new TextDecoderStream())) streamed += text;
})();
await until(() => streamed.includes('"posted"'), "the first event, while the stream is open");

const run = "echo hello > outputs/note.md";
const [{ outcome }] = await Promise.all([
  alice.ok("follow", mission, "--out", "out"),
  bob.ok("work", "--run", run, "--from", "alice", "--once", "--no-sandbox"),
]);
assert.equal(outcome, "completed");
await streaming;
assert.match(streamed, /"type":"closed"/);
const dossier = await world.write("dossier.json", await alice.ok("export", mission));
assert.equal((await alice.ok("audit", dossier)).verdict, "pass");

// A caller who names a new address each time still runs out, while other addresses do not.
const knock = (base, forwarded) =>
  statusOf(`${base}/api/v1/owner/sign-in`, {
    method: "POST",
    headers: { "x-forwarded-for": forwarded },
    body: JSON.stringify({ invitation: "wrong" }),
  });
const statuses = [];
for (let n = 1; n <= 25; n++) statuses.push(await knock(origin, `198.51.100.${n}`));
assert.ok(statuses.includes(429), "a spoofed X-Forwarded-For was believed");
assert.equal(await knock(url, "198.51.100.99"), 401, "the proxy's X-Forwarded-For was ignored");

console.log("A private hall completed a mission behind nginx, with the recipe as written.");
