import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { commandArgs } from "../../packaging/layout.ts";
import { shellWord } from "../../protocol/manifest/connections.ts";
import { until } from "../support/cli.ts";
import { hiringWorld, MEND, TEST } from "../support/hiring.ts";
import { sandboxTest } from "../support/sandbox.ts";

sandboxTest(
  "at a terminal, the table is redrawn and a question is answered by typing",
  async () => {
    await using hiring = await hiringWorld(["a"]);
    const { me, repo, backlog, helper } = hiring;
    // The work lasts until it has been seen, or it could end between two redraws.
    const go = shellWord(hiring.dir.at("shared/go"));
    const work = `if grep -q "Use the blue one" BRIEF.md
    then until [ -e ${go} ]; do sleep 0.05; done; ${MEND}
    else echo "Which one?" > QUESTION.md; fi`;
    const hire = [Deno.execPath(), ...commandArgs(), "hire", "--each", backlog, ...TEST]
      .concat("--name", "x", helper(work)).map(shellWord).join(" ");
    const variables = { GUILDHALL_HOME: me.home, GUILDHALL_START_IN: repo, TERM: "xterm" };
    const env = { ...Deno.env.toObject(), ...variables, GUILDHALL_KEY: "", SHELL: "/bin/sh" };
    const terminal = spawn("script", ["-qfec", `exec ${hire}`, "/dev/null"], { env });
    using _stop = { [Symbol.dispose]: () => terminal.kill() };
    const closed = once(terminal, "close");
    let screen = "";
    terminal.stdout.on("data", (text) => screen += text);

    await until(() => /Which one\?\s+Your answer/.test(screen), () => `the question in ${screen}`);
    terminal.stdin.write("Use the blue one\n");
    await until(() => /a {2}working {2}script {2}attempt 1/.test(screen), () => screen);
    hiring.dir.put({ "shared/go": "" });
    assert.deepEqual(await closed, [0, null], screen);
    const left = screen.split("\x1b[J").at(-1);
    assert.match(left, /^a {2}completed .* guild\/x\/a /);
  },
);
