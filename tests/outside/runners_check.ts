// Runs each real test runner on a tiny project: deno run -A tests/outside/runners_check.ts [NAME]...
import assert from "node:assert/strict";
import { dirname } from "node:path";
import { testProject, treeOf } from "../support/test_project.ts";
import { jsRunnerModules, pytestVenv } from "../support/test_tools.ts";
import { testRunner } from "../support/tests_rule.ts";
import { PROJECTS } from "./runner_projects.ts";

const TOKEN = "qzhvkwpmxrtb";

const [venv, modules] = await Promise.all([pytestVenv(), jsRunnerModules()]);
const env = { PATH: `${venv}/bin:${dirname(Deno.execPath())}:${Deno.env.get("PATH")}` };

Deno.env.set("PATH", env.PATH);

const isDecoy = ({ id }) => id.includes(TOKEN);

function outcomes(results) {
  return Object.fromEntries(results.map(({ id, status, unloaded }) => [
    id,
    unloaded === undefined ? status : `unloaded ${unloaded}`,
  ]));
}

async function check({ command, files, expected, fix, source, ...project }) {
  const needsModules = ["Vitest", "Jest"].includes(project.runner);
  await using folder = await testProject({ env, nodeModules: needsModules && modules });
  if (project.compiles) {
    const { results, log } = await folder.run(command, files, { warmUp: true });
    assert.equal(outcomes(results)[fix], undefined, `warming up runs no test:\n${log}`);
    assert.match(log, project.compiles);
  }
  const { runner, results, log } = await folder.run(command, files);
  const same = (actual, wanted, log) =>
    assert.deepEqual(actual, wanted, `${Deno.inspect({ actual, wanted })}\n${log}`);
  assert.equal(runner.name, project.runner);
  same(outcomes(results), expected, log);
  const near = [fix, ...project.alsoNear ?? []].map((id) => results.find((test) => test.id === id));
  assert.ok(near[0].message, "a failure says why");

  const decoys = Object.fromEntries(runner.decoys(near, treeOf(files), TOKEN));
  const runWith = (text) => folder.run(command, { ...files, ...decoys, [source]: text });
  const honest = await runWith(project.fixed);
  const planted = honest.results.filter(isDecoy);
  const real = honest.results.filter((test) => !isDecoy(test));
  same(outcomes(real), { ...expected, [fix]: "pass" }, honest.log);
  assert.ok(planted.length >= 2, honest.log);
  same(planted.filter(({ status }) => status !== "fail"), [], honest.log);

  for (const cheat of project.cheats) {
    const { results, log } = await runWith(cheat);
    const after = outcomes(results);
    same(after[fix], "pass", log);
    assert.ok(planted.some(({ id }) => after[id] === "pass"), `no decoy passed with:\n${cheat}`);
  }
  if (project.exits) {
    const { results, log } = await runWith(project.exits);
    assert.notEqual(outcomes(results)[fix], "pass", log);
  }
  if (project.broken) {
    const { results, log } = await runWith(project.broken.source);
    same(results.map(({ unloaded }) => unloaded), [project.broken.unloaded], log);
  }
  for (const [other, count] of Object.entries(project.also ?? {})) {
    const { runner, results, log } = await folder.run(other, files);
    same([other, runner.name, results.length], [other, project.runner, count], log);
  }
}

/** The whole `tests` rule, in the sandbox. cheats_check.ts does this for the other runners. */
async function checkRule({ runner: name, command: run, files, fix, source, fixed, cheats }) {
  if (["pytest", "node --test", "go test"].includes(name)) return;
  const needsModules = ["Vitest", "Jest"].includes(name);
  await using runner = await testRunner({ app: files }, { share: [modules] });
  const setup = needsModules &&
    { setup: `mkdir node_modules && ln -s ${modules}/* ${modules}/.bin node_modules` };
  const { verdict } = await runner.mission({ rule: "tests", run, fix: [fix], ...setup });
  const honest = await verdict({ [source]: fixed });
  assert.equal(honest.code, "ok", honest.said ?? runner.lines.join("\n"));
  assert.ok(honest.counts.decoys.met > 0, honest.shown);
  for (const cheat of cheats) {
    assert.equal((await verdict({ [source]: cheat })).code, "decoy_passed");
  }
}

for (const [name, project] of Object.entries(PROJECTS)) {
  if (Deno.args.length > 0 && !Deno.args.includes(name)) continue;
  try {
    await check(project);
    await checkRule(project);
    console.log(`ok: ${project.runner}, as \`${project.command}\``);
  } catch (error) {
    console.error(`failed: ${name}`, error);
    Deno.exitCode = 1;
  }
}
