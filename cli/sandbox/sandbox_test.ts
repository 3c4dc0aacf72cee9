import assert from "node:assert/strict";
import { sandboxTest } from "../../tests/support/sandbox.ts";
import { runCommand, type RunResult } from "./run.ts";
import { chooseSandbox, type SandboxOptions } from "./sandbox.ts";
import { type Scratch, scratch } from "../files/test_scratch.ts";

const KEY = "home/.config/guildhall/key";
const FOLDER = "home/.config/guildhall/work/1";
const PATH = Deno.env.get("PATH") ?? "";

function machine(): Scratch {
  return scratch({ [KEY]: "the key", [`${FOLDER}/BRIEF.md`]: "brief", "home/notes": "notes" });
}

async function boxed(
  dir: Scratch,
  flags: Partial<SandboxOptions> = {},
  host: Record<string, string> = {},
): Promise<(command: string, network?: boolean) => Promise<RunResult>> {
  const sandbox = await chooseSandbox(
    { sandbox: true, secrets: [dir.at("home/.config/guildhall")], ...flags },
    { PATH, HOME: dir.at("home"), ...host },
  );
  return (command, network = false) =>
    runCommand(sandbox, { command, folder: dir.at(FOLDER), network });
}

sandboxTest("a command sees its folder, and not the key beside it", async () => {
  await using dir = machine();
  const run = await boxed(dir);
  assert.equal((await run(`find ${dir.root} -type f`)).tail, `${dir.at(FOLDER)}/BRIEF.md\n`);
  assert.match((await run("cat ../../key")).tail, /No such file/);
});

sandboxTest("home and /tmp are writable, and thrown away", async () => {
  await using dir = machine();
  const run = await boxed(dir);
  assert.equal((await run("touch ~/made /tmp/made-here")).code, 0);
  assert.equal((await run("test ! -e ~/made && test ! -e /tmp/made-here")).code, 0);
  assert.throws(() => dir.text("home/made"));
});

sandboxTest("a command has no privilege, even when root starts it", async () => {
  await using dir = machine();
  const { tail } = await (await boxed(dir))(`id -un; grep CapEff /proc/self/status
    for path in /usr /usr/bin /proc/sys/kernel/core_pattern; do test -w $path && echo $path; done
    for path in /etc/shadow /etc/ssh /etc/ssl/private; do
      test -e $path && echo $path
    done; test $$ -lt 10 && echo own pids`);
  assert.equal(tail, "sandbox\nCapEff:\t0000000000000000\nown pids\n");
});

sandboxTest("only the variables that the user names get in", async () => {
  await using dir = machine();
  const run = await boxed(dir, { env: ["NAMED", "GIVEN=a=b"] }, { NAMED: "yes", OTHER: "no" });
  assert.equal((await run('echo "$NAMED $GIVEN ${OTHER-unset}"')).tail, "yes a=b unset\n");
  assert.equal((await run("grep -l 'GIVEN=a[=]b' /proc/1/cmdline")).code, 1);
});

sandboxTest("the network, its names and its roots are there only when asked for", async () => {
  await using dir = machine();
  dir.put({ "corp/ca.pem": "roots" });
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    () => new Response("hello"),
  );
  const run = await boxed(dir, { share: [Deno.execPath()] }, {
    SSL_CERT_FILE: dir.at("corp/ca.pem"),
  });
  const get = `${Deno.execPath()} eval '
    console.log(await (await fetch("http://localhost:${server.addr.port}")).text())'`;
  assert.equal((await run(`${get} && cat "$SSL_CERT_FILE"`, true)).tail, "hello\nroots");
  assert.equal((await run(get, false)).code, 1);
});

sandboxTest("a share is read-only unless it is writable, and may be named by a link", async () => {
  await using dir = machine();
  dir.put({ "real/a": "a", "home/cache/b": "b" });
  Deno.symlinkSync(dir.at("real"), dir.at("home/data"));
  const run = await boxed(dir, { share: ["~/data"], shareWritable: ["~/cache"] });
  assert.match((await run("cat ~/data/a; echo x > ~/data/a")).tail, /^a.*Read-only/);
  await run("echo changed > ~/cache/b");
  assert.equal(dir.text("home/cache/b"), "changed\n");
});

sandboxTest("secrets stay hidden under any share, however it is named", async () => {
  await using dir = machine();
  Deno.symlinkSync(dir.at("home"), dir.at("alias"));
  for (const flags of [{ share: ["~"] }, { share: [dir.at("alias")] }, { shareWritable: ["~"] }]) {
    const run = await boxed(dir, flags);
    const { tail } = await run(`cat ~/notes BRIEF.md; find -L ${dir.root} -name key; touch made`);
    assert.equal(tail, "notesbrief");
  }
});

