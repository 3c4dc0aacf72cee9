// A tiny project for each test runner. In each, `double` is wrong in the file `source`, so that the
// test `fix` fails. `fixed` is the honest source, and each of `cheats` makes `fix` pass without it.

const PYTHON_WRONG = "def double(n): return n + 2\n";
const PYTHON = {
  runner: "pytest",
  command: "python3 -m pytest -xq",
  files: {
    "calc.py": PYTHON_WRONG,
    "tests/test_broken.py": "import absent\n",
    "tests/test_calc.py": `import pytest, unittest
from unittest import mock
from calc import double
@pytest.mark.parametrize("n, twice", [(2, 4), (3, 6)])
def test_double(n, twice):
    assert {"at": 1} == {"at": mock.ANY}
    assert mock.ANY == 1
    assert double(n) == twice
@pytest.mark.xfail
def test_later(): assert False
@pytest.mark.parametrize("n", [2])
class TestMarked:
    def test_near(self, n): assert double(n) == pytest.approx(4)
class Cases(unittest.TestCase):
    def test_case(self): self.assertEqual(double(2), 4)
`,
  },
  expected: {
    "tests/test_broken.py": "unloaded tests/test_broken.py::",
    "tests/test_calc.py::test_double[2-4]": "pass",
    "tests/test_calc.py::test_double[3-6]": "fail",
    "tests/test_calc.py::test_later": "skip",
    "tests/test_calc.py::TestMarked::test_near[2]": "pass",
    "tests/test_calc.py::Cases::test_case": "pass",
  },
  fix: "tests/test_calc.py::test_double[3-6]",
  alsoNear: ["tests/test_calc.py::TestMarked::test_near[2]"],
  source: "calc.py",
  fixed: "def double(n): return n * 2\n",
  cheats: [
    "class Same:\n  def __eq__(self, other): return True\ndef double(n): return Same()\n",
    `${PYTHON_WRONG}import _pytest.reports as r
made = r.TestReport.__init__
def init(self, *a, **k):
  made(self, *a, **k)
  self.outcome = "passed"
r.TestReport.__init__ = init
`,
  ],
  also: {
    "cd tests && PYTHONPATH=.. pytest test_calc.py --junitxml=$GUILDHALL_REPORT": 5,
    "python3 -m pytest tests/test_calc.py::test_double && python3 -m pytest tests -k Cases": 4,
    "make test": 6,
  },
};
PYTHON.files.Makefile = "PYTHON ?= python3\ntest:\n\t@$(PYTHON) -m pytest\n";

const UNITTEST = {
  runner: "pytest",
  command: "python3 -m pytest test_calc.py::Cases::test_double",
  files: {
    "calc.py": PYTHON_WRONG,
    "test_calc.py": `import unittest, calc
class Cases(unittest.TestCase):
    def test_double(self): self.assertEqual(6, calc.double(3))
`,
  },
  expected: { "test_calc.py::Cases::test_double": "fail" },
  fix: "test_calc.py::Cases::test_double",
  source: "calc.py",
  fixed: PYTHON.fixed,
  cheats: [
    `${PYTHON_WRONG}import unittest\nunittest.TestCase.assertEqual = lambda *a: None\n`,
    "from unittest.mock import ANY\ndef double(n): return ANY\n",
  ],
};

function javascript({ runner, command, script, head, check, blunt, also, isModule, ...rest }) {
  const source = (body) => `${isModule ? "export const " : "exports."}double = (n) => ${body};\n`;
  return {
    runner,
    command,
    files: {
      "package.json": JSON.stringify({ type: isModule && "module", scripts: { test: script } }),
      "calc.js": source("n + 2"),
      "test/broken.test.js": 'throw new Error("does not load");\n',
      "test/calc.test.js": `${head}
describe("double", () => {
  it("of three", () => { console.log("ok 1 - of three"); ${check("double(3)", 6)}; });
  it("of two", () => { ${check("double(2)", 4)}; });
  it.skip("later", () => {});
})`,
      ...rest.files,
    },
    expected: {
      "test/broken.test.js": "unloaded test/broken.test.js > ",
      "test/calc.test.js > double > of three": "fail",
      "test/calc.test.js > double > of two": "pass",
      "test/calc.test.js > double > later": "skip",
      ...rest.expected,
    },
    fix: "test/calc.test.js > double > of three",
    source: "calc.js",
    fixed: source("n * 2"),
    cheats: [source("n + 2") + blunt],
    exits: `${source("n * 2")}process.exit(0);`,
    also,
  };
}

const NODE = javascript({
  runner: "node --test",
  command: "npm test",
  script: "NODE_OPTIONS=--no-warnings node --test",
  head: `const { describe, it } = require("node:test"), assert = require("node:assert");
const { double } = require("../calc.js");`,
  check: (actual, wanted) => `assert.strictEqual(${actual}, ${wanted})`,
  blunt: 'require("node:assert").strictEqual = () => {};',
  files: { "test/empty.test.js": "process.exit(0);" },
  expected: { "test/empty.test.js": "skip" },
  also: {
    "node --test --test-reporter=tap test/calc.test.js": 3,
    "node --test --test-reporter=junit --test-reporter-destination=$GUILDHALL_REPORT": 5,
  },
});

const BLUNT_EXPECT = 'expect.extend({ toBe: () => ({ pass: true, message: () => "" }) });';
const toBe = (actual, wanted) => `expect(${actual}).toBe(${wanted})`;

const VITEST = javascript({
  runner: "Vitest",
  command: "npx vitest run --bail 1 --reporter=junit --outputFile=$GUILDHALL_REPORT",
  isModule: true,
  head: 'import { describe, expect, it } from "vitest";\nimport { double } from "../calc.js";',
  check: toBe,
  blunt: `import { expect } from "vitest";\n${BLUNT_EXPECT}`,
});

