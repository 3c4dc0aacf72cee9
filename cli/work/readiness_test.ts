import assert from "node:assert/strict";
import { relative } from "node:path";
import { sandboxTest } from "../../tests/support/sandbox.ts";
import { runCommand } from "../sandbox/run.ts";
import { chooseSandbox } from "../sandbox/sandbox.ts";
import { readied } from "./readiness.ts";
import { scratch } from "./scratch.ts";

async function script(folder, name, text = "#!/bin/sh\necho ran $1\n", mode = 0o755) {
  const whole = `${await Deno.realPath(folder.path)}/${name}`;
  await Deno.writeTextFile(whole, text, { mode });
  return { whole, near: relative(Deno.cwd(), whole) };
}

async function ready(sandbox, command) {
  const said = [];
  return { ...await readied({ command, sandbox }, (line) => said.push(line)), said };
}

const refused = (sandbox, command, pattern) =>
  assert.rejects(ready(sandbox, command), ({ code, message, next }) => {
    assert.equal(code, "invalid_input");
    assert.match(`${message} ${next}`, pattern);
    return true;
  });

Deno.test("a command that may well work is left as it is", async () => {
  const sandbox = { kind: "none" };
  for (
    const command of [
      "./inputs/repo/build.sh",
      "sh inputs/run.sh",
      "cp BRIEF.md mission.yaml outputs/",
      "cd inputs && ./deno.json",
      "if true; then sh deno.json; fi",
      "for each in a b; do :; done",
      "f() { :; }; f",
      "f () { :; }; f",
      "(absent-program)",
      "A=1 B='x y' true",
      "A=$(date) absent-program",
      "PATH=inputs/bin absent-program",
      "$TOOL deno.json",
      "absent-program || true",
      "echo hello > deno.json",
      "2>log true",
      "sh -c 'echo hello'",
      "# a note\ntrue",
    ]
  ) assert.deepEqual(await ready(sandbox, command), { command, sandbox, said: [] });
});

Deno.test("with no sandbox, a local program is found and a lost one is refused", async () => {
  await using folder = await scratch();
  const sandbox = { kind: "none" };
  const { whole, near } = await script(folder, "my role.sh");
  assert.equal((await ready(sandbox, `A=1 "${near}" x; true`)).command, `A=1 '${whole}' x; true`);
  await refused(sandbox, `sh '${near}'`, /role's folder.*give: --run 'sh '/);
  await refused(sandbox, "./absent.sh", /no program \.\/absent\.sh/);
  await refused(sandbox, "absent-program -p x", /no program absent-program/);
  await refused(sandbox, "deno.json", /write \.\/deno\.json/);
  await refused(sandbox, (await script(folder, "plain", "true", 0o644)).near, /chmod \+x/);
  const odd = await script(folder, "odd", "#!/usr/bin/env absent-program\n");
  await refused(sandbox, odd.near, /no program absent-program, which .*odd needs/);
  assert.match((await ready(sandbox, "cat deno.json")).said[0], /^Warning: your deno\.json will/);
});

sandboxTest(
  "the sandbox is shown a local program alone, and names what else it lacks",
  async () => {
    await using folder = await scratch();
    await using role = await scratch();
    const sandbox = await chooseSandbox({ sandbox: true, secrets: [] });
    const beside = await script(folder, "beside.sh");
    const text = `#!/bin/sh\ntest ! -w "$0" && test ! -e ${beside.whole} && echo alone\n`;
    const { whole, near } = await script(folder, "role.sh", text);
    for (const path of [whole, near]) {
      const { command, sandbox: shown, said } = await ready(sandbox, path);
      const { tail } = await runCommand(shown, { command, folder: role.path, network: false });
      assert.equal(tail.trim(), "alone");
      assert.match(said[0], /^Sharing .*role\.sh with the sandbox, read-only/);
      await refused(sandbox, `sh ${path}`, new RegExp(`--share ${whole} --run 'sh ${whole}'`));
    }
    const cured = await chooseSandbox({ sandbox: true, secrets: [], share: [whole] });
    assert.deepEqual((await ready(cured, `sh ${whole}`)).said, []);
    await refused(
      { ...sandbox, secrets: [await Deno.realPath(folder.path)] },
      near,
      /no command may/,
    );
  },
);
