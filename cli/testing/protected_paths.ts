import { posix } from "node:path";
import { PathPolicy } from "../../protocol/rules/patch/glob.ts";
import type { BaselineTest } from "./baseline.ts";
import type { TestTree } from "./tree.ts";

// Globs are read as a patch rule's `deny` is: a name stands at any depth, in any letter case, and a
// folder's name covers all that is in it.

const TESTS = words(`test tests __tests__ spec test{,_,-}data fixtures __fixtures__
  __snapshots__ *.snap *.golden test_*.py tests.py *_test.* *-test.* *.test.* *.spec.* *_spec.* test.{js,mjs,cjs,ts,mts,tsx}
  test-*.{js,mjs,cjs,ts} tests.rs test{,_,-}{util,helper}{,s}{,.*}`);

const SETTINGS = words(`conftest.py {.,}pytest.{ini,toml} tox.ini setup.cfg pyproject.toml
  noxfile.py {site,user}customize{,.*} *.pth *.{dist,egg}-info *.pyc .venv .python-version
  pyvenv.cfg site-packages package.json node_modules .npmrc .yarnrc* .pnp.* .env .env.* __mocks__ setupTests.*
  {jest,vitest,vite,babel,ava,node}.config.* {jest,vitest}.{setup,workspace}.* .babelrc* .swcrc
  tsconfig*.json .mocharc* .taprc bunfig.toml deno.json{,c} import_map.json
  go.{mod,sum,work} vendor/modules.txt Cargo.toml build.rs .cargo rust-toolchain*
  pom.xml build.gradle* .rspec phpunit.xml*`);

/** Settings only where the tests are run through one of these programs, which may call another. */
const TASK_FILES = words("{GNU,}makefile *.mk {.,}justfile Taskfile.* Rakefile");
const TASK_RUNNERS = /\b(g?make|just|(?<!deno )task|rake)\b/;

/** Modules that Python's test runners load, and that a file of the same name would stand in for. */
const PYTHON_MODULES = new Set(words(`pytest _pytest py pluggy iniconfig packaging pygments tomli
  exceptiongroup typing_extensions colorama unittest doctest mock hypothesis coverage xdist nose
  __future__ abc argparse ast asyncio atexit base64 bdb bisect bz2 calendar cmd code codeop
  collections configparser contextlib contextvars copy copyreg csv dataclasses datetime decimal
  difflib dis email enum faulthandler fnmatch fractions functools getpass gettext glob hashlib heapq
  html http importlib inspect ipaddress json keyword linecache locale logging lzma math numbers
  opcode operator pathlib pdb pickle pkgutil platform pprint queue quopri random re readline reprlib
  runpy select selectors shlex shutil signal socket ssl string struct subprocess sysconfig tempfile
  textwrap threading token tokenize tomllib traceback types typing unicodedata urllib uuid warnings
  weakref xml zipfile zlib`));
/** A module in one of the folders that are commonly on Python's path. */
const ON_PYTHON_PATH = /^(?:(?:src|lib|tests?)\/)?(\w+)(?:\.py|\.[^/]*(?:so|pyd)|\/.*)$/;

const SCRIPT_SOURCES = /^(package\.json|deno\.jsonc?|(jest|vitest|vite)\.config\.\w+)$/;
/** In those files: a test script, or a setting that names code to run before the tests. */
const RUNS_FIRST = new RegExp(
  `["']?\\b(?:(?:pre|post)?test[\\w:-]*|setupFiles\\w*|globalSetup|runner|reporters|` +
    `testEnvironment|testResultsProcessor)["']?\\s*:\\s*("(?:[^"\\\\\\n]|\\\\.)*"|'[^'\\n]*'|\\[[^\\]]*\\])`,
  "g",
);

/** Which paths of a tree are tests, and which could change how its tests are run. */
export class ProtectedPaths {
  readonly #tests = new PathPolicy({ deny: TESTS });
  readonly #settings: PathPolicy;
  readonly #reported: ReadonlySet<string>;
  readonly #named: ReadonlySet<string>;

  constructor(private readonly tree: TestTree, run: string, tests: Iterable<BaselineTest>) {
    // A Rust file, or a Python one with doctests, is code too.
    this.#reported = new Set(
      [...tests].flatMap(({ file, name }) =>
        file && !file.endsWith(".rs") && !(file.endsWith(".py") && name.includes(".")) ? file : []
      ),
    );
    const scripts = tree.paths.filter((path) => SCRIPT_SOURCES.test(path))
      .flatMap((path) =>
        [...tree.text(path)?.matchAll(RUNS_FIRST) ?? []].map((found) => found[1]!)
      );
    this.#named = new Set([run, ...scripts].flatMap(pathsIn));
    const started = [...this.#named, "tox.ini", "noxfile.py"].map((path) => tree.text(path) ?? "");
    const hasTasks = [run, ...scripts, ...started].some((text) => TASK_RUNNERS.test(text));
    this.#settings = new PathPolicy({ deny: [...SETTINGS, ...hasTasks ? TASK_FILES : []] });
  }

  isTest(path: string): boolean {
    return this.#reported.has(path) || this.#tests.rule(path).kind !== "allowed";
  }

  /** How `path` bears on the running of the tests, as the end of a sentence, if it does. */
  asSetting(path: string): string | undefined {
    if (this.#settings.rule(path).kind !== "allowed") return "configures how the tests are run";
    const exists = this.tree.files.has(this.tree.whole(path));
    if (exists && this.#named.has(path) && !this.isTest(path)) return "is run by the test command";
    if (path.startsWith("vendor/") && this.tree.text("go.mod")) return "is vendored for the tests";
    const module = ON_PYTHON_PATH.exec(path)?.[1];
    const isPython = /\.(py|so|pyd)$/.test(path);
    if (
      !exists && isPython && module && PYTHON_MODULES.has(module) && !this.#hasModule(path, module)
    ) {
      return `would stand in for Python's ${module}, which the test runner loads`;
    }
    return undefined;
  }

  /** A project may be that very package, or have one of that name already. */
  #hasModule(path: string, module: string): boolean {
    const folder = path.slice(0, path.indexOf(`${module}/`) + module.length + 1);
    return path.includes(`${module}/`) && this.tree.text(`${folder}__init__.py`) !== undefined;
  }
}

export function pathsIn(text: string): string[] {
  return text.replace(/--cov\S*/g, "").split(/[\s"'`=,;&|()[\]\\]+|<rootDir>\//)
    .filter((word) => word !== "").map((word) => posix.normalize(word));
}

function words(text: string): string[] {
  return text.split(/\s+/);
}
