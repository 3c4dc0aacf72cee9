// Reads, scans and posts Django as it ships, a repository of about 7,000 files, and downloads it as
// a helper would. The hall and the command are real processes. It needs Linux, GNU time, git, tar
// and pip, or else the archive:
//
//   deno run -A tests/bench/large_folder.ts [django-5.2.7.tar.gz]

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import { Home } from "../../cli/home/home.ts";
import { layOutInputs } from "../../cli/work/inputs.ts";
import { commandArgs } from "../../packaging/layout.ts";
import { digestOf } from "../../protocol/trust/digest.ts";
import { cliWorld } from "../support/cli.ts";
import { NOTE_MISSION } from "../support/hall.ts";

const VERSION = "5.2.7";
const DIGEST = "sha256:e0f6f12e2551b1716a95a63a1366ca91bbcd7be059862c1b18f989b1da356cdd";
const TARGET = { seconds: 5, megabytes: 300 };

const time = ["/usr/bin/time", "-f", "used %e %U %S %M"];
await using world = await cliWorld();
await using timed = await cliWorld({ command: [...time, Deno.execPath(), ...commandArgs()] });
const run = (program: string, ...args: string[]): string =>
  execFileSync(program, args, { cwd: world.folder, encoding: "utf8" });

const archive = Deno.args[0] ? resolve(Deno.args[0]) : world.path(`django-${VERSION}.tar.gz`);
if (!Deno.args[0]) {
  run("pip", "download", "--no-deps", "--no-binary", "django", `django==${VERSION}`);
}
assert.equal(digestOf(await Deno.readFile(archive)), DIGEST);
run("tar", "--no-same-owner", "-xzf", archive);
const repository = `django-${VERSION}`;
run("git", "-C", repository, "init", "-q");
run("git", "-C", repository, "add", "-Af");
const count = run("git", "-C", repository, "ls-files", "-z").split("\0").length - 1;
// Every file is still scanned, on both sides: a waiver only lets its hits pass.
const scan = { allow: [{ path: "**", kinds: ["credential", "email", "phone", "hidden_text"] }] };
const mission = await world.write("mission.json", { ...NOTE_MISSION, inputs: [repository], scan });

const hall = await world.hall();
const requester = await world.join(hall, "Requester");

/** The hall's processor time so far, and the most memory that it has held. */
function hallUse(): { seconds: number; megabytes: number } {
  const read = (name: string): string => run("cat", `/proc/${hall.process.pid}/${name}`);
  const [user, system] = read("stat").split(") ")[1].split(" ").slice(11, 13).map(Number);
  const kibibytes = Number(/VmHWM:\s*(\d+)/.exec(read("status"))[1]);
  return { seconds: (user + system) / 100, megabytes: Math.round(kibibytes * 1.024 / 1000) };
}

const rows = {};
async function measure(what: string, ...args: string[]) {
  const before = hallUse();
  const user = timed.user("timed", { GUILDHALL_HOME: requester.home });
  const { json, stderr } = await user.spawn(...args, "--json").exit(0);
  const [seconds, inUser, inSystem, kibibytes] = /^used (.*)/m.exec(stderr)[1].split(" ").map(
    Number,
  );
  rows[what] = {
    seconds,
    "processor s": +(inUser + inSystem).toFixed(2),
    megabytes: Math.round(kibibytes * 1.024 / 1000),
    "hall's processor s": +(hallUse().seconds - before.seconds).toFixed(2),
    "hall's megabytes": hallUse().megabytes,
  };
  return { json, stderr };
}

const posted = await measure("read, scan and post", "post", mission);
assert.equal(posted.json.published[0].files, count);
assert.match(posted.stderr, /Read \d+ files.*Uploaded \d+ of/s);

const mirror = await (await new Home(requester.home).agentAt(hall.url, "http"))
  .mirror(posted.json.mission);
const job = { posting: await mirror.posting(), read: mirror.read, readMany: mirror.readMany };
const [start, before] = [performance.now(), hallUse()];
const trees = await layOutInputs(job, world.path("inputs"), { allowGit: [] }, AbortSignal.any([]));
rows["download and lay out"] = {
  seconds: +((performance.now() - start) / 1000).toFixed(2),
  "hall's processor s": +(hallUse().seconds - before.seconds).toFixed(2),
};
assert.equal(trees.get(repository).files.length, count);
run("diff", "-r", "-x", ".git", repository, `inputs/${repository}`);

console.log(`${count} files. To post: under ${TARGET.seconds} s and ${TARGET.megabytes} MB.`);
console.table(rows);