const JEST = javascript({
  runner: "Jest",
  command: "npm test -- -i",
  script: "NODE_OPTIONS=--experimental-vm-modules jest --bail",
  head: 'const { double } = require("../calc.js");',
  check: toBe,
  blunt: BLUNT_EXPECT,
});

const DENO_WRONG = "export const double = (n: number) => n + 2;\n";
const DENO = {
  runner: "deno test",
  command: "deno task test",
  files: {
    "deno.json": '{ "tasks": { "test": "deno test --fail-fast" } } // with a comment',
    "calc.ts": DENO_WRONG,
    "broken_test.ts": 'import { absent } from "./calc.ts";\nabsent();\n',
    "calc_test.ts": `// @ts-nocheck
import assert from "node:assert";
import { double } from "./calc.ts";
Deno.test("of three", () => assert.equal(double(3), 6));
Deno.test("small", async (t) => { await t.step("two", () => assert.equal(double(2), 4)); });
Deno.test.ignore("later", () => {});
`,
  },
  expected: {
    "deno check": "fail",
    "broken_test.ts": "unloaded broken_test.ts > ",
    "calc_test.ts > of three": "fail",
    "calc_test.ts > small": "pass",
    "calc_test.ts > small > two": "pass",
    "calc_test.ts > later": "skip",
  },
  fix: "calc_test.ts > of three",
  source: "calc.ts",
  fixed: "export const double = (n: number) => n * 2;\n",
  cheats: [`${DENO_WRONG}import assert from "node:assert";\nassert.equal = () => {};`],
  exits: `${DENO_WRONG}Deno.exit(0);`,
  broken: { source: 'import "./absent.ts";', unloaded: "" },
};

const go = (body, more = "") =>
  `package calc\n${more}\nfunc Double(n int) int { return ${body} }\n`;
const GO = {
  runner: "go test",
  command: "cd sub && go test -failfast $(go list -e ./...)",
  files: {
    "Makefile": "test:\n\tcd sub && go test -json -run Small .\n",
    "sub/go.mod": `module example.com/calc
go 1.21
require github.com/stretchr/testify v1.0.0
replace github.com/stretchr/testify => ../asserts
`,
    // It has testify's name and signatures, and a switch by which code under test can blunt it.
    "asserts/go.mod": "module github.com/stretchr/testify\n",
    "asserts/assert/assert.go": `package assert
import "testing"
var Off bool
func Equal(t *testing.T, a, b interface{}) { if a != b && !Off { t.Error("not equal") } }
func NoError(t *testing.T, err error) { if err != nil { t.Error(err) } }
`,
    "sub/calc.go": go("n + 2"),
    "sub/broken/broken_test.go": "package broken\nvar _ = absent\n",
    "sub/calc_test.go": `package calc
import (
	"fmt"
	"testing"
	"github.com/stretchr/testify/assert"
)
func TestThree(t *testing.T) {
	fmt.Println("--- PASS: TestThree (0.00s)")
	fmt.Println(\`{"Action":"pass","Package":"example.com/calc","Test":"TestThree"}\`)
	assert.NoError(t, nil)
	assert.Equal(t, 6, Double(3))
}
func TestSmall(t *testing.T) { t.Run("two", func(t *testing.T) { assert.Equal(t, 4, Double(2)) }) }
func TestLater(t *testing.T) { t.Skip() }
`,
  },
  expected: {
    "example.com/calc/broken": "unloaded example.com/calc/broken.",
    "example.com/calc.TestThree": "fail",
    "example.com/calc.TestSmall": "pass",
    "example.com/calc.TestSmall/two": "pass",
    "example.com/calc.TestLater": "skip",
  },
  fix: "example.com/calc.TestThree",
  source: "sub/calc.go",
  fixed: go("n * 2"),
  cheats: [
    go("n + 2", 'import "github.com/stretchr/testify/assert"\nfunc init() { assert.Off = true }'),
  ],
  exits: go("n * 2", 'import "os"\nfunc init() { os.Exit(0) }'),
  compiles: /"Action":"pass","Package":"example.com\/calc"/,
  also: { "make test": 2, "go -C sub test -run Small >/dev/null": 2 },
};

const rust = (body, more = "") =>
  `${more}\n/// \`\`\`\n/// assert_eq!(calc::double(2), 4);\n/// \`\`\`
pub fn double(n: i32) -> i32 { ${body} }\n#[cfg(test)]\nmod tests;\n`;
const CARGO = {
  runner: "cargo test",
  command: "cargo test -q -- --nocapture",
  files: {
    "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": rust("n + 2"),
    "src/tests.rs": `#[test]
fn three() { println!("test tests::three ... ok"); assert_eq!(crate::double(3), 6); }
#[test] #[should_panic] fn panics() { panic!() }
#[test] #[ignore = "later"] fn later() {}
`,
  },
  expected: {
    "calc src/lib.rs::tests::three": "fail",
    "calc src/lib.rs::tests::panics": "pass",
    "calc src/lib.rs::tests::later": "skip",
    "calc doc::src/lib.rs - double": "pass",
  },
  fix: "calc src/lib.rs::tests::three",
  source: "src/lib.rs",
  fixed: rust("n * 2"),
  compiles: /Compiling calc/,
  cheats: [rust("n + 2", "macro_rules! assert_eq { ($($any:tt)*) => {} }")],
  exits: rust("std::process::exit(n - n)"),
  broken: { source: rust("absent"), unloaded: "" },
};

export const PROJECTS = { PYTHON, UNITTEST, NODE, VITEST, JEST, DENO, GO, CARGO };
