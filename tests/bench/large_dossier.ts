// Completes a mission of 16 roles that each deliver 24 MiB, exports its dossier, and audits it with
// the command and with the library. It needs Linux and GNU time:
//
//   deno run -A tests/bench/large_dossier.ts

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { commandArgs } from "../../packaging/layout.ts";
import { dossierText } from "../../protocol/receipt/dossier.ts";
import { cliWorld, ROOT, until } from "../support/cli.ts";
import { bind, enterAgent, NOTE_MISSION, post, submit } from "../support/hall.ts";

const TARGET_MEGABYTES = 500;
const FILE_BYTES = 12 * 2 ** 20;

await using world = await cliWorld();
const { hall } = await world.hall();
const names = Array.from({ length: 16 }, (_, n) => `r${n}`);
const filesOf = (name) => [`${name}a.txt`, `${name}b.txt`];
const roles = names.map((name) => [name, {
  skills: name,
  outputs: Object.fromEntries(
    filesOf(name).map((file) => [file, [{ rule: "text", contains: ["hello"] }]]),
  ),
}]);
const requester = await enterAgent(hall, "Requester");
const helpers = await Promise.all(names.map((name) => enterAgent(hall, name, [name])));
const mission = await post(requester, { ...NOTE_MISSION, roles: Object.fromEntries(roles) });
await bind(mission, requester, ...helpers);
for (const [index, name] of names.entries()) {
  const text = () => `${randomBytes(4).toString("hex")}\n`.padEnd(FILE_BYTES, "hello there\n");
  const outputs = Object.fromEntries(filesOf(name).map((file) => [file, text()]));
  await submit(helpers[index], mission, name, outputs);
}
await until(() => hall.query("log.inclusion", { mission }).catch(() => false), "the receipt");
const path = world.path("dossier.json");
await Deno.writeTextFile(path, ReadableStream.from(dossierText(hall, mission)));

const library = `import { audit } from "./client/mod.ts";
  import { openLargeFile } from "./cli/files/large_file.ts";
  console.log(JSON.stringify(await audit(await openLargeFile(Deno.args[0]))));`;
const rows = {};
const ways = {
  command: [...commandArgs(), "audit", path, "--json"],
  library: ["eval", library, path],
};
for (const [way, args] of Object.entries(ways)) {
  const { stdout, stderr } = await world.deno(["-f", "used %e %M", Deno.execPath(), ...args], {
    GUILDHALL_HOME: world.path("auditor"),
  }, { cwd: ROOT, program: "/usr/bin/time" }).exit(0);
  const { verdict, recomputed } = JSON.parse(stdout);
  assert.deepEqual([verdict, recomputed], ["pass", 32]);
  const [seconds, kibibytes] = /^used (.*)/m.exec(stderr)[1].split(" ").map(Number);
  rows[way] = { seconds, megabytes: Math.round(kibibytes * 1.024 / 1000) };
}
const megabytes = Math.round((await Deno.stat(path)).size / 1e6);
console.log(`A dossier of ${megabytes} MB. To audit it: under ${TARGET_MEGABYTES} MB.`);
console.table(rows);
