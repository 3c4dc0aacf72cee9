import assert from "node:assert/strict";
import { jobOf } from "../../client/work/job.ts";
import { WorkLoop } from "../../client/work/work_loop.ts";
import { fromUtf8, utf8 } from "../../protocol/text/decode.ts";
import { until } from "../../tests/support/cli.ts";
import { as, bind, NOTE_MISSION, post, testHall } from "../../tests/support/hall.ts";
import { scratch } from "../files/test_scratch.ts";
import { CommandWorker } from "../work/command_worker.ts";
import { claude } from "./claude.ts";
import { HarnessRuns } from "./harness_runs.ts";
import { Transcript, troubleOf } from "./transcript.ts";

const never = new AbortController().signal;
const print = (event) => `echo '${JSON.stringify(event)}'`;
const failing = (status, result) =>
  `${print({ type: "result", is_error: true, api_error_status: status, result })}; exit 1`;
const ANSWER = print({ type: "assistant", message: { model: "m" } });
const NOTE = "echo hello >outputs/note.md";
const APP = {
  "main.txt": "one\n",
  "lock.txt": "old\n",
  "gone.txt": "",
  ".gitignore": "cache/\n",
  "doc/GEMINI.md": "a\n",
};

/** A hall, and workers whose harness is a shell script that prints as Claude Code does. */
async function setting() {
  const [hall, dir, lines] = [await testHall(), scratch(), []];
  const [requester, helper] = [await hall.agent("Asker"), await hall.agent("Helper", ["writing"])];
  const report = (line) => lines.push(line);
  const worker = (command, setAside) =>
    new CommandWorker({
      ...{
        sandbox: { kind: "none" },
        allowGit: [],
        root: dir.root,
        command,
        report,
        runsSetup: true,
      },
      harness: new HarnessRuns({
        name: "fake",
        harness: { ...claude, setAside },
        choice: { key: "KEY" },
      }, { report }),
    });
  return {
    ...{ hall, dir, requester, helper, worker },
    said: () => lines.join("\n"),
    view: (mission) => hall.hall.query("mission.get", { mission }),
    loop: ({ perform }, signal = never) =>
      new WorkLoop(helper, { from: "anyone", rolesAtOnce: 4, rolesADay: 9, perform, report }).run(
        signal,
      ),
    /** A bound job: the note or, given more rules, a patch of `APP`. */
    async job(rules) {
      const files = Object.entries(APP).map(([path, text]) => ({
        path,
        bytes: utf8(text),
        executable: false,
      }));
      const open = () => Promise.resolve({ kind: "folder", name: "app", files, skipped: [] });
      const writer = {
        skills: ["writing"],
        outputs: { "fix.patch": [{ rule: "patch" }, ...rules ?? []] },
      };
      const data = { ...NOTE_MISSION, ...rules && { inputs: ["app"], roles: { writer } } };
      const mission = await post(requester, data, { open });
      await bind(mission, requester, helper);
      return await jobOf((await as(helper, mission)).mirror, "writer");
    },
    async [Symbol.asyncDispose]() {
      await dir[Symbol.asyncDispose]();
      await hall[Symbol.asyncDispose]();
    },
  };
}

const patched = ({ outputs }) =>
  fromUtf8(outputs.get("fix.patch")).match(/(?<=^diff --git a\/)\S+/gm);

Deno.test("a provider's error is about the key, about its load, or neither", () => {
  for (
    const [error, kind] of [
      ["unexpected status 401 Unauthorized", "credential"],
      ["400 Credit balance is too low", "credential"],
      ['429 {"code":"insufficient_quota"}', "credential"],
      ["[API Error: API key not valid. Please pass a valid API key.]", "credential"],
      ["exceeded retry limit, last status: 429 Too Many Requests", "busy"],
      ["529 Overloaded", "busy"],
      ["You exceeded your current quota, please check your plan and billing details.", "busy"],
      ["400 prompt is too long: 429 tokens over, at line 401", undefined],
      ["404 no such model, url: http://127.0.0.1:401/", undefined],
    ]
  ) assert.equal(troubleOf(error), kind, error);
});

Deno.test("a transcript is read alike however its output is cut, and skips what it cannot use", () => {
  const usage = { input_tokens: 1, cache_read_input_tokens: 20, cache_creation_input_tokens: 300 };
  const text = [
    { type: "system", subtype: "init", model: "m" },
    { type: "result", usage: { ...usage, output_tokens: 4 }, total_cost_usd: 0.5 },
    { type: "result", total_cost_usd: 1e300 },
  ].map((event) => `noise\n{broken\n${JSON.stringify(event)}\n`).join("");
  for (const pieces of [[text], [...text]]) {
    const transcript = new Transcript(claude.read);
    pieces.forEach(transcript.add);
    assert.deepEqual(transcript.usage, {
      model: "m",
      inputTokens: 321,
      outputTokens: 4,
      costUsd: 0.5,
    });
  }
});

Deno.test("usage.json wins and counts once, but cannot lower the harness's numbers", async () => {
  await using t = await setting();
  const job = await t.job();
  const used = async (command) => {
    const { ms, ...usage } = (await t.worker(command).perform(job, never)).usage;
    assert.ok(Number.isInteger(ms));
    return usage;
  };
  const claim = `${print({ model: "mine", inputTokens: 7, costUsd: 0 })} >usage.json`;
  assert.deepEqual(await used(`${claim}; ${print({ type: "result", total_cost_usd: 2 })}`), {
    ...{ harness: "fake", model: "mine", inputTokens: 7, costUsd: 2 },
  });
  assert.deepEqual(await used("true"), { harness: "fake" });
  assert.deepEqual(await used(`${print({ costUSD: 1 })} >usage.json`), { harness: "fake" });
  assert.match(t.said(), /usage.json is not counted.*did you mean "costUsd"/);
});