sandboxTest("a writable share cannot move a secret from under its mask", async () => {
  await using dir = machine();
  const run = await boxed(dir, { shareWritable: ["~"] });
  assert.notEqual((await run("mv ~/.config ~/moved")).code, 0);
  assert.equal(dir.text(KEY), "the key");
});

sandboxTest("masks open up nothing: no outer secret, and no read-only share", async () => {
  await using dir = machine();
  dir.put({ "home/.config/guildhall/a/key": "k", "home/kept/a/file": "" });
  const secrets = [".config/guildhall", ".config/guildhall/a/inner", "kept/a/secret"];
  const run = await boxed(dir, {
    shareWritable: ["~"],
    share: ["~/kept"],
    secrets: secrets.map((path) => dir.at(`home/${path}`)),
  });
  assert.equal((await run("find ~ -name key; test -w ~/kept/a || echo kept")).tail, "kept\n");
});

sandboxTest("a secret inside the command's own folder is hidden too", async () => {
  await using dir = machine();
  dir.put({ [`${FOLDER}/a/.guildhall/key`]: "k" });
  const run = await boxed(dir, { secrets: [dir.at(`${FOLDER}/a/.guildhall`)] });
  assert.equal((await run("find . -type f")).tail, "./BRIEF.md\n");
});

sandboxTest("a share that has gone, or become a link, stops the run from starting", async () => {
  await using dir = machine();
  const run = await boxed(dir, { share: ["~/notes"] });
  Deno.removeSync(dir.at("home/notes"));
  assert.equal((await run("true")).ended, "not_started");
  Deno.symlinkSync(dir.at(KEY), dir.at("home/notes"));
  assert.match((await run("cat ~/notes")).tail, /has become a link/);
});

sandboxTest("a toolchain under home is hinted at, and shared by its name", async () => {
  await using dir = machine();
  dir.put({
    "home/.nvm/v1/lib/tool.sh": '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/data"',
    "home/.nvm/v1/lib/data": "works",
    "home/.nvm/v1/bin/other": "",
    "home/.local/bin/other": "",
    "home/.local/lib/private": "",
  });
  Deno.symlinkSync("../lib/tool.sh", dir.at("home/.nvm/v1/bin/tool"));
  dir.put({ "home/.local/bin/single": "#!/bin/sh\nfind ~/.local -type f" });
  const host = { PATH: `${dir.at("home/.nvm/v1/bin")}:${dir.at("home/.local/bin")}:${PATH}` };
  assert.match((await (await boxed(dir, {}, host))("tool")).hint ?? "", /Add --share tool\./);
  const run = await boxed(dir, { share: ["tool", "single"] }, host);
  assert.equal((await run("tool")).tail, "works");
  assert.equal((await run("single")).tail, `${dir.at("home/.local/bin/single")}\n`);
});

Deno.test("flags that make no sense are refused, and no value is repeated", async () => {
  await using dir = machine();
  const cases: [Partial<SandboxOptions>, RegExp][] = [
    [{ env: ["UNSET"] }, /UNSET, which is not set/],
    [{ env: ["sk-secret"] }, /^--env does not begin with a variable's name$/],
    [{ wrapper: " " }, /empty/],
    [{ wrapper: "env", sandbox: false }, /contradicts/],
    [{ wrapper: "env", share: ["~"] }, /decides for itself/],
  ];
  if (Deno.build.os === "linux") {
    cases.push([{ share: ["~/absent"] }, /no such path/], [{ share: ["/"] }, /whole machine/]);
    cases.push([{ share: [dir.at(KEY)] }, /no command may see/]);
  }
  for (const [flags, message] of cases) {
    await assert.rejects(boxed(dir, flags), { code: "invalid_input", message });
  }
});

Deno.test("with no working sandbox, the refusal names every way forward", async () => {
  await using dir = machine();
  const refusal = { code: "no_sandbox", next: /--wrapper.*--no-sandbox/ };
  await assert.rejects(boxed(dir, {}, { PATH: dir.root }), refusal);
  dir.put({ bwrap: "#!/bin/sh\necho 'bwrap: no namespaces' >&2; exit 1" });
  await assert.rejects(boxed(dir, {}, { PATH: dir.root }), refusal);
});

Deno.test("a wrapper that loses the exit code is refused", async () => {
  await using dir = scratch({ lossy: '#!/bin/sh\n"$@"\nexit 0' });
  await assert.rejects(chooseSandbox({ sandbox: true, wrapper: dir.at("lossy"), secrets: [] }), {
    code: "no_sandbox",
    message: /exited 42, but 0 came back/,
  });
});
