import assert from "node:assert/strict";
import { join } from "node:path";
import { until } from "../../tests/support/cli.ts";
import { gate } from "../../tests/support/helpers.ts";
import { scratch } from "../work/scratch.ts";
import { LOG_LIMITS } from "./log_files.ts";
import { lastActivity, LogReader } from "./read_logs.ts";
import { ReadableLines } from "./readable_lines.ts";
import { RunLogs } from "./run_logs.ts";

const [MISSION, OTHER] = ["a".repeat(20), "b".repeat(20)];

async function world(limits = {}) {
  const folder = await scratch();
  const path = join(folder.path, "logs");
  const reports = [];
  const logs = new RunLogs(path, (line) => reports.push(line), { ...LOG_LIMITS, ...limits });
  return {
    ...{ path, reports, root: folder.path },
    run: (command, { env, ...subject } = {}) =>
      logs.run(
        { mission: MISSION, role: "writer", kind: "work", attempt: 1, ...subject },
        { kind: "none", env },
        { command, folder: folder.path, network: false },
      ),
    read: (mission = MISSION) => new LogReader(path, mission).read(),
    [Symbol.asyncDispose]: () => folder[Symbol.asyncDispose](),
  };
}

Deno.test("each run is kept with its heading, plain and private, however it ends", async () => {
  await using w = await world();
  await w.run(`printf '\\033[31mred\\033[0m\\n10%%\\r100%%\\nno line feed'`);
  await w.run("echo broken >&2; exit 3");
  await w.run("true", { attempt: 2 });
  const runs = await w.read();
  assert.deepEqual(runs.map((run) => [run.attempt, run.try, run.ended, run.code, run.output]), [
    [1, 1, "exit", 0, "red\n100%\nno line feed\n"],
    [1, 2, "exit", 3, "broken\n"],
    [2, 1, "exit", 0, ""],
  ]);
  const paths = [w.path, ...["", "0.log", "run.json"].map((name) => join(runs[0].path, name))];
  assert.deepEqual(paths.map((path) => Deno.statSync(path).mode & 0o777), [
    0o700,
    0o700,
    0o600,
    0o600,
  ]);
  assert.match(w.reports[0], new RegExp(`guildhall logs ${MISSION} -f`));
});

Deno.test("secrets are withheld, also when they come in pieces or inside JSON", async () => {
  await using w = await world();
  const env = { PLAIN: 'correct "horse" battery' };
  const token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6";
  const key = ["BEGIN", "END"].map((word) => `-----${word} PRIVATE KEY-----`).join("\\nMIIbody\\n");
  await w.run(`echo "is $PLAIN"; echo ${token}; printf -- '${key}\\nafter\\n'`, { env });
  assert.deepEqual((await w.read())[0].output.split("\n"), [
    "is (PLAIN is withheld)",
    "(a line is withheld: it holds a credential)",
    "(a private key is withheld)",
    "after",
    "",
  ]);

  const lines = new ReadableLines(new Map([["sécret-value", "(X)"]]), ({ say }) => say && [say]);
  const text = '{"say":"a s\\u00e9cret-value"}\n{"other":1}\n{broken\nsécret-\x1b[0mvalue\n';
  assert.deepEqual([...text].flatMap((each) => lines.add(each)), [
    "a (X)",
    '{"other":1}',
    "{broken",
    "(X)",
  ]);
  const [long] = lines.add(
    `${"x ".repeat(LOG_LIMITS.lineCharacters / 2 - 4)}sécret-value and more\n`,
  );
  assert.ok(long.length <= LOG_LIMITS.lineCharacters + 1 && !long.includes("sécret"));
});

Deno.test("a long run keeps its start and its end, and says that the middle is gone", async () => {
  await using w = await world({ partBytes: 100 });
  await w.run("seq 1 1000");
  const [{ output }] = await w.read();
  assert.match(output, /^1\n2\n[\d\n]+\(… the middle .*\)\n[\d\n]+999\n1000\n$/);
  assert.ok(output.length < 400);
});

Deno.test("the oldest runs make room, in a mission and in all", async () => {
  await using w = await world({ leastRunBytes: 10, missionBytes: 20, allBytes: 30 });
  for (const word of ["one", "two", "three"]) await w.run(`echo ${word}`);
  assert.deepEqual((await w.read()).map((run) => [run.try, run.output]), [[2, "two\n"], [
    3,
    "three\n",
  ]]);
  assert.ok(new LogReader(w.path, MISSION).isTrimmed);
  for (const mission of [OTHER, OTHER, "c".repeat(20)]) await w.run("true", { mission });
  assert.deepEqual([...Deno.readDirSync(w.path)].map(({ name }) => name[0]).sort(), ["b", "c"]);
});

Deno.test("a reader follows a run as it goes, and the last activity is its last line", async () => {
  await using w = await world();
  assert.equal(await lastActivity(w.path, MISSION), undefined);
  const before = Date.now();
  const running = w.run(`echo first; echo; ${gate(join(w.root, "go"))}; echo second`);
  await until(async () => (await lastActivity(w.path, MISSION))?.line === "first");
  const reader = new LogReader(w.path, MISSION);
  const news = async () => (await reader.read()).map(({ ended, output }) => [ended, output.trim()]);
  assert.deepEqual(await news(), [["running", "first"]]);
  await Deno.writeTextFile(join(w.root, "go"), "");
  await running;
  assert.deepEqual([await news(), await news()], [[["exit", "second"]], []]);
  const { at, role, line } = await lastActivity(w.path, MISSION);
  assert.deepEqual([role, line, at >= before], ["writer", "second", true]);
});

Deno.test("a log that cannot be written is reported, and the command still runs", async () => {
  await using w = await world();
  await Deno.writeTextFile(w.path, "a file in the folder's place");
  assert.equal((await w.run("echo done")).tail, "done\n");
  assert.match(w.reports.join(), /log is not kept/);
});
