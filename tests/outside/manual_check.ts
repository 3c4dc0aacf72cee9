// Runs the manual's examples: deno run -A tests/outside/manual_check.ts [PAGE]...
//
// A page's `sh` blocks run in order in one bash, in a copy of the checkout, with a home and a hall
// of their own. A `yaml` block with a `title:` must then pass `guildhall check`. After the language,
// `file=NAME` saves a block under that name first, and `needs-files` spares it the check.
// A command that cannot run here belongs in a `console` block.
import assert from "node:assert/strict";
import { delimiter } from "node:path";
import { cliWorld, GUILDHALL, ROOT } from "../support/cli.ts";
import { part, snapshot } from "./built.ts";
import { serversFor } from "./manual_servers.ts";
import { succeed } from "./program.ts";

const PAGES = [
  ...["hire", "help", "rules", "connect", "host", "settlement"],
  ...["trust", "protocol", "architecture", "contributing", "benchmarks"],
];
const LONGEST_PAGE_MS = 300_000;

function blocksOf(page) {
  return [...page.matchAll(/^( *)```(\w*)(.*)\n([^]*?)^\1```/gm)].map((
    [, indent, language, marks, body],
  ) => ({
    language,
    file: /\bfile=(\S+)/.exec(marks)?.[1],
    needsFiles: /\bneeds-files\b/.test(marks),
    body: body.replace(new RegExp(`^${indent}`, "gm"), ""),
  }));
}

/** The variables of a newcomer who has the command, a git identity and no agent yet. */
async function newcomer(world) {
  const command = GUILDHALL.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
  await Deno.chmod(await world.write("bin/guildhall", `#!/bin/sh\nexec ${command} "$@"\n`), 0o755);
  const identity = "[user]\nname = Me\nemail = me@example.com\n";
  return {
    PATH: [world.path("bin"), Deno.env.get("PATH")].join(delimiter),
    GUILDHALL_HOME: world.path("home"),
    GUILDHALL_START_IN: "",
    GUILDHALL_KEY: "",
    GIT_CONFIG_GLOBAL: await world.write("gitconfig", identity),
  };
}

async function checkPage(name) {
  const blocks = blocksOf(await Deno.readTextFile(`${ROOT}docs/${name}.md`));
  const scripts = blocks.filter(({ language, file }) => language === "sh" && !file);
  const missions = blocks.filter(({ language, needsFiles, body }) =>
    language === "yaml" && !needsFiles && /^title:/m.test(body)
  );
  if (scripts.length + missions.length === 0) return console.log(`${name}.md has nothing to run`);

  await using world = await cliWorld();
  const [cwd, env] = await Promise.all([snapshot(world.path("clone")), newcomer(world)]);
  await using servers = await serversFor(name, blocks.map(({ body }) => body).join(""), world);
  const { addressed } = servers;
  const bash = (script) =>
    succeed("bash", ["-euo", "pipefail", "-c", `exec </dev/null\n${script}`], {
      cwd,
      env,
      timeout: LONGEST_PAGE_MS,
    });

  for (const { file, body } of blocks) {
    if (file) await world.write(`clone/${file}`, addressed(body));
  }
  await bash(addressed(scripts.map(({ body }) => body).join("")));
  for (const [index, { file, body }] of missions.entries()) {
    const path = file ?? `mission-${index + 1}.yaml`;
    if (!file) await world.write(`clone/${path}`, addressed(body));
    await bash(`guildhall check '${path}'`);
  }
}

const names = Deno.args.map((name) => name.replace(/^docs\/|\.md$/g, ""));
for (const name of names) assert.ok(PAGES.includes(name), `The pages are ${PAGES.join(", ")}.`);
for (const name of names.length > 0 ? names : PAGES) {
  // Pages share nothing, so one that fails does not hide the next.
  await part(`docs/${name}.md`, () => checkPage(name)).catch((error) => {
    console.error(`FAILED: docs/${name}.md\n${error.message}`);
    Deno.exitCode = 1;
  });
}
