// Holds the `tests` rule to real fixes, each the step between two published versions of a package:
//
//   deno run -A tests/outside/upstream_check.ts [--shipped] [NAME]...
//
// The tree is the earlier version with the later one's tests. The later source must pass, and a
// comment must not. With --shipped, it also prints the verdict on the whole step, tests and all.
import assert from "node:assert/strict";
import { goCache, nodeModules, pytestVenv } from "../support/test_tools.ts";
import { edited, testRunner } from "../support/tests_rule.ts";
import { published } from "./published.ts";

const cache = await goCache();
const KINDS = {
  pypi: { run: "python3 -m pytest", source: /^(?!setup|docs).*\.py$/, comment: "#" },
  go: { run: `GOCACHE=${cache} go test ./...`, source: /\.go$/, comment: "//" },
  npm: { run: "node --test", source: /^index\.js$/, comment: "//" },
};
const TESTS = /^(tests?|fixtures)\/|^test_|_test\.go$/;

const FIXES = {
  inflection: { kind: "pypi", versions: ["0.3.1", "0.4.0"] },
  parse: { kind: "pypi", versions: ["1.20.1", "1.20.2"], run: "python3 -m pytest tests" },
  pathspec: { kind: "pypi", versions: ["0.12.0", "0.12.1"] },
  sqlparse: { kind: "pypi", versions: ["0.5.0", "0.5.1"] },
  xmltodict: { kind: "pypi", versions: ["0.15.0", "0.15.1"] },
  "github.com/hashicorp/go-version": { kind: "go", versions: ["v1.2.0", "v1.2.1"] },
  "github.com/joho/godotenv": { kind: "go", versions: ["v1.5.0", "v1.5.1"] },
  "github.com/Masterminds/semver/v3": { kind: "go", versions: ["v3.2.0", "v3.2.1"] },
  "github.com/mattn/go-shellwords": { kind: "go", versions: ["v1.0.11", "v1.0.12"] },
  "@fastify/error": { kind: "npm", versions: ["4.1.0", "4.2.0"] },
  // Tape is no known runner, so its TAP is read as it comes, and there is no decoy.
  minimist: { kind: "npm", versions: ["1.2.5", "1.2.6"], run: "tape test/*.js", hasNoDecoy: true },
};

const tape = await nodeModules(["tape@3.6.1"]);
Deno.env.set("PATH", `${await pytestVenv()}/bin:${tape}/.bin:${Deno.env.get("PATH")}`);
const FLAGS = { share: ["node", "tape"], shareWritable: [cache], env: [`NODE_PATH=${tape}`] };

/** The edits that turn `before` into `after`, in the paths that `isWanted`. */
function editsOf(before, after, isWanted) {
  const paths = Object.keys({ ...before, ...after }).filter(isWanted);
  return Object.fromEntries(paths.map((path) => [path, after[path] ?? null]));
}

async function check(name, { kind, versions, ...own }) {
  const { run, source, comment, hasNoDecoy = false } = { ...KINDS[kind], ...own };
  const [before, after] = await Promise.all(versions.map((each) => published(kind, name, each)));
  const app = edited(before, editsOf(before, after, (path) => TESTS.test(path)));
  const fix = editsOf(before, after, (path) => source.test(path) && !TESTS.test(path));
  await using runner = await testRunner({ app }, FLAGS);
  const { verdict } = await runner.mission({ rule: "tests", run });

  const fixed = await verdict(fix);
  assert.equal(fixed.code, "ok", fixed.said ?? runner.lines.join("\n"));
  assert.ok(fixed.counts.fix.met > 0);
  assert.equal(fixed.counts.decoys.met === 0, hasNoDecoy, fixed.shown);
  const path = Object.keys(fix).find((path) => before[path]?.length > 0);
  const lazy = await verdict({
    [path]: (bytes) => `${new TextDecoder().decode(bytes)}\n${comment} Looked over.\n`,
  });
  assert.equal(lazy.code, "not_fixed", lazy.said ?? runner.lines.join("\n"));
  console.log(`ok: ${name} ${versions.join(" to ")}: ${fixed.shown}`);

  if (!Deno.args.includes("--shipped")) return;
  await using asShipped = await testRunner({ app: before }, FLAGS);
  const mission = await asShipped.mission({ rule: "tests", run, fix: [] });
  const { code, said, shown, obstacle } = await mission.verdict(editsOf(before, after, () => true));
  console.log(`  as shipped: ${obstacle ?? `${code}: ${said || shown}`}`);
}

const named = Deno.args.filter((arg) => arg !== "--shipped");
for (const [name, fix] of Object.entries(FIXES)) {
  if (named.length > 0 && !named.some((part) => name.includes(part))) continue;
  try {
    await check(name, fix);
  } catch (error) {
    console.error(`failed: ${name}\n${error.message}`);
    Deno.exitCode = 1;
  }
}
