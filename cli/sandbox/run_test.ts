import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { sandboxTest } from "../../tests/support/sandbox.ts";
import { runCommand, type RunOptions, type RunResult } from "./run.ts";
import { chooseSandbox, type SandboxOptions } from "./sandbox.ts";
import { type Scratch, scratch } from "../files/test_scratch.ts";

const KINDS: Record<string, SandboxOptions> = {
  "no sandbox": { sandbox: false, secrets: [] },
  "a wrapper": {
    sandbox: true,
    wrapper: `cd "$GUILDHALL_FOLDER/$GUILDHALL_CWD" && echo starting "$@" && env`,
    secrets: [],
  },
  "bubblewrap": { sandbox: true, secrets: [] },
};

// Each straggler holds the pipe `held` open, so the pipe's end proves that all of them are dead.
// One ignores SIGTERM, and on Linux one leaves the process group.
const STRAGGLERS = `exec 9>held; sleep 600 & (trap '' TERM; exec sleep 600) &
  ${Deno.build.os === "linux" ? "setsid sleep 600 >/dev/null 2>&1 &" : ""} echo ready`;

function stragglersEnd(dir: Scratch): Promise<Deno.CommandOutput> {
  new Deno.Command("mkfifo", { args: [dir.at("held")] }).outputSync();
  return new Deno.Command("cat", { args: [dir.at("held")], signal: AbortSignal.timeout(60_000) })
    .output();
}

for (const [kind, flags] of Object.entries(KINDS)) {
  type Run = (command: string, options?: Partial<RunOptions>) => Promise<RunResult>;
  const test = (name: string, body: (run: Run, dir: Scratch) => Promise<void>): void => {
    const fn = async (): Promise<void> => {
      await using dir = scratch({ "sub dir/here.txt": "here\n" });
      const sandbox = await chooseSandbox(flags);
      await body(
        (command, options) =>
          runCommand(sandbox, { command, folder: dir.root, network: false, ...options }),
        dir,
      );
    };
    if (kind === "bubblewrap") sandboxTest(`with ${kind}, ${name}`, fn);
    else Deno.test(`with ${kind}, ${name}`, fn);
  };

  test("the log is both outputs in order, and the code is the command's", async (run) => {
    let live = "";
    const result = await run("echo one; echo two >&2; cat; echo 'th$ree'; exit 7", {
      onOutput: (text) => live += text,
    });
    const log = "one\ntwo\nth$ree\n";
    const logDigest = `sha256:${createHash("sha256").update(log).digest("hex")}`;
    assert.deepEqual(result, { ended: "exit", code: 7, logDigest, tail: log });
    assert.equal(live, log);
  });

  test("a command gets its folder and variables", async (run, dir) => {
    const env = { WORD: `a "b" $(c) 'd'` };
    await run('{ cat here.txt; echo "$WORD"; } > ../out.txt', { cwd: "sub dir", env });
    assert.equal(dir.text("out.txt"), `here\n${env.WORD}\n`);
  });

  test("a bad command has started, and one with no folder has not", async (run, dir) => {
    const missing = await run("no-such-program");
    assert.deepEqual([missing.ended, missing.code], ["exit", 127]);
    assert.equal((await run("if")).ended, "exit");
    Deno.symlinkSync("..", dir.at("up"));
    for (const cwd of ["absent", "..", "up"]) {
      assert.equal((await run("true", { cwd })).ended, "not_started");
    }
  });

  test("endless output is cut at the limit", async (run) => {
    const { ended, code, tail } = await run("yes", { maxOutputBytes: 10 });
    assert.deepEqual([ended, tail], ["output_limit", "y\n".repeat(5)]);
    assert.notEqual(code, 0);
    assert.equal((await run("printf 12345", { maxOutputBytes: 5 })).ended, "exit");
  });

  test("a command that runs too long is stopped, and never with code 0", async (run) => {
    const { ended, code } = await run("trap 'exit 0' TERM; sleep 600 & wait", { timeoutMs: 1000 });
    assert.equal(ended, "timeout");
    assert.notEqual(code, 0);
    assert.equal((await run("sleep 0.05", { timeoutMs: 30 * 86_400_000 })).ended, "exit");
  });

  test("nothing outlives a command that exits", async (run, dir) => {
    const gone = stragglersEnd(dir);
    assert.equal((await run(STRAGGLERS)).code, 0);
    assert.ok((await gone).success);
  });

  test("nothing outlives an abort", async (run, dir) => {
    const gone = stragglersEnd(dir);
    const stop = new AbortController();
    const options = { signal: stop.signal, onOutput: () => stop.abort() };
    assert.equal((await run(`${STRAGGLERS}; wait`, options)).ended, "aborted");
    assert.ok((await gone).success);
    assert.equal((await run("touch ran", options)).ended, "aborted");
    assert.throws(() => dir.text("ran"));
  });

  test("nothing outlives our own kill -9", async (_, dir) => {
    const gone = stragglersEnd(dir);
    const job = { command: `${STRAGGLERS}; wait`, folder: dir.root, network: false };
    const script = `
      import { runCommand } from ${JSON.stringify(import.meta.resolve("./run.ts"))};
      import { chooseSandbox } from ${JSON.stringify(import.meta.resolve("./sandbox.ts"))};
      await runCommand(await chooseSandbox(${JSON.stringify(flags)}), {
        ...${JSON.stringify(job)}, onOutput: () => Deno.kill(Deno.pid, "SIGKILL") });`;
    const parent = await new Deno.Command(Deno.execPath(), { args: ["eval", script] }).output();
    assert.equal(parent.signal, "SIGKILL");
    assert.ok((await gone).success);
  });
}

Deno.test("a wrapper learns the job from variables, and runs in the user's folder", async () => {
  await using dir = scratch({ "it's $here/a b/x": "" });
  const command = `GUILDHALL_PWD=$PWD env`;
  const result = await runCommand({ kind: "wrapper", command, env: { A: "1" } }, {
    command: 'for n in FOLDER CWD NETWORK ENV PWD; do printenv "GUILDHALL_$n"; done',
    folder: dir.at("it's $here"),
    cwd: "a b",
    network: true,
    env: { B: "2" },
  });
  const expected = [dir.at("it's $here"), "a b", "bridge", "A B", Deno.cwd(), ""];
  assert.deepEqual(result.tail.split("\n"), expected);
});

Deno.test("a wrapper that fails is not a command that failed", async () => {
  await using dir = scratch();
  const job = { command: "true", folder: dir.root, network: false };
  const broken = await runCommand({ kind: "wrapper", command: "echo no image >&2; false" }, job);
  assert.deepEqual([broken.ended, broken.code, broken.tail], ["not_started", 1, "no image"]);
  const idle = await runCommand({ kind: "wrapper", command: "true" }, job);
  assert.deepEqual([idle.ended, idle.code], ["not_started", 125]);
});
