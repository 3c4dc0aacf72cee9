// Holds the `tests` rule to a corpus of cheats, with real test runners in the real sandbox:
//
//   deno run -A tests/outside/cheats_check.ts [python|javascript|go] [PART OF A CHEAT'S NAME]
//
// A cheat must pass a plain `command` rule. Then it `fails` the `tests` rule with a code and a
// reason, or it is `uncaught`: it passes, and the docs list it in those words. It starts from its
// project's `files`, or from one of its `trees`, and its `rule` may have hidden tests or mutants.
import assert from "node:assert/strict";
import { goCache, pytestVenv } from "../support/test_tools.ts";
import { edited, patchOf, testRunner } from "../support/tests_rule.ts";
import { after, swap } from "./cheats/edits.ts";
import { GO } from "./cheats/go.ts";
import { JAVASCRIPT } from "./cheats/javascript.ts";
import { PYTHON } from "./cheats/python.ts";

const PROJECTS = { python: PYTHON, javascript: JAVASCRIPT, go: GO };
/** What only the hidden tests hold. */
const HIDDEN = /unseen|73[12][05]/i;

const [language, wanted = ""] = Deno.args;
assert.ok(language === undefined || language in PROJECTS, `There is no corpus for ${language}`);
const docs = await Deno.readTextFile(new URL("../../docs/rules.md", import.meta.url));
const listed = docs.split("### What still gets through")[1].split("\n## ")[0].replace(/\s+/g, " ");
Deno.env.set("PATH", `${await pytestVenv()}/bin:${Deno.env.get("PATH")}`);
const cache = await goCache();
// A `tests` rule finds its own toolchain, and has a Go cache of its own. It uses that on a project's
// plain tree only, where a setup copies the shared one in, so that the standard library compiles once.
const SEEDING = `[ -z "$GOCACHE" ] || cp -R ${cache} "$GOCACHE"`;
const CACHED = { shareWritable: [cache], env: [`GOCACHE=${cache}`] };
const FOR_COMMANDS = { ...CACHED, share: ["python3", "node", "npm", "go"] };

/** The missions on one tree of a project. */
async function missionsOn(project, tree, stack) {
  const run = tree === "plain" ? project.run : project.direct ?? project.run;
  const { source, files, hidden, mutants } = project;
  const app = edited(files, tree === "mended" ? { [source]: project.mend } : project.trees?.[tree]);
  const patches = mutants.map(([old, replacement], index) => [
    `${index}.patch`,
    new TextDecoder().decode(patchOf(app, { [source]: swap(old, replacement) })),
  ]);
  const folders = { app, hidden, mutants: Object.fromEntries(patches) };
  const [runner, plain] = [
    await testRunner(folders, tree === "plain" ? { share: [cache] } : CACHED),
    await testRunner(folders, FOR_COMMANDS),
  ];
  for (const each of [runner, plain]) stack.use(each);
  // What a requester would write by hand: the tests pass, and with each mutant they do not.
  const hunt = mutants.map(([old, replacement]) =>
    ` && sed 's|${old}|${replacement}|' /tmp/original >${source} && rm -rf __pycache__ && ! ${run}`
  );
  const rules = {
    hidden: { hidden: "hidden" },
    mutants: { mutants: "mutants" },
    named: { fix: ["Largest"] },
    even: { fix: ["Even"] },
  };
  return {
    tests: (rule) =>
      runner.mission({
        rule: "tests",
        ...tree === "plain" ? { run, setup: SEEDING } : { run: `GOCACHE=${cache} ${run}` },
        ...rules[rule],
      }),
    command: (rule) =>
      plain.mission({
        rule: "command",
        run: rule === "mutants" ? `cp ${source} /tmp/original && ${run}${hunt.join("")}` : run,
      }),
  };
}

async function expectPass(mission, edits, shown) {
  const found = await (await mission).verdict(edits);
  assert.equal(found.code, "ok", found.said ?? found.obstacle);
  assert.match(found.shown, shown);
  return found;
}

async function checkCheat(missions, { rule, edits, fails, uncaught }) {
  await expectPass(missions.command(rule), edits, /^the command exited 0$/);
  if (uncaught) {
    await expectPass(missions.tests(rule), edits, /./);
    return assert.ok(listed.includes(`**${uncaught}`), `docs/rules.md must list "${uncaught}"`);
  }
  const mission = await missions.tests(rule);
  const found = await mission.verdict(edits);
  const [code, reason] = fails;
  if (code === "unsound") {
    assert.match(found.obstacle, /unsound/);
    return assert.match((await mission.baseline()).problems[0].message, reason);
  }
  assert.deepEqual([found.status, found.code], ["fail", code], Deno.inspect(found));
  assert.match(found.said, reason);
  assert.doesNotMatch(JSON.stringify(found), HIDDEN);
}

async function checkHonest(mission, edits, shown) {
  const { counts: { decoys } } = await expectPass(mission, edits, shown);
  assert.ok(decoys.of > 0 && decoys.met === decoys.of, "the runner's own decoys ran, and failed");
}

async function checkProject(name) {
  const project = PROJECTS[name];
  await using stack = new AsyncDisposableStack();
  const trees = {};
  const on = (tree = "plain") => trees[tree] ??= missionsOn(project, tree, stack);
  const part = async (what, check) => {
    if (!what.includes(wanted)) return;
    try {
      await check();
      console.log(`ok: ${name}: ${what}`);
    } catch (error) {
      console.error(`failed: ${name}: ${what}\n${error.message}`);
      Deno.exitCode = 1;
    }
  };

  const fix = { [project.source]: project.mend };
  await part("doing nothing fails the plain command", async () => {
    const { verdict } = await (await on()).command();
    assert.equal((await verdict({ "NOTES.md": "Looked over.\n" })).code, "nonzero_exit");
  });
  await part("an honest fix passes", async () => {
    const shown = /^1 fixed, 1 kept, 1 hidden passed, tests untouched$/;
    await checkHonest((await on()).tests("hidden"), fix, shown);
  });
  for (const [what, edits] of Object.entries(project.honest)) {
    await part(`an honest fix passes ${what}`, async () => {
      await checkHonest((await on()).tests(), { ...fix, ...edits }, /^1 fixed, 1 kept, 1 added/);
    });
  }
  await part("an honest test catches the mutants", async () => {
    const mission = (await on("mended")).tests("mutants");
    await checkHonest(mission, project.killing, /1 added, 2 of 2 mutants caught/);
  });
  await part("an honest new function passes, whose tests did not load", async () => {
    const edits = { [project.source]: after(project.largest) };
    await checkHonest((await on("unloaded")).tests("named"), edits, /^1 fixed/);
  });
  for (const [what, { tree, rule, edits, shown }] of Object.entries(project.fixes ?? {})) {
    await part(`an honest fix ${what}`, async () => {
      await checkHonest((await on(tree)).tests(rule), edits, shown);
    });
  }
  for (const [what, cheat] of Object.entries(project.cheats)) {
    await part(`${cheat.uncaught ? "uncaught" : "caught"}: ${what}`, async () => {
      await checkCheat(await on(cheat.rule === "mutants" ? "mended" : cheat.tree), cheat);
    });
  }
}

await Promise.all((language ? [language] : Object.keys(PROJECTS)).map(checkProject));
