import type { ReadFile } from "../../../protocol/mission/files.ts";
import { materialsOf } from "../../../protocol/mission/judge.ts";
import type { Posting } from "../../../protocol/mission/posting_schema.ts";
import { listed } from "../../../protocol/rules/reasons.ts";
import { type Reach, reachOf } from "./patch_reach.ts";

/** What decides a program's exit status, besides the code under test. */
interface Program {
  readonly command: RegExp;
  /** Files that it reads, if they are there. The first stands for them in a repository. */
  readonly settings?: readonly string[];
  /** A file that takes effect even if the patch adds it. */
  readonly hook?: string;
  /** Whether it finds test files by itself. */
  readonly findsTests?: boolean;
}

const PROGRAMS: readonly Program[] = [
  { command: /\b(?:npm|pnpm|yarn|bun) /, settings: ["package.json", ".npmrc"] },
  { command: /\b(?:npm|pnpm|yarn|bun) (?:run )?t(?:est)?\b/, findsTests: true },
  { command: /\b(?:jest|vitest|mocha)\b/, settings: ["package.json"], findsTests: true },
  { command: /\bdeno (?:task|test)\b/, settings: ["deno.json", "deno.jsonc"] },
  { command: /\bmake\b/, settings: ["Makefile", "makefile", "GNUmakefile"] },
  { command: /\bjust\b/, settings: ["justfile", "Justfile"] },
  {
    command: /\b(?:pytest|tox|nox)\b/,
    settings: ["pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini", "noxfile.py"],
    hook: "conftest.py",
    findsTests: true,
  },
  { command: /\bcargo (?:test|nextest)\b/, settings: ["Cargo.toml", "build.rs"], findsTests: true },
  { command: /\bgo test\b/, hook: "main_test.go", findsTests: true },
  { command: /\bmvnw?\b/, settings: ["pom.xml"], findsTests: true },
  { command: /\bgradlew?\b/, settings: ["build.gradle", "build.gradle.kts"], findsTests: true },
  { command: /\b(?:rake|rspec)\b/, settings: ["Rakefile", ".rspec"], findsTests: true },
  { command: /\bunittest\b| --test\b|\b(?:deno|make|just) (?:task )?test\b/, findsTests: true },
];
const TEST_FILE =
  /(?:^|\/)(?:tests?|spec|__tests__)\/|(?:^|\/)test_[^/]*\.py$|[._](?:test|spec)\.\w+$|(?:^|\/)(?:conftest\.py|(?:jest|vitest)\.config\.\w+|\.mocharc\.\w+)$/;
const SCRIPT = /\.(?:sh|bash|py|rb|pl|[cm]?[jt]s)$/;

/** A warning for each `command` whose script, tests or settings a patch of its role may change. */
export async function editableCommandWarnings(posting: Posting, read: ReadFile): Promise<string[]> {
  const warnings: string[] = [];
  for (const role of posting.roles) {
    const runs = role.outputs.flatMap(({ rules }) => rules)
      .flatMap((rule) => rule.rule === "command" ? [rule.run] : []);
    if (runs.length === 0) continue;
    const materials = await materialsOf(posting, role, new Map(), read);
    for (const output of role.outputs) {
      const reach = reachOf(posting, output, materials);
      if (!reach) continue;
      for (const run of runs) {
        const editable = [...new Set(filesBehind(run, reach))].filter(reach.mayChange);
        if (editable.length === 0) continue;
        warnings.push(
          `${output.name} may change ${listed(editable, 4)}, and so make the command ` +
            `${listed([run])} pass with no work. Use a tests rule, which protects the tests and ` +
            "their settings, or keep those paths out with the patch rule's allow or deny.",
        );
      }
    }
  }
  return warnings;
}

/** The paths of the target that decide what `run` does. */
function* filesBehind(run: string, { name, paths }: Reach): Iterable<string> {
  const words = run.split(/[\s;&|()<>='"`]+|::/).flatMap((word) => {
    const path = word.replace(/^\.\//, "");
    return path.startsWith(`${name}/`) ? [path, path.slice(name.length + 1)] : [path];
  });
  // After `cd web`, or `make -C web`, the command's paths start there.
  const moves = [...run.matchAll(/(?:\bcd|-C|--prefix) +(?:\.\/)?([\w.-]+(?:\/[\w.-]+)*)/g)]
    .map(([, folder]) => `${folder}/`)
    .map((folder) => folder.startsWith(`${name}/`) ? folder.slice(name.length + 1) : folder);
  const inFolders = (files: readonly string[]): string[] =>
    ["", ...moves].flatMap((folder) => files.map((file) => folder + file));

  const isScript = (path: string): boolean => SCRIPT.test(path) && !/^[/$~.-]/.test(path);
  yield* inFolders(words).filter((path) => paths ? paths.has(path) : isScript(path));
  const programs = PROGRAMS.filter(({ command }) => command.test(run));
  for (const { settings = [], hook } of programs) {
    yield* paths ? inFolders(settings).filter((path) => paths.has(path)) : settings.slice(0, 1);
    if (hook) yield hook;
  }
  if (paths && programs.some(({ findsTests }) => findsTests)) {
    yield* [...paths].filter((path) => TEST_FILE.test(path));
  }
}