Deno.test("a setup runs once, and what it did stays out of the patch, also after a restart", async () => {
  await using t = await setting();
  const setup = "echo new >>lock.txt; rm gone.txt; mkdir cache lib; touch cache/a lib/made.txt";
  const job = await t.job([{ rule: "tests", setup, run: "sh check.sh" }]);
  const edit = "cd inputs/app; test -f lib/made.txt && echo two >main.txt; touch cache/b";
  const first = await t.worker(edit).perform(job, never);
  assert.deepEqual([patched(first), first.omitted], [["main.txt"], []]);
  const second = await t.worker("echo mine >inputs/app/lib/mine.txt").perform(job, never);
  assert.deepEqual(patched(second), ["lib/mine.txt", "main.txt"]);
  assert.equal(t.dir.text(`${job.mission}/writer/inputs/app/lock.txt`), "old\nnew\n");
  assert.match(
    t.dir.text(`${job.mission}/writer/BRIEF.md`),
    /has been run[^]*`inputs\/app`, run:\n> sh check.sh/,
  );
});

Deno.test("a setup that was interrupted starts afresh, and one that fails is in the brief", async () => {
  await using t = await setting();
  const mark = t.dir.at("mark");
  const setup = `echo new >>lock.txt; test -e ${mark} && exit 3; touch ${mark}; sleep 60`;
  const job = await t.job([{ rule: "command", setup, run: "true" }]);
  const [stop, { perform }] = [new AbortController(), t.worker("echo two >inputs/app/main.txt")];
  const interrupted = perform(job, stop.signal);
  await until(() => Deno.stat(mark).catch(() => false));
  stop.abort();
  await interrupted;
  assert.deepEqual(patched(await perform(job, never)), ["main.txt"]);
  assert.equal(t.dir.text(`${job.mission}/writer/inputs/app/lock.txt`), "old\nnew\n");
  assert.match(t.dir.text(`${job.mission}/writer/BRIEF.md`), /`setup` failed/);
  assert.match(t.said(), /setup ended with exit 3/);
});

Deno.test("a file that is set aside can be edited under either name", async () => {
  await using t = await setting();
  const job = await t.job([]);
  for (const [name, word] of [["GEMINI.md.data-*", "aside"], ["GEMINI.md", "anew"]]) {
    const command = `cd inputs/app/doc; test ! -e GEMINI.md && echo ${word} | tee ${name}`;
    const done = await t.worker(command, ["gemini.md"]).perform(job, never);
    assert.deepEqual(patched(done), ["doc/GEMINI.md"]);
    assert.ok(fromUtf8(done.outputs.get("fix.patch")).endsWith(`-a\n+${word}\n`));
  }
});

Deno.test("a harness is given up after 3 failures with no answer, or 6 with one", async () => {
  await using t = await setting();
  const job = await t.job();
  for (
    const [command, runs] of [["echo broken; exit 1", 3], [`${ANSWER}; echo broken; exit 1`, 6]]
  ) {
    const { perform } = t.worker(command);
    for (let run = 1; run < runs; run++) assert.equal((await perform(job, never)).halt, undefined);
    const { halt, failure } = await perform(job, never);
    assert.match(halt.message, new RegExp(`failed ${runs} times in a row[^]*broken`));
    assert.doesNotMatch(failure, /broken/);
  }
});

Deno.test("a helper whose key is refused gives back every role, and takes no other", async () => {
  await using t = await setting();
  const later = {
    skills: ["writing"],
    after: ["writer"],
    outputs: { "more.md": [{ rule: "text", contains: ["more"] }] },
  };
  const mission = await post(t.requester, {
    ...NOTE_MISSION,
    roles: { ...NOTE_MISSION.roles, later },
  });
  await bind(mission, t.requester, t.helper);
  await assert.rejects(t.loop(t.worker(failing(401, "revoked"))), /refuses KEY.*401 revoked/);
  const { roles } = await t.view(mission);
  assert.deepEqual(roles.map(({ tenures }) => tenures.map(({ left }) => left)), [["released"], [
    "released",
  ]]);
});

Deno.test("while its provider is busy a helper keeps its role, and takes no other until it is not", async () => {
  await using t = await setting();
  const { mission } = await t.job();
  const stop = new AbortController();
  const command = `if [ -e ${t.dir.at("calm")} ]; then ${NOTE}; else ${
    failing(529, "Overloaded")
  }; fi`;
  const working = t.loop(t.worker(command), stop.signal);
  await until(() => /Trying again in 2s/.test(t.said()));
  const other = await post(t.requester, NOTE_MISSION);
  await until(() => /Trying again in 4s/.test(t.said()));
  assert.deepEqual((await t.view(other)).applicants, []);
  t.dir.put({ calm: "" });
  await until(() => [mission, other].every((id) => t.said().includes(`${id} writer: submitted`)));
  stop.abort();
  await working;
});

Deno.test("a provider that is busy until the deadline costs a release, and no default", async () => {
  await using t = await setting();
  const { mission, deadline } = await t.job();
  const [stop, { perform }] = [new AbortController(), t.worker(failing(429, "Slow down"))];
  const slowly = (...given) => {
    t.helper.now = () => deadline - 60_000;
    return perform(...given);
  };
  const working = t.loop({ perform: slowly }, stop.signal);
  const left = await until(async () => (await t.view(mission)).roles[0].tenures[0].left);
  stop.abort();
  await working;
  assert.equal(left, "released");
});
